// Package llvm reads what clang and flang pass to an offload runtime, in every supported version, and
// turns it into the core's requests.
//
// A convention is how one version of clang wants its kernels to be called.
package llvm

import (
	"errors"
	"fmt"
	"math"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/device/image"
)

// KernelArgs is clang's __tgt_kernel_arguments.
type KernelArgs struct {
	Version, Count                              uint32
	Bases, Begins, Sizes, Types, Names, Mappers addr.Host
	TripCount                                   uint64
	Flags                                       uint64
	Teams, Threads                              [3]uint32
	SharedBytes                                 uint32
}

// The versions of KernelArgs. Only snapshots on the way to LLVM 23 have the one between.
const (
	ArgsOf19 = 3 // to clang 22
	ArgsOf23 = 5
)

// The bits of KernelArgs.Flags. Another says that a bare kernel's grid is strict, as it always is here.
const (
	NoWait           = 1 << 0
	packedParameters = 1 << 1 // a kernel language's launch: Begins points to its arguments
	sharedFallback   = 3 << 2 // what dyn_groupprivate wants if the device has too little
	fallBackToNull   = 1 << 2
	cooperative      = 1 << 4
	argumentPointers = 1 << 5
)

var errLaunchFlags = fmt.Errorf("a cooperative launch, or one with a list of pointers for its items, is not supported: %w", errors.ErrUnsupported)

// noTeams is the count of teams of a region without a teams construct.
const noTeams = math.MaxUint32

// Read fills in the launch of a region.
func (k *KernelArgs) Read(region addr.Host, launch *request.Launch) error {
	*launch = request.Launch{
		Region: region, OneTeam: k.Teams[0] == noTeams, TripCount: k.TripCount,
		SharedBytes: k.SharedBytes, SharedIsOptional: k.Flags&sharedFallback == fallBackToNull,
	}
	switch {
	case k.Version != ArgsOf19 && k.Version != ArgsOf23:
		return &image.VersionError{What: "a kernel's arguments", Version: k.Version}
	case k.Flags&(cooperative|argumentPointers) != 0:
		return errLaunchFlags
	case k.Flags&packedParameters != 0:
		launch.ArgumentsAt = k.Begins
	case k.Version == ArgsOf23:
		launch.Convention = Convention23{}.Version()
	default:
		launch.Convention = Convention19{}.Version()
	}
	for axis := range launch.Teams {
		launch.Teams[axis], launch.Threads[axis] = count(int32(k.Teams[axis])), count(int32(k.Threads[axis]))
	}
	return nil
}

// count returns 0 for a number that is absent, which clang marks with 0 or -1.
func count(number int32) uint32 { return uint32(max(number, 0)) }

func (k *KernelArgs) lists() Lists {
	items := int(k.Count)
	if k.Version == ArgsOf23 {
		items = max(items-1, 0) // the last only holds the place of the launch environment
	}
	return Lists{items, k.Bases, k.Begins, k.Sizes, k.Types, k.Names, k.Mappers}
}

// Append appends the region's items.
func (k *KernelArgs) Append(items []request.Item) []request.Item {
	lists := k.lists()
	return lists.Append(items)
}

// ReadSole is of no use for a region, which has a kernel to run.
func (*KernelArgs) ReadSole(*request.Item) bool { return false }

// Return does nothing: a region hands no address back.
func (*KernelArgs) Return(int, addr.Device) {}
