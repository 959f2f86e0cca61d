//go:build !race

package spin

import "sync/atomic"

// release clears a lock with a plain store, which x86 orders after all before it. Go's atomic store
// also waits for them to reach the cache, and a lock of the present table follows many that miss.
//
//go:noescape
func release(held *atomic.Bool)
