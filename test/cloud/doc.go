// Package cloud builds real clouds in the lab, and uses them. docs/lab.md describes it.
package cloud
