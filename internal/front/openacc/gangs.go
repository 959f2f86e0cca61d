package openacc

import (
	"cmp"
	"fmt"
	"runtime"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/tools/debuginfo"
)

// sizeGangs fits the sizes that a construct asks for to its device, which is nil for the host. With
// private storage, both must be known before the kernel starts.
func sizeGangs(d *Directive, on *offload.Device, hasStorage bool) {
	d.Gangs, d.Threads = max(d.Gangs, 0), max(d.Threads, 0)
	if d.Flags&ManyGangs == 0 {
		d.Gangs = 1
	}
	if on != nil && on.Info.Gangs > 0 {
		d.Gangs, d.Threads = min(cmp.Or(d.Gangs, on.Info.Gangs), on.Info.Gangs), min(cmp.Or(d.Threads, on.Info.GangThreads), on.Info.GangThreads)
	} else if on == nil || !on.Info.IsGPU() {
		// Each gang and each thread is a thread of the host, so more than its cores gain nothing.
		cores := int32(runtime.NumCPU())
		d.Gangs = min(cmp.Or(d.Gangs, cores), cores)
		d.Threads = min(cmp.Or(d.Threads, cores), cores/d.Gangs)
	} else if hasStorage {
		d.Gangs, d.Threads = cmp.Or(d.Gangs, int32(on.Info.Units)), min(cmp.Or(d.Threads, int32(2*on.Info.WarpSize)), int32(on.Info.MaxThreads))
	}
}

// storage is the copies of one private section, on a device or on the host.
type storage struct {
	device addr.Device
	host   []byte
}

func isPrivate(item Item) bool { return item.Action == Private || item.Action == FirstPrivate }

func (t *Thread) providePrivates(r *Region, d *Directive) error {
	items := d.items()
	for i := range items {
		item := &items[i]
		if !isPrivate(*item) {
			continue
		}
		section := *addr.At[Range](item.Ranges)
		size, copies := uintptr(max(section.Length, 0))*section.ElementSize, uintptr(d.Gangs)
		if item.Flags&PerThread != 0 {
			copies *= uintptr(d.Threads)
		}
		if size == 0 {
			continue
		}
		var s storage
		var err error
		if r.device == nil {
			s.host = make([]byte, copies*size)
			item.Storage = uintptr(addr.Of(&s.host[0]))
		} else if s.device, err = t.offload.AllocPrivate("a private clause", r.device, copies*size); s.device == 0 {
			return cmp.Or(err, fmt.Errorf("%s: %d private copies of %s do not fit in the device's memory; lower num_gangs or vector_length",
				debuginfo.Locate(d.Site), copies, debuginfo.VariableOf(item.Name).Expression))
		} else {
			item.Storage = uintptr(s.device)
		}
		if r.storage = append(r.storage, s); item.Action == FirstPrivate {
			first := item.Address + addr.Host(uintptr(section.Lower)*section.ElementSize)
			if err := t.provideValues(r.device, item.Storage, first, size, copies); err != nil {
				return err
			}
		}
	}
	return nil
}

// provideValues fills storage with copies of the bytes that the host has now. All but the first are made
// within the device, whose copies double at each step.
func (t *Thread) provideValues(d *offload.Device, storage uintptr, value addr.Host, size, copies uintptr) error {
	if err := t.offload.SendValue(d, offload.Span{To: storage, From: uintptr(value), Size: size}); err != nil {
		return err
	}
	var spans []offload.Span
	for made := uintptr(1); made < copies; made *= 2 {
		spans = append(spans, offload.Span{To: storage + made*size, From: storage, Size: min(made, copies-made) * size})
	}
	if len(spans) == 0 {
		return nil
	}
	return t.offload.Copy(d, d, spans)
}

func (t *Thread) releasePrivates(r *Region) (err error) {
	for _, s := range r.storage {
		if s.device != 0 && err == nil {
			err = t.offload.Free(r.device, s.device)
		}
	}
	clear(r.storage)
	return err
}
