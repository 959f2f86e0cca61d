package process

// #include "process.h"
import "C"

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"syscall"
)

// OthersAreAtWork reports whether another thread has called the runtime and still lives, or is running
// and so may be about to. It passes over the threads that isHelper knows by their id.
func OthersAreAtWork(isHelper func(thread int) bool) bool {
	threads, _ := os.ReadDir("/proc/self/task") // with no descriptor to spare, none is known
	return slices.ContainsFunc(threads, func(entry os.DirEntry) bool {
		thread, _ := strconv.Atoi(entry.Name())
		return thread != syscall.Gettid() && !isHelper(thread) && (bool(C.process_is_attached(C.int(thread))) || isRunning(entry.Name()))
	})
}

// isRunning counts a wait for a page or a disk too.
func isRunning(thread string) bool {
	status, _ := os.ReadFile("/proc/self/task/" + thread + "/status") // the thread may have ended
	return bytes.Contains(status, []byte("\nState:\tR")) || bytes.Contains(status, []byte("\nState:\tD"))
}
