package process

/*
#include <stdbool.h>

void process_watch_aside(void);
bool process_begin_aside(void);
void process_end_aside(void);
*/
import "C"

import (
	"errors"
	"runtime"

	"ferry/internal/host/loader"
)

// errCalledOff is what a step gets that comes after a fork, or once the process is exiting.
var errCalledOff = errors.New("the process has forked or is exiting")

// Aside returns a way to do optional work in the background, step by step. A fork or an exit waits for
// the step that is under way, before the handlers that are registered by now run, and calls off the rest.
func Aside() func(step func() error) error {
	C.process_watch_aside()
	return func(step func() error) error {
		// A constructor inside dlopen may wait for the step, which must not then wait for that dlopen.
		loader.AwaitOpens()
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer C.process_end_aside()
		if !C.process_begin_aside() {
			return errCalledOff
		}
		return step()
	}
}
