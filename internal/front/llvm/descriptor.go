package llvm

import (
	"strings"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/device/image"
)

// Descriptor is clang's __tgt_bin_desc: the offload images and entries of one program or library.
type Descriptor struct {
	imageCount               int32
	images                   addr.Host
	entriesBegin, entriesEnd addr.Host
}

type deviceImage struct {
	begin, end addr.Host
	_, _       addr.Host
}

// Images returns the bytes of each device image, in the program's memory.
func (d *Descriptor) Images() [][]byte {
	var images [][]byte
	for _, image := range addr.Array[deviceImage](d.images, int(d.imageCount)) {
		images = append(images, image.begin.Bytes(uintptr(max(image.end, image.begin)-image.begin)))
	}
	return images
}

// shortEntry is the layout of clang 19.
type shortEntry struct {
	address, name addr.Host
	size          uintptr
	flags, data   uint32
}

// longEntry is the layout of clang 20 and later.
type longEntry struct {
	_                 uint64
	version, language uint16
	flags             uint32
	address, name     addr.Host
	size              uintptr
	data              uint64
	_                 addr.Host
}

const (
	longEntryVersion = 1
	languageOpenMP   = 1
	indirectFlag     = 0x08
	requiresFlag     = 0x10
	tableFlag        = 0x20

	linkPointerSuffix = "_decl_tgt_ref_ptr"
)

// Entries returns the descriptor's entries, in whichever layout it has.
func (d *Descriptor) Entries() ([]request.Entry, error) {
	var entries []request.Entry
	for at := d.entriesBegin; at < d.entriesEnd; {
		// A short entry starts with an address, null only for a requirement, which has no size
		// where a long entry has its address or its name.
		short := addr.At[shortEntry](at)
		if short.address != 0 || short.flags == requiresFlag && short.size == 0 {
			entries = append(entries, newEntry(short.address, short.name, short.size, short.flags, uint64(short.data)))
			at += addr.Host(unsafe.Sizeof(*short))
			continue
		}
		long := addr.At[longEntry](at)
		if long.version != longEntryVersion {
			return nil, &image.VersionError{What: "an offload entry", Version: uint32(long.version)}
		}
		if long.language == languageOpenMP {
			entries = append(entries, newEntry(long.address, long.name, long.size, long.flags, long.data))
		}
		at += addr.Host(unsafe.Sizeof(*long))
	}
	return entries, nil
}

func newEntry(address, name addr.Host, size uintptr, flags uint32, data uint64) request.Entry {
	entry := request.Entry{Kind: request.GlobalEntry, Address: address, Name: name.Text(), Size: size}
	switch {
	case flags == requiresFlag:
		entry.Kind, entry.Requires = request.RequiresEntry, request.Requirements(data)
	case size == 0:
		entry.Kind = request.KernelEntry
	case flags&tableFlag != 0:
		entry.Kind = request.TableEntry
	case flags&indirectFlag != 0:
		entry.Kind = request.IndirectEntry
	case strings.HasSuffix(entry.Name, linkPointerSuffix):
		entry.Target = *addr.At[addr.Host](address)
	}
	return entry
}
