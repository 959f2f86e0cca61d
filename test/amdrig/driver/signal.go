package driver

import (
	"sync/atomic"
	"time"
)

// A signal is an amd_signal_t.
type signal []byte

// signal faults and returns nil if the GPU cannot reach the handle.
func (q *Queue) signal(handle uint64) signal { return q.access(handle, 64) }

func (s signal) value() *atomic.Int64 { return atomic64(s[8:]) }

// event returns zero for a signal that has no mailbox.
func (s signal) event() EventID {
	if le.Uint64(s[16:]) == 0 {
		return 0
	}
	return EventID(le.Uint32(s[24:]))
}

func (s signal) setTimes(start, end uint64) {
	le.PutUint64(s[32:], start)
	le.PutUint64(s[40:], end)
}

var boot = time.Now().Add(-time.Second)

// Ticks is the clock of every node, in nanoseconds.
func Ticks() uint64 { return uint64(time.Since(boot)) }
