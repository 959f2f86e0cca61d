package abi

import "fmt"

// KernelArgs is clang's __tgt_kernel_arguments.
type KernelArgs struct {
	Version, Count                              uint32
	Bases, Begins, Sizes, Types, Names, Mappers HostAddr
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
	PackedParameters = 1 << 1 // a kernel language's launch: Begins points to a Parameters
)

// Parameters is the ready-made argument block of a kernel language's launch.
type Parameters struct {
	Size     uintptr
	Data     HostAddr
	Pointers HostAddr
}

// Lists returns the construct's items.
func (k *KernelArgs) Lists() Lists {
	return Lists{int(k.Count), k.Bases, k.Begins, k.Sizes, k.Types, k.Names, k.Mappers}
}

// VersionError says that a program's compiler used a layout that Ferry does not know.
type VersionError struct {
	What    string
	Version uint32
}

func (e *VersionError) Error() string {
	return fmt.Sprintf("unknown ABI version %d of %s; Ferry runs programs from clang 19 to 22", e.Version, e.What)
}

// ExecMode is how a GPU kernel uses a team's threads.
type ExecMode uint8

// The modes of a GPU kernel.
const (
	Bare        ExecMode = 0 // ompx_bare or a kernel language: the program gives the geometry
	Generic     ExecMode = 1 // an extra warp runs the serial part
	SPMD        ExecMode = 2 // each thread runs loop iterations
	GenericSPMD ExecMode = 3 // written as Generic, optimized to SPMD: each team runs iterations
	SPMDNoLoop  ExecMode = 6 // SPMD, and the grid must cover every iteration
)

// KernelEnvironment is the start of the global <kernel>_kernel_environment in a GPU image.
type KernelEnvironment struct {
	_, _                                       uint8
	Mode                                       ExecMode
	_                                          uint8
	MinThreads, MaxThreads, MinTeams, MaxTeams int32
	ReductionBytes, ReductionSlots             int32
}

// LaunchEnvironment is what a kernel's hidden first argument points to. A teams reduction leaves
// both counters at zero, so the next kernel can use it as it is.
type LaunchEnvironment struct {
	Count, IterationCount uint32
	ReductionBuffer       DeviceAddr
}

// DeviceEnvironmentSymbol names a GPU image's DeviceEnvironment.
const DeviceEnvironmentSymbol = "__omp_rtl_device_environment"

// DeviceEnvironment tells the OpenMP runtime inside a GPU image where it runs.
type DeviceEnvironment struct {
	DebugKind, Devices, DeviceNumber, SharedBytes uint32
	ClockHertz                                    uint64
	IndirectCalls                                 DeviceAddr // IndirectCall records, by host address
	IndirectCallCount                             uint64
	HardwareParallelism                           uint64
}

// IndirectCall pairs the two addresses of a function that is declared indirect.
type IndirectCall struct {
	Host   HostAddr
	Device DeviceAddr
}
