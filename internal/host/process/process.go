// Package process lets Go live inside the user's program without disturbing its threads, its signals, fork or
// exit. C code uses process.h.
//
// A thread is attached when it first calls the runtime, which gives it a number. To quiesce is to hold the
// other threads outside their constructs while the program exits.
package process

/*
#include <stdlib.h>
#include "exit.h"
#include "process.h"

process_thread process_current(void);
*/
import "C"

import (
	"runtime"
	"runtime/debug"
	"sync"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/host/rescue"
)

// Getenv reads the environment as it is now. Go's own copy dates from the program's start.
func Getenv(name string) string {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return C.GoString(C.getenv(text))
}

// Current returns the calling thread's number and the return address of the program's call.
func Current() (number uintptr, caller addr.Host) {
	current := C.process_current()
	return uintptr(current.number), addr.Host(current.caller)
}

// WatchExit lets other threads know of an exit before the handlers that are registered by now have run.
func WatchExit() { C.process_watch_exit() }

// IsExiting reports whether the calling thread is inside exit, or another is known to be.
func IsExiting() bool { return bool(C.process_is_exiting()) }

// OnAttach is called on each thread before its first call into the runtime. A number is used again
// after its thread has ended; a new one is the last one plus 1.
var OnAttach func(number uintptr)

var attaching sync.Mutex
var attached uintptr

// spareProcessors is what the runtime's own goroutines can use at once.
const spareProcessors = 32

//export ferryAttach
func ferryAttach(number uintptr) uintptr {
	defer rescue.Recover()
	growStack(0)
	debug.SetPanicOnFault(true) // the thread may copy from the program's bad address
	attaching.Lock()
	defer attaching.Unlock()
	if number == 0 {
		attached++
		number = attached
	}
	// A thread keeps its Go processor while it waits in C, so each needs one of its own.
	if wanted := int(attached) + spareProcessors; wanted > runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(wanted + int(attached) + spareProcessors/2)
	}
	OnAttach(number)
	return number
}

// growStack leaves room on the thread's Go stack for a signal handler that was installed without
// SA_ONSTACK. The library is built so that stacks never shrink.
//
//go:noinline
func growStack(at int) byte {
	var room [96 << 10]byte
	room[at]++
	return room[len(room)-1-at]
}
