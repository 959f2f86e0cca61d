package offload

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/device/image"
)

// Convention is how one compiler's kernels are called. A front supplies one with each library, and equal
// values lay a workspace out alike.
type Convention interface {
	// Version lets a front find the convention again, as for a recording.
	Version() int
	// Sibling returns the same front's convention of another Version.
	Sibling(version int) Convention
	// Traits returns what a GPU image says of one of its kernels.
	Traits(i *image.Image, kernel string) request.Traits
	// Pack appends a kernel's arguments, given its parameters and its workspace, which may be 0.
	Pack(words, parameters []uint64, workspace addr.Device) []uint64
	// Arguments reads a launch's ArgumentsAt, for a kernel whose parameters have that many bytes.
	Arguments(at addr.Host, bytes uintptr) []byte
	// WorkspaceHeader returns the start of a workspace that has the teams' records at an address.
	WorkspaceHeader(records addr.Device, sharedBytes uint32) []byte
	// Environments returns the contents of each global in which an image may expect its surroundings.
	Environments(*Surroundings) map[string][]byte
	// ReportBytes returns the pinned memory that an image's kernels need to say why they failed, or 0.
	ReportBytes(*image.Image) uintptr
	// LastWords returns what a kernel wrote there, or nil.
	LastWords(report addr.Host) *request.LastWords
}

// Surroundings is what an image is told of where it runs.
type Surroundings struct {
	Number, Devices    int
	Warps              int // the most that the device runs at once
	Debug, SharedBytes uint32
	MostTeams          uint32 // the device's nteams-var, or 0
	ClockHertz         uint64
	IndirectCalls      addr.Device // a table of indirectCall, by host address
	IndirectCallCount  int
	Report             addr.Device
}

// indirectCall pairs the two addresses of a function that is declared indirect, or of a place in a virtual table.
type indirectCall struct {
	Host   addr.Host
	Device addr.Device
}
