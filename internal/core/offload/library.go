package offload

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"ferry/internal/abi"
	"ferry/internal/device/image"
)

// Library is a program or shared library with offload images. It holds no pointer into memory
// that dlclose takes away.
type Library struct {
	Key      abi.HostAddr // the address of its descriptor
	Path     string
	Images   []*image.Image
	Entries  []abi.Entry
	Problems []error // why an image or the entries could not be read

	hostPointers map[string]abi.DeviceAddr // see unifiedPointerSuffix
	hostSymbols  map[string]hostSymbol
	foreign      map[string]bool // the names that its images need from others
	gone         atomic.Bool
	toldHostOnly sync.Map // the files that a HostSymbolError has named
	told         sync.Once
}

// unifiedPointerSuffix ends the name of the pointer through which device code reaches a global that
// is linked or in unified memory. The host's copy of it holds the global's host address.
const unifiedPointerSuffix = "_decl_tgt_ref_ptr"

// NewLibrary parses a library's images, and keeps their bytes.
func NewLibrary(key abi.HostAddr, path string, images [][]byte, entries []abi.Entry) *Library {
	l := &Library{Key: key, Path: path, Entries: entries, hostPointers: map[string]abi.DeviceAddr{}}
	for _, data := range images {
		if parsed, err := image.Parse(data); err != nil {
			l.Problems = append(l.Problems, err)
		} else {
			l.Images = append(l.Images, parsed)
		}
	}
	for _, entry := range entries {
		if entry.Kind == abi.GlobalEntry && strings.HasSuffix(entry.Name, unifiedPointerSuffix) {
			l.hostPointers[entry.Name] = *abi.At[abi.DeviceAddr](entry.Address)
		}
	}
	l.findHostSymbols()
	return l
}

// Holds reports whether an address is in one of the library's declare target variables.
func (l *Library) Holds(address abi.HostAddr) bool {
	return slices.ContainsFunc(l.Entries, func(e abi.Entry) bool { return uintptr(address-e.Address) < e.Size })
}

func (l *Library) needsUnifiedMemory() bool {
	return slices.ContainsFunc(l.Entries, func(e abi.Entry) bool { return e.Requires&abi.UnifiedSharedMemory != 0 })
}

// Register adds a library. Devices load it when they are next used.
func (r *Runtime) Register(l *Library) {
	for _, entry := range l.Entries {
		r.Require(entry.Requires)
	}
	// A driver's exit handler must be registered before the library's static objects are, or it
	// runs before their destructors offload. Finding devices creates no context.
	for _, kind := range r.kinds {
		if kind.Target != image.X86 && r.mayChoose(kind) && hasTarget(l.Images, kind.Target) {
			_, _ = kind.Find() // selectDevices reports the same failure
		}
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	r.libraries = append(slices.Clip(r.libraries), l)
	r.generation.Add(1)
}

func hasTarget(images []*image.Image, target image.Target) bool {
	return slices.ContainsFunc(images, func(i *image.Image) bool { return i.Target == target })
}

// Libraries returns the registered libraries. The caller must not change the slice.
func (r *Runtime) Libraries() []*Library {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.libraries
}

// Unregister runs a library's device destructors and unloads it. When the process is exiting, the
// library stays usable: other threads and later destructors may still offload.
func (t *Thread) Unregister(key abi.HostAddr, exiting bool) error {
	r := t.runtime
	r.lock.Lock()
	at := slices.IndexFunc(r.libraries, func(l *Library) bool { return l.Key == key })
	if at < 0 {
		r.lock.Unlock()
		return nil
	}
	l := r.libraries[at]
	if !exiting {
		r.libraries = slices.Delete(slices.Clone(r.libraries), at, at+1)
		l.gone.Store(true)
	}
	r.lock.Unlock()

	var failures error
	if s := r.selected.Load(); s != nil {
		for _, d := range s.devices {
			failures = errors.Join(failures, d.retire(t, l, exiting))
		}
	}
	return failures
}
