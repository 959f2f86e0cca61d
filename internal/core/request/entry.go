package request

import "ferry/internal/core/addr"

// EntryKind is what an offload entry names.
type EntryKind int

// The kinds of offload entry.
const (
	KernelEntry EntryKind = iota
	GlobalEntry
	IndirectEntry // a function; the device global of that name holds its device address
	RequiresEntry
	TableEntry // a class's virtual table; the device global of that name holds its device address
)

// Requirements is the set of clauses of a program's requires directives.
type Requirements uint64

// UnifiedSharedMemory is the only requirement that changes what the runtime does.
const UnifiedSharedMemory Requirements = 0x8

// Entry is a kernel, a variable or a requirement of a program.
type Entry struct {
	Kind     EntryKind
	Address  addr.Host
	Name     string
	Size     uintptr
	Requires Requirements
	// Target is set for a pointer through which device code reaches a global that is linked, or is in
	// unified memory. It is that global's host address.
	Target addr.Host
}
