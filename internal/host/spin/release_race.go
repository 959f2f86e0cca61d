//go:build race

package spin

import "sync/atomic"

// release is visible to the race detector.
func release(held *atomic.Bool) { held.Store(false) }
