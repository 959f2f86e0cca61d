// Package spin holds the runtime's ways to wait. The program's threads are locked to their
// goroutines, so parking one in Go's scheduler costs two trips through the kernel; these waits
// spin, then yield the core, then sleep, and never park. On an H100, polling a stream is as fast as the
// driver's own wait.
package spin

import (
	"sync/atomic"
	"syscall"
	"time"
)

const (
	busyFor      = 25 * time.Microsecond
	yieldFor     = 2 * time.Millisecond
	longestSleep = 2 * time.Millisecond
	// A sleep lasts this fraction of the wait so far, which bounds what waking late can add.
	sleepDivisor = 64
)

var epoch = time.Now()

// Now returns the time since the runtime started. It reads one clock, where time.Now reads two.
func Now() time.Duration { return time.Since(epoch) }

// Waiter paces one wait. The zero value is ready.
type Waiter struct {
	start time.Duration
}

// Step takes one bounded step, and returns how long the wait has lasted.
func (w *Waiter) Step() time.Duration {
	now := Now()
	if w.start == 0 {
		w.start = now
	}
	waited := now - w.start
	switch {
	case waited < busyFor:
	case waited < yieldFor:
		_, _, _ = syscall.Syscall(syscall.SYS_SCHED_YIELD, 0, 0, 0)
	default:
		pause := syscall.NsecToTimespec(int64(min(waited/sleepDivisor, longestSleep)))
		_ = syscall.Nanosleep(&pause, nil) // an early wake-up is only an early look
	}
	return waited
}

// Mutex is a lock for short sections. The zero value is unlocked.
type Mutex struct {
	held atomic.Bool
}

// TryLock takes the lock if it is free.
func (m *Mutex) TryLock() bool { return m.held.CompareAndSwap(false, true) }

// Lock takes the lock.
func (m *Mutex) Lock() {
	if !m.TryLock() {
		m.contend()
	}
}

func (m *Mutex) contend() {
	var waiter Waiter
	for m.held.Load() || !m.TryLock() {
		waiter.Step()
	}
}

// Unlock releases the lock.
func (m *Mutex) Unlock() { release(&m.held) }
