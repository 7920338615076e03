// Package faults runs the command line through kills, outages and failures that no retry can cure.
package faults
