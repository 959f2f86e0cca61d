package process

/*
#include <stdio.h>
#include <stdint.h>
#include <unistd.h>
#include "exit.h"

static void call_with(uintptr_t function, uintptr_t argument) { ((void (*)(uintptr_t))function)(argument); }
*/
import "C"

import (
	"os"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/host/loader"
	"ferry/internal/host/rescue"
)

const (
	// flushPatience bounds a flush that waits for a lock: any thread that is reading holds one.
	flushPatience  = time.Second
	reportPatience = 100 * time.Second
)

// Fail ends the program after report, with its buffered output written first. Only the first
// thread to fail reports. One that fails because another's exit took the driver away just waits.
func Fail(report func()) {
	if bool(C.process_other_is_exiting()) {
		waitForTheEnd()
	}
	Abort(report)
}

// Abort is Fail for a hang or a crash, which another thread's exit may be waiting behind.
func Abort(report func()) {
	if !bool(C.process_claim_failure()) {
		waitForTheEnd()
	}
	defer C.process_end() // even if report panics
	Flush()
	patiently(flushFortran)
	time.AfterFunc(reportPatience, func() {
		_, _ = os.Stderr.WriteString("ferry: error: internal: the program has failed, and the report of it did not finish\n")
		C.process_end()
	})
	report()
}

func waitForTheEnd() {
	for {
		C.pause()
	}
}

// Flush writes what C and C++ have buffered for the standard streams, and C for any file.
func Flush() {
	C.process_flush_standard()
	patiently(flushCxx, func() { C.fflush(nil) })
}

func patiently(steps ...func()) {
	for _, step := range steps {
		done := make(chan struct{})
		rescue.Go(func() {
			step()
			close(done)
		})
		select {
		case <-done:
		case <-time.After(flushPatience):
		}
	}
}

// flushCxx flushes cout and clog, which have buffers of their own after sync_with_stdio(false).
func flushCxx() {
	global, err := loader.Open("")
	if err != nil {
		return
	}
	for _, stream := range [][2]string{
		{"_ZNSo5flushEv", "_ZSt4cout"},
		{"_ZNSo5flushEv", "_ZSt4clog"},
	} {
		flush, object := global.Symbol(stream[0]), global.Symbol(stream[1])
		if flush != 0 && object != 0 && *addr.At[uintptr](object) != 0 { // no table of virtuals: not constructed
			C.call_with(C.uintptr_t(flush), C.uintptr_t(object))
		}
	}
}

// flushFortran flushes every unit. Flang links its runtime into the program and exports none of it,
// so only the symbol table can give the function that its exit handler is.
func flushFortran() {
	if closeAll := loader.InProgram("_ZN7Fortran7runtime2ioL21CloseAllExternalUnitsEv"); closeAll != 0 {
		C.call_with(C.uintptr_t(closeAll), 0)
	}
	if global, err := loader.Open(""); err == nil {
		if flush := global.Symbol("_gfortran_flush_i4"); flush != 0 {
			C.call_with(C.uintptr_t(flush), 0)
		}
	}
}
