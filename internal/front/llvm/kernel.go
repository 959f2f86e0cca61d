// Package llvm reads what clang and flang pass to an offload runtime, in every supported version, and
// turns it into the core's requests.
//
// A convention is how one version of clang wants its kernels to be called.
package llvm

import (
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

// KernelArgsVersion is the version of KernelArgs that clang 19 to 22 emit.
const KernelArgsVersion = 3

// The bits of KernelArgs.Flags.
const (
	NoWait           = 1 << 0
	packedParameters = 1 << 1 // a kernel language's launch: Begins points to a parameters
)

// noTeams is the count of teams of a region without a teams construct.
const noTeams = math.MaxUint32

// parameters is the ready-made argument block of a kernel language's launch.
type parameters struct {
	size uintptr
	data addr.Host
}

// Read fills in the launch of a region.
func (k *KernelArgs) Read(region addr.Host, launch *request.Launch) error {
	if k.Version != KernelArgsVersion {
		return &image.VersionError{What: "a kernel's arguments", Version: k.Version}
	}
	*launch = request.Launch{Region: region, OneTeam: k.Teams[0] == noTeams, SharedBytes: k.SharedBytes, TripCount: k.TripCount}
	for axis := range launch.Teams {
		launch.Teams[axis], launch.Threads[axis] = count(int32(k.Teams[axis])), count(int32(k.Threads[axis]))
	}
	if k.Flags&packedParameters != 0 {
		block := addr.At[parameters](k.Begins)
		if launch.Arguments = []byte{}; block.size > 0 {
			launch.Arguments = block.data.Bytes(block.size)
		}
	}
	return nil
}

// count returns 0 for a number that is absent, which clang marks with 0 or -1.
func count(number int32) uint32 { return uint32(max(number, 0)) }

func (k *KernelArgs) lists() Lists {
	return Lists{int(k.Count), k.Bases, k.Begins, k.Sizes, k.Types, k.Names, k.Mappers}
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
