package cuda

import "sync/atomic"

// launchesAlone is how many launches in a row make a thread count as the GPU's only user.
const launchesAlone = 16

// company tells whether threads compete for a GPU. The driver's calls then set their pace, and graphs
// and flags, which shorten one thread's wait, slow them down.
type company struct {
	thread, launches atomic.Int64
}

// isAlone counts a launch by a thread.
func (c *company) isAlone(thread int) bool {
	if c.thread.Load() != int64(thread) {
		c.thread.Store(int64(thread))
		c.launches.Store(0)
	}
	return c.launches.Load() >= launchesAlone || c.launches.Add(1) >= launchesAlone
}
