package llvm

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device/image"
)

// Convention19 is how the kernels of LLVM 19 to 22 are called.
type Convention19 struct{}

// Version is the first LLVM that has the convention.
func (Convention19) Version() int { return 19 }

// ConventionOf returns the convention of that Version, or nil.
func ConventionOf(version int) offload.Convention {
	switch version {
	case 19:
		return Convention19{}
	case 23:
		return Convention23{}
	}
	return nil
}

// Sibling is ConventionOf.
func (Convention19) Sibling(version int) offload.Convention { return ConventionOf(version) }

// kernelEnvironment is the start of the global <kernel>_kernel_environment in a GPU image.
type kernelEnvironment struct {
	_, _                                       uint8
	Mode                                       uint8
	_                                          uint8
	MinThreads, MaxThreads, MinTeams, MaxTeams int32
	ReductionBytes, ReductionSlots             int32 // in LLVM 23 the last is padding
}

var modes = map[uint8]request.Mode{0: request.Bare, 1: request.Generic, 2: request.SPMD, 3: request.GenericSPMD, 6: request.SPMDNoLoop}

// Traits reads a kernel's environment. A kernel that has none is bare.
func (Convention19) Traits(i *image.Image, kernel string) request.Traits {
	var e kernelEnvironment
	contents, _ := i.Contents(kernel + "_kernel_environment")
	if _, err := binary.Decode(contents, binary.LittleEndian, &e); err != nil {
		return request.Traits{Mode: request.Bare}
	}
	mode, known := modes[e.Mode]
	if !known {
		mode = request.GenericSPMD // a team for each iteration covers any loop
	}
	traits := request.Traits{
		Mode: mode, MinThreads: count(e.MinThreads), MaxThreads: count(e.MaxThreads),
		ReductionBytes: count(e.ReductionBytes), ReductionSlots: count(e.ReductionSlots),
	}
	if _, traits.OwnRuntime = i.Symbols()[ownEnvironment]; traits.OwnRuntime {
		traits.ReductionSlots = math.MaxUint32
	}
	return traits
}

// Pack puts the address of the launch environment, which is the workspace's header, before the parameters.
func (Convention19) Pack(words, parameters []uint64, workspace addr.Device) []uint64 {
	return append(append(words, uint64(workspace)), parameters...)
}

// Arguments reads a size and the address of a block.
func (Convention19) Arguments(at addr.Host, _ uintptr) []byte {
	block := addr.At[struct {
		size uintptr
		data addr.Host
	}](at)
	if block.size == 0 {
		return []byte{}
	}
	return block.data.Bytes(block.size)
}

// launchEnvironment is what a kernel's hidden first argument points to. A teams reduction leaves
// the counters at zero, so the next kernel can use it as it is.
type launchEnvironment struct {
	Count, IterationCount uint32
	ReductionBuffer       uint64
	Arrivals              [60]uint32 // the counters of Ferry's device runtime
}

// WorkspaceHeader returns a launch environment.
func (Convention19) WorkspaceHeader(records addr.Device, _ uint32) []byte {
	return encode(launchEnvironment{ReductionBuffer: uint64(records)})
}

// deviceEnvironment tells the OpenMP runtime inside a GPU image where it runs.
type deviceEnvironment struct {
	DebugKind, Devices, DeviceNumber, SharedBytes uint32
	ClockHertz                                    uint64
	IndirectCalls, IndirectCallCount              uint64
	HardwareParallelism                           uint64
}

// The globals that hold a deviceEnvironment. In Ferry's device runtime, a report's address and the most teams follow it.
const (
	llvmEnvironment = "__omp_rtl_device_environment"
	ownEnvironment  = "__ferry_device_environment"
)

// Environments returns a deviceEnvironment for either device runtime.
func (Convention19) Environments(s *offload.Surroundings) map[string][]byte {
	common := encode(deviceEnvironment{
		DebugKind: s.Debug, Devices: uint32(s.Devices), DeviceNumber: uint32(s.Number), SharedBytes: s.SharedBytes, ClockHertz: s.ClockHertz,
		IndirectCalls: uint64(s.IndirectCalls), IndirectCallCount: uint64(s.IndirectCallCount), HardwareParallelism: uint64(s.Warps),
	})
	return map[string][]byte{llvmEnvironment: common, ownEnvironment: slices.Concat(common, encode([]uint64{uint64(s.Report), uint64(s.MostTeams)}))}
}

// report is the Report of devicelib/gpu/host.h.
type report struct {
	Failure            request.Failure
	Line, Team, Thread uint32
	Amount             int64
	Text, File         [244]byte
}

// ReportBytes goes by a variable that the link keeps only if some kernel can fail in that way.
func (Convention19) ReportBytes(i *image.Image) uintptr {
	if _, canReport := i.Symbols()["__ferry_report_written"]; canReport {
		return unsafe.Sizeof(report{})
	}
	return 0
}

// LastWords reads a report.
func (Convention19) LastWords(at addr.Host) *request.LastWords {
	r := addr.At[report](at)
	if r.Failure == 0 {
		return nil
	}
	return &request.LastWords{
		Failure: r.Failure, Text: unix.ByteSliceToString(r.Text[:]), File: unix.ByteSliceToString(r.File[:]),
		Line: r.Line, Team: r.Team, Thread: r.Thread, Amount: r.Amount,
	}
}

func encode(structure any) []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, structure) // each has a fixed size
	return encoded
}
