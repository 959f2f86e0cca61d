//go:build race

package main

import "C"

import "time"

var unguarded int

// ferryRaceOnPurpose shows the tests that a race between two of the program's threads is caught.
//
//export ferryRaceOnPurpose
func ferryRaceOnPurpose() {
	unguarded++
	time.Sleep(time.Millisecond) // the detector orders calls from C that do not overlap
}
