// Package operators tests stackctl against real operators, which run as processes in place of their pods on a
// sandbox. The folders beside it are the modules that build them.
package operators
