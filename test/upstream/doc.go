// Package upstream tests the whole stack with the real charts. Its tests have the build tag upstream.
package upstream
