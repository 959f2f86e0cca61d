// Package seeded runs property tests that try the same cases in every run. The flags -rapid.seed
// and -rapid.checks choose other cases, and more.
package seeded

import (
	"flag"
	"fmt"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// patience is how long one case may take before it counts as a hang.
const patience = time.Minute

var setDefaults = sync.OnceFunc(func() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	_ = flag.Set("rapid.nofailfile", "true")
})

// Check is rapid.Check with a fixed seed. A case that hangs ends the test with every goroutine's stack.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	setDefaults()
	rapid.Check(t, func(r *rapid.T) {
		defer Watch(t).Stop()
		property(r)
	})
}

// Watch returns a timer that ends the test with every goroutine's stack, unless it is stopped within a minute.
func Watch(t *testing.T) *time.Timer {
	return time.AfterFunc(patience, func() {
		debug.SetTraceback("all")
		panic(fmt.Sprintf("%s hangs", t.Name()))
	})
}
