package abi

import "unsafe"

// Descriptor is clang's __tgt_bin_desc: the offload images and entries of one program or library.
type Descriptor struct {
	imageCount               int32
	images                   HostAddr
	entriesBegin, entriesEnd HostAddr
}

type deviceImage struct {
	begin, end HostAddr
	_, _       HostAddr
}

// Images returns the bytes of each device image, in the program's memory.
func (d *Descriptor) Images() [][]byte {
	var images [][]byte
	for _, image := range Array[deviceImage](d.images, int(d.imageCount)) {
		images = append(images, image.begin.Bytes(uintptr(max(image.end, image.begin)-image.begin)))
	}
	return images
}

// EntryKind is what an offload entry names.
type EntryKind int

// The kinds of offload entry.
const (
	KernelEntry EntryKind = iota
	GlobalEntry
	IndirectEntry // a function; the device global of that name holds its device address
	RequiresEntry
)

// Requirements is the set of clauses of a program's requires directives.
type Requirements uint64

// The requirements that concern a runtime.
const (
	ReverseOffload      Requirements = 0x2
	UnifiedSharedMemory Requirements = 0x8
)

// Entry is a kernel, a variable or a requirement of a program.
type Entry struct {
	Kind     EntryKind
	Address  HostAddr
	Name     string
	Size     uintptr
	Requires Requirements
}

// shortEntry is the layout of clang 19.
type shortEntry struct {
	address, name HostAddr
	size          uintptr
	flags, data   uint32
}

// longEntry is the layout of clang 20 and later.
type longEntry struct {
	_                 uint64
	version, language uint16
	flags             uint32
	address, name     HostAddr
	size              uintptr
	data              uint64
	_                 HostAddr
}

const (
	longEntryVersion = 1
	languageOpenMP   = 1
	indirectFlag     = 0x08
	requiresFlag     = 0x10
)

// Entries returns the descriptor's entries, in whichever layout it has.
func (d *Descriptor) Entries() ([]Entry, error) {
	var entries []Entry
	for at := d.entriesBegin; at < d.entriesEnd; {
		// A short entry starts with an address, null only for a requirement, which has no size
		// where a long entry has its address or its name.
		short := At[shortEntry](at)
		if short.address != 0 || short.flags == requiresFlag && short.size == 0 {
			entries = append(entries, newEntry(short.address, short.name, short.size, short.flags, uint64(short.data)))
			at += HostAddr(unsafe.Sizeof(*short))
			continue
		}
		long := At[longEntry](at)
		if long.version != longEntryVersion {
			return nil, &VersionError{What: "an offload entry", Version: uint32(long.version)}
		}
		if long.language == languageOpenMP {
			entries = append(entries, newEntry(long.address, long.name, long.size, long.flags, long.data))
		}
		at += HostAddr(unsafe.Sizeof(*long))
	}
	return entries, nil
}

func newEntry(address, name HostAddr, size uintptr, flags uint32, data uint64) Entry {
	entry := Entry{Kind: GlobalEntry, Address: address, Name: name.Text(), Size: size}
	switch {
	case flags == requiresFlag:
		entry.Kind, entry.Requires = RequiresEntry, Requirements(data)
	case size == 0:
		entry.Kind = KernelEntry
	case flags&indirectFlag != 0:
		entry.Kind = IndirectEntry
	}
	return entry
}
