// Package conformance is the one suite that every back end must pass. It needs no test binary, so
// that ferry doctor can run it on a user's own hardware.
//
// A check is one case of the suite, and a bench is the device and the helpers that it works with.
package conformance

import (
	"errors"
	"fmt"
	"iter"
	"time"

	"ferry/internal/device"
	"ferry/internal/device/image"
)

// Result is how one check ended.
type Result struct {
	Check   string
	Err     error  // nil unless it failed
	Skipped string // the reason, if it does not apply
}

type check struct {
	name string
	run  func(*bench)
}

var checks = []check{
	{"allocations are aligned and apart", allocationsAreApart},
	{"a full device refuses an allocation and goes on", fullDeviceGoesOn},
	{"copies from ordinary memory keep every byte", func(b *bench) { roundTrips(b, b.ordinary) }},
	{"copies from pinned memory keep every byte", func(b *bench) { roundTrips(b, b.pinned) }},
	{"the program's own memory can be pinned", ownMemoryPins},
	{"copies within the device keep every byte", copiesWithin},
	{"a fill sets exactly its range", fills},
	{"a kernel receives arguments of every width", kernelReceivesArguments},
	{"a kernel runs with the teams and threads asked for", kernelHasItsGeometry},
	{"a kernel reaches pinned and shared memory", kernelReachesHostMemory},
	{"an impossible launch is refused", impossibleLaunchIsRefused},
	{"each copy of an image has its own globals", modulesHaveOwnGlobals},
	{"constructors run once", constructorsRunOnce},
	{"a missing symbol is an error", missingSymbolIsAnError},
	{"copies and kernels keep their order", mixedWorkKeepsOrder},
	{"a long run of kernels keeps its order", longRunKeepsOrder},
	{"markers order one queue after another", markersOrderQueues},
	{"timed markers measure the work between them", markersMeasureTime},
	{"a queue keeps its order once it is shared with another library", nativeQueueKeepsOrder},
	{"16 threads work at once", threadsWorkAtOnce},
}

// Run checks an open device. kernels is the image of Source for it; if it is nil, the
// checks that launch kernels are skipped.
func Run(subject device.Device, kernels *image.Image) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		for _, c := range checks {
			result := Result{Check: c.name, Err: (&bench{Device: subject, image: kernels}).attempt(c.run)}
			if reason, skipped := errors.AsType[skip](result.Err); skipped {
				result.Err, result.Skipped = nil, string(reason)
			}
			if !yield(result) || errors.Is(result.Err, errStuck) {
				return
			}
		}
	}
}

// patience is how long one wait may last.
const patience = 30 * time.Second

var errStuck = fmt.Errorf("the device did not finish within %v, so the remaining checks were not run", patience)

// A skip ends a check that does not apply.
type skip string

func (s skip) Error() string { return string(s) }
