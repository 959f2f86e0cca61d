package cuda

import "sync/atomic"

// launchesToBeSole is how many launches in a row make a thread count as the GPU's only user.
const launchesToBeSole = 16

// contention tells whether threads compete for a GPU. The driver's calls then set their pace, and graphs
// and flags, which shorten one thread's wait, slow them down by up to a half.
type contention struct {
	thread, launches atomic.Int64
}

// isSoleUser counts a launch by a thread, and reports whether no other competes with it.
func (c *contention) isSoleUser(thread int) bool {
	if c.thread.Load() != int64(thread) {
		c.thread.Store(int64(thread))
		c.launches.Store(0)
	}
	return c.launches.Load() >= launchesToBeSole || c.launches.Add(1) >= launchesToBeSole
}
