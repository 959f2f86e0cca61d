package diagnose

import (
	"fmt"

	"ferry/internal/core/addr"
	"ferry/internal/core/mapping"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
)

func overlap(c Construct, d *offload.Device, e *mapping.OverlapError) Report {
	wanted, existing := nameOf(e.Wanted.Name, e.Wanted.Begin), nameOf(e.Existing.Name, e.Existing.Begin)
	r := Report{
		Kind: "overlap",
		What: fmt.Sprintf("%s names %s, of which only a part is on %s", c.Directive(), wanted, onDevice(d)),
		Fix:  fmt.Sprintf("a mapping cannot grow: map the whole range the first time, or unmap %s before this", existing),
	}
	r.addRanges(&e.Wanted, &e.Existing)
	return r
}

func (r *Report) addRanges(wanted *request.Item, existing *mapping.Mapping) {
	if wanted.Size > 0 {
		r.add("%s is %s", nameOf(wanted.Name, wanted.Begin), hostRange(wanted.Begin, wanted.End()))
	} else {
		r.add("its host address is %v", wanted.Begin)
	}
	if existing.Size() > 0 {
		r.add("%s, %s, is %s", nameOf(existing.Name, existing.Begin), provenance(existing), hostRange(existing.Begin, existing.End))
	}
}

func notPresent(c Construct, d *offload.Device, e *mapping.NotPresentError) Report {
	wanted := nameOf(e.Wanted.Name, e.Wanted.Begin)
	r := Report{
		Kind: "not-present",
		What: fmt.Sprintf("%s needs %s to be present on %s, and it is not", c.Directive(), wanted, onDevice(d)),
		Fix:  "map it first, with enter data or an enclosing data region",
	}
	r.addRanges(&e.Wanted, &e.Part)
	if e.Part.Size() > 0 {
		r.What = fmt.Sprintf("%s needs %s to be present on %s, and only a part of it is", c.Directive(), wanted, onDevice(d))
		r.Fix = "map the whole range the first time, or ask for less here"
	} else if d != nil {
		for _, other := range d.Runtime().Devices() {
			if m := hostMapping(other.Table.Survey(), e.Wanted.Begin); m != nil && other != d {
				r.add("it is on %s, %s", onDevice(other), provenance(&m.Mapping))
				r.Fix = "use the same device for both"
			}
		}
	}
	return r
}

func badSize(c Construct, e *mapping.SizeError) Report {
	return Report{
		Kind: "bad-size",
		What: fmt.Sprintf("%s gives %s a size of %d bytes", c.Directive(), nameOf(e.Wanted.Name, e.Wanted.Begin), int64(e.Wanted.Size)),
		Fix:  "a section is [start:length]; look for a length that is negative, overflowed or never set",
	}
}

func badDevice(c Construct, e *offload.BadDeviceError) Report {
	r := Report{
		Kind: "bad-device",
		What: fmt.Sprintf("%s names device %d, which does not exist", c.Directive(), e.Number),
		Fix:  "keep the number below omp_get_num_devices(); where none is written, look at OMP_DEFAULT_DEVICE and omp_set_default_device",
	}
	switch e.Devices {
	case 0:
		r.add("the program has no device; `ferry doctor` says why")
	case 1:
		r.add("the only device is 0, and 1 is the host")
	default:
		r.add("the devices are 0 to %d, and %d is the host", e.Devices-1, e.Devices)
	}
	return r
}

const copyFix = "check the addresses, the length, and which device each address belongs to"

// badHostRange explains a copy that crashed on the host's side.
func badHostRange(a *offload.Activity, item *request.Item, address addr.Host) Report {
	c := constructOf(a)
	r := Report{Kind: "bad-address", What: fmt.Sprintf("%s copies memory that the process cannot reach, at %v", c.Directive(), address)}
	r.Fix = copyFix
	if item != nil {
		name := nameOf(item.Name, item.Begin)
		r.What = fmt.Sprintf("%s copies %s, which is not all valid host memory", c.Directive(), name)
		r.add("%s is %s", name, hostRange(item.Begin, item.End()))
		r.Fix = "check the section's length, and that the memory has not been freed"
		switch {
		case item.Begin < nullPages:
			r.add("its pointer is null")
			r.Fix = "allocate it before it is mapped"
		case address.Peek(make([]byte, 1)) == 1:
			r.add("the memory at %v is read-only, and the device's copy differs from it", address)
			r.Fix = "keep kernels from changing constant data, and map it with `to`"
		case !a.Device.Info.ReachesHost && a.Device.Holds(addr.Device(item.Begin)):
			r.add("that is an address on %s", onDevice(a.Device))
			r.Fix = "pass a device address with is_device_ptr, not with map"
		default:
			r.add("the host has no memory at %v", address)
		}
	}
	r.hint(c)
	r.Fix = InDialect(r.Fix, c.Site)
	return r
}
