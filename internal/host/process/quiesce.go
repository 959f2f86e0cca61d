package process

// #include "process.h"
import "C"

import "time"

const (
	// constructPatience keeps a kernel that never ends from holding up the exit.
	constructPatience = time.Second
	// holdFor ends the hold, since a later destructor may be joining one of the held threads.
	holdFor = 5 * time.Second
	step    = 100 * time.Microsecond
)

// Quiesce holds other threads before their next construct, and waits for the ones that they are in.
// The exiting thread calls it before libomp's destructor, which frees what those constructs use.
func Quiesce() {
	C.process_hold(true)
	time.AfterFunc(holdFor, func() { C.process_hold(false) })
	// A construct begins with no fence, so the first step is time for its thread's store to be seen.
	start := time.Now()
	for time.Sleep(step); bool(C.process_others_are_inside()) && time.Since(start) < constructPatience; {
		time.Sleep(step)
	}
}
