package offload

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/device/image"
)

// Library is a program or shared library with offload images. It holds no pointer into memory
// that dlclose takes away.
type Library struct {
	Key      addr.Host // the address of its descriptor
	Path     string
	Images   []*image.Image
	Entries  []request.Entry
	Problems []error // why an image or the entries could not be read

	convention   Convention
	hostSymbols  map[string]hostSymbol
	foreign      map[string]bool // the names that its images need from others
	bitcode      sync.Map        // a device's architecture to its *compilation
	gone         atomic.Bool
	toldHostOnly sync.Map // the files that a HostSymbolError has named
	told         sync.Once
}

// NewLibrary parses a library's images, and keeps their bytes.
func NewLibrary(key addr.Host, path string, images [][]byte, entries []request.Entry, convention Convention) *Library {
	l := &Library{Key: key, Path: path, Entries: entries, convention: convention}
	for _, data := range images {
		if parsed, err := image.Parse(data); err != nil {
			l.Problems = append(l.Problems, err)
		} else {
			l.Images = append(l.Images, parsed)
		}
	}
	l.findHostSymbols()
	return l
}

// Convention returns how the library's kernels are called, unless a launch names another.
func (l *Library) Convention() Convention { return l.convention }

// Holds reports whether an address is in one of the library's declare target variables.
func (l *Library) Holds(address addr.Host) bool {
	return slices.ContainsFunc(l.Entries, func(e request.Entry) bool { return uintptr(address-e.Address) < e.Size })
}

func (l *Library) needsUnifiedMemory() bool {
	return slices.ContainsFunc(l.Entries, func(e request.Entry) bool { return e.Requires&request.UnifiedSharedMemory != 0 })
}

// Register adds a library. Devices load it when they are next used.
func (r *Runtime) Register(l *Library) {
	for _, entry := range l.Entries {
		r.Require(entry.Requires)
	}
	// A driver's exit handler must be registered before the library's static objects are, or it
	// runs before their destructors offload. Finding devices creates no context.
	var gpus []device.Device
	for _, kind := range r.kinds {
		if kind.Target != image.X86 && r.mayChoose(kind) && hasTarget(l.Images, kind.Target) {
			found, _ := findDevices(kind) // selectDevices reports the same failure
			gpus = append(gpus, found...)
		}
	}
	r.startEarly(gpus, l.Images)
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
func (t *Thread) Unregister(key addr.Host, exiting bool) error {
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
