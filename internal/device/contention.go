package device

import "sync/atomic"

// usesToBeSole is how many uses in a row make a thread count as a device's only user.
const usesToBeSole = 16

// Contention tells whether threads compete for a device.
type Contention struct {
	last, uses atomic.Int64 // the last thread to use it, from 1, and its uses in a row
}

// TrustFirstUser lets the first thread count as the only user at once.
func (c *Contention) TrustFirstUser() { c.uses.Store(usesToBeSole) }

// IsSoleUser counts a use by a thread, and reports whether no other competes with it.
func (c *Contention) IsSoleUser(thread int) bool {
	if user := int64(thread) + 1; c.last.Load() != user && c.last.Swap(user) != 0 {
		c.uses.Store(0)
	}
	return c.uses.Load() >= usesToBeSole || c.uses.Add(1) >= usesToBeSole
}
