package process

// #include "crash.h"
import "C"

import (
	"runtime"
	"sort"
	"sync"
	"syscall"

	"ferry/internal/core/addr"
	"ferry/internal/host/rescue"
)

// Crash is a thread that a fault or an abort has stopped, outside Go's own code.
type Crash struct {
	Signal      syscall.Signal
	Instruction addr.Host
	Stack       addr.Host
	Thread      uintptr // its number, or 0 if it has never called the runtime
	Handled     bool    // the program has a handler for the signal
	Errno       syscall.Errno

	// Address is what a memory access went to. The processor names none that is not canonical.
	Address    addr.Host
	HasAddress bool
	Wrote      bool
	Protected  bool // there is a page at the address, but it forbids the access

	// Returns walks the thread's stack, and gives its return addresses.
	Returns func() []addr.Host
}

// CatchCrashes shows each crash to inspect, one at a time. If that returns, the crash goes on as it
// would have: to the handler that the program has now, or to its default end. A handler that the
// program installs later takes Ferry's place.
func CatchCrashes(inspect func(Crash)) {
	begin, end := goCode()
	C.process_catch_crashes(C.uintptr_t(begin), C.uintptr_t(end))
	rescue.Go(func() {
		for {
			inspect(readCrash(C.process_await_crash()))
			C.process_pass_crash_on()
		}
	})
}

func readCrash(c *C.process_crash) Crash {
	isAccess := c.signal == C.SIGSEGV || c.signal == C.SIGBUS
	return Crash{
		Signal: syscall.Signal(c.signal), Instruction: addr.Host(c.instruction), Stack: addr.Host(c.stack),
		Thread: uintptr(c.thread), Handled: bool(c.handled), Errno: syscall.Errno(c.error),
		Address: addr.Host(c.address), HasAddress: isAccess && c.code != C.SI_KERNEL,
		Wrote: bool(c.wrote), Protected: c.signal == C.SIGSEGV && c.code == C.SEGV_ACCERR,
		Returns: sync.OnceValue(func() (returns []addr.Host) {
			C.process_trace_crash()
			for _, address := range c.returns[:c.depth] {
				returns = append(returns, addr.Host(address))
			}
			return returns
		}),
	}
}

// goCode returns the part of the library that Go compiled. Its C code lies around it.
func goCode() (begin, end uintptr) {
	const longest = 16 << 20
	var here [1]uintptr
	runtime.Callers(1, here[:])
	extent := func(direction int) uintptr {
		return uintptr(sort.Search(longest, func(n int) bool { return runtime.FuncForPC(here[0]+uintptr(direction*n)) == nil }))
	}
	return here[0] - extent(-1) + 1, here[0] + extent(+1)
}
