package cli

import (
	"errors"
	"syscall"
	"time"

	"ferry/internal/host/limit"
)

// startPoller has Go's poller take its two descriptors now. It would die with a dump if it could not later.
func startPoller() {
	var pair [2]int
	if err := syscall.Pipe2(pair[:], syscall.O_CLOEXEC); errors.Is(err, syscall.EMFILE) {
		limit.End("the ferry command cannot start", syscall.EMFILE)
	} else if err == nil {
		_, _ = syscall.Close(pair[0]), syscall.Close(pair[1])
	}
	time.Sleep(time.Nanosecond) // the first timer starts it
}
