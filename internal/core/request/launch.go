package request

import "ferry/internal/core/addr"

// Launch is what a target region asks of its kernel.
type Launch struct {
	Region         addr.Host // the address of its KernelEntry
	Teams, Threads [3]uint32 // the clauses, 0 for none
	OneTeam        bool      // the region has no teams construct
	SharedBytes    uint32
	TripCount      uint64 // of the kernel's loop, or 0
	// Convention is the version of the one that the region was compiled for, or 0 for its library's. One library
	// can hold the objects of several compilers.
	Convention int
	// Arguments is the ready-made block of a kernel language's launch, which has no items.
	Arguments []byte
	// ArgumentsAt stands for Arguments where only the convention can read them.
	ArgumentsAt addr.Host
	// SharedIsOptional says that the kernel can do without SharedBytes, if the device has less.
	SharedIsOptional bool
}

// Mode is how a GPU kernel uses a team's threads.
type Mode uint8

// The modes of a GPU kernel.
const (
	Bare        Mode = iota // ompx_bare or a kernel language: the program gives the geometry
	Generic                 // an extra warp runs the serial part
	SPMD                    // each thread runs loop iterations
	GenericSPMD             // written as Generic, optimized to SPMD: each team runs iterations
	SPMDNoLoop              // SPMD, and the grid must cover every iteration
)

// Traits is what the compiler says of a GPU kernel. A number is 0 where it says nothing.
type Traits struct {
	Mode                   Mode
	MinThreads, MaxThreads uint32
	// A reduction across teams needs a record for each team. Teams past the last slot take turns.
	ReductionBytes, ReductionSlots uint32
	// OwnRuntime says that it has Ferry's device runtime. No team then takes turns at a reduction, and a
	// generic kernel's main warp may come on top of MaxThreads.
	OwnRuntime bool
	// SharedInWorkspace says that it learns the size of its dynamic shared memory from its workspace's header.
	SharedInWorkspace bool
}

// Failure is why Ferry's device runtime ended a kernel.
type Failure uint32

// The failures, as devicelib/gpu/host.h numbers them.
const (
	AssertFailed Failure = iota + 1
	Aborted
	LocalsDoNotFit // Amount is their bytes
	Stopped        // by Fortran's stop; Amount is its code
	Unsupported    // Text says what
	Failed         // Text says how
)

// LastWords is what a kernel said of its own failure.
type LastWords struct {
	Failure            Failure
	Text, File         string
	Line, Team, Thread uint32
	Amount             int64
}
