package cuda

import (
	"sync/atomic"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/host/spin"
)

// A query of a stream takes over a microsecond, so a thread sees the end of a kernel sooner in a word
// of pinned memory that the stream writes. A second kernel that writes the word is no faster, and takes
// the driver 100 ms to compile.
const (
	// trustFlagFor is how long a wait watches only the flag. A stream that has faulted never writes it.
	trustFlagFor = time.Millisecond
	flagBytes    = 64
)

// flag is a queue's word in pinned memory.
type flag struct {
	word     *atomic.Uint32
	awaited  uint32        // what the stream's last work writes there
	askedAt  time.Duration // 0 if the stream ends with other work
	wanted   bool          // the stream ends with a kernel that is worth one
	unusable bool
}

// askForFlag ends the stream with a write of the flag. The write follows a barrier, so the host sees
// what the earlier work wrote before it sees the flag.
func (q *queue) askForFlag() {
	f := &q.flag
	if f.wanted = false; f.unusable {
		return
	}
	if f.word == nil {
		address, err := q.gpu.Alloc(device.Pinned, flagBytes)
		if f.unusable = err != nil; f.unusable {
			return
		}
		f.word = addr.At[atomic.Uint32](addr.Host(address))
		f.word.Store(f.awaited)
	}
	f.awaited++
	if f.unusable = q.gpu.status(cuStreamWriteValue32, q.stream, uintptr(addr.Of(f.word)), uintptr(f.awaited), 0) != 0; !f.unusable {
		f.askedAt = spin.Now()
	}
}

// forget follows new work in the stream.
func (f *flag) forget() { f.wanted, f.askedAt = false, 0 }

// look reports whether the stream's work is complete, if the flag can tell.
func (f *flag) look() (done, known bool) {
	if f.askedAt == 0 {
		return false, false
	}
	done = f.word.Load() == f.awaited
	return done, done || spin.Now()-f.askedAt < trustFlagFor
}
