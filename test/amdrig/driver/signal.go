package driver

import "sync/atomic"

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
