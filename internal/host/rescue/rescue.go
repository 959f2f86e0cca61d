// Package rescue catches the runtime's panics, so that the user sees a report and not a Go stack trace.
package rescue

import "runtime/debug"

// OnPanic reports a panic and ends the program. The library sets it; under `go test` a panic goes on.
var OnPanic = func(cause any) { panic(cause) }

// Recover is deferred first by each function that C calls.
func Recover() {
	if cause := recover(); cause != nil {
		OnPanic(cause)
	}
}

// Go is the go statement for the runtime's own goroutines.
func Go(work func()) {
	go func() {
		defer Recover()
		debug.SetPanicOnFault(true) // it may copy from the program's bad address
		work()
	}()
}
