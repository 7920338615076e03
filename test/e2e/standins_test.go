//go:build !upstream

package e2e

// upstream says whether the catalogue's tests run on the real charts.
const upstream = false
