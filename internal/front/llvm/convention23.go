package llvm

import (
	"math"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/device/image"
)

// Convention23 is how the kernels of LLVM 23 are called. Its images are told of their surroundings as before.
type Convention23 struct{ Convention19 }

// Version is the first LLVM that has the convention.
func (Convention23) Version() int { return 23 }

// Traits reads a kernel's environment. Every team has a record of its own.
func (c Convention23) Traits(i *image.Image, kernel string) request.Traits {
	traits := c.Convention19.Traits(i, kernel)
	traits.ReductionSlots = math.MaxUint32
	traits.SharedInWorkspace = traits.Mode != request.Bare && !traits.OwnRuntime
	return traits
}

// Pack puts the address of the launch environment after the parameters.
func (Convention23) Pack(words, parameters []uint64, workspace addr.Device) []uint64 {
	return append(append(words, parameters...), uint64(workspace))
}

// Arguments reads a count and the address of each argument. Clang keeps the arguments in one block, laid out as
// the kernel wants them.
func (Convention23) Arguments(at addr.Host, bytes uintptr) []byte {
	list := addr.At[struct {
		count     uint32
		addresses addr.Host
	}](at)
	if list.count == 0 {
		return []byte{}
	}
	return addr.At[addr.Host](list.addresses).Bytes(bytes)
}

// launchEnvironment23 is a launchEnvironment in LLVM 23's layout. Ferry's device runtime asks the GPU for the size
// of its shared memory, and has its counters from TeamsDone on.
type launchEnvironment23 struct {
	ReductionBuffer, SharedFallbackMemory uint64
	TeamsDone, SharedBytes                uint32
	SharedFallback                        uint8
	_                                     [231]byte
}

// WorkspaceHeader returns a launch environment.
func (Convention23) WorkspaceHeader(records addr.Device, sharedBytes uint32) []byte {
	return encode(launchEnvironment23{ReductionBuffer: uint64(records), SharedBytes: sharedBytes})
}
