package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/mapping"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/tools/debuginfo"
)

// block is live device memory: a mapping, or what a routine allocated.
type block struct {
	address    addr.Device
	size       uintptr
	mapping    *mapping.Mapping
	allocation *offload.Allocation
}

func blocksOf(s *offload.Scene) (blocks []block) {
	seen := map[addr.Device]bool{0: true} // a mapping in transit has no address
	add := func(b block) {
		if !seen[b.address] {
			seen[b.address], blocks = true, append(blocks, b)
		}
	}
	for i, a := range s.Allocations {
		add(block{address: a.Address, size: a.Size, allocation: &s.Allocations[i]})
	}
	lists := [][]mapping.Surveyed{s.Mappings}
	for _, k := range s.Kernels {
		lists = append(lists, k.Mappings)
	}
	for _, list := range lists {
		for i := range list {
			add(block{address: list[i].Device, size: list[i].Size(), mapping: &list[i].Mapping})
		}
	}
	return blocks
}

func (b block) holds(address addr.Device) bool { return uintptr(address-b.address) < b.size }

func holder(blocks []block, address addr.Device) (block, bool) {
	if at := slices.IndexFunc(blocks, func(b block) bool { return b.holds(address) }); at >= 0 {
		return blocks[at], true
	}
	return block{}, false
}

// source returns such as "grid, mapped at solver.c:9".
func (b block) source() string {
	if m := b.mapping; m != nil {
		return nameOf(m.Name, m.Begin) + ", " + provenance(m)
	}
	return fmt.Sprintf("memory from %s at %v", b.allocation.RoutineName(), debuginfo.Call(b.allocation.Caller))
}

func (b block) String() string { return fmt.Sprintf("the %s of %s", Bytes(b.size), b.source()) }

// hostMapping returns the mapping that a host pointer refers to, or nil.
func hostMapping(ordered []mapping.Surveyed, pointer addr.Host) *mapping.Surveyed {
	at, _ := slices.BinarySearchFunc(ordered, pointer+1, func(m mapping.Surveyed, a addr.Host) int { return cmp.Compare(m.End, a) })
	if at < len(ordered) && pointer != 0 && min(ordered[at].Begin, ordered[at].Origin) <= pointer {
		return &ordered[at]
	}
	return nil
}

const largestShown = 8

func outOfMemory(c Construct, d *offload.Device, err error) Report {
	r := Report{Kind: "out-of-memory", What: c.Directive() + " failed: " + err.Error()}
	if d == nil {
		return r
	}
	r.Fix = "unmap or free what is no longer needed, or work on the data in parts"
	if e, is := errors.AsType[*offload.OutOfMemoryError](err); is {
		r.What = fmt.Sprintf("%s needs %s for %s, and %s has no room",
			c.Directive(), Bytes(e.Wanted.Size()), nameOf(e.Wanted.Name, e.Wanted.Begin), onDevice(d))
		if e.Wanted.Size() > d.Info.Memory {
			r.Fix = "that is more than the whole device has: check the section's length, or work on the data in parts"
		}
	}
	total, lines := largest(blocksOf(d.Scene()))
	r.add("%s (%s) has %s, and this process holds %s in mappings and allocations", onDevice(d), d.Info.Name, Bytes(d.Info.Memory), Bytes(total))
	r.addSome(lines, largestShown, "  ")
	return r
}

// largest adds up blocks by variable and line, and lists the sums from the largest down.
func largest(blocks []block) (total uintptr, lines []string) {
	type origin struct {
		name  request.Name
		site  request.Site
		call  string
		begin addr.Host
	}
	type sum struct {
		first block
		bytes uintptr
		count int
	}
	sums, calls := map[origin]sum{}, map[addr.Host]string{}
	for _, b := range blocks {
		var key origin
		if b.mapping == nil {
			if _, known := calls[b.allocation.Caller]; !known {
				calls[b.allocation.Caller] = debuginfo.Call(b.allocation.Caller).String() // an unrolled loop has many calls on one line
			}
			key.call = calls[b.allocation.Caller]
		} else if key.name, key.site = b.mapping.Name, b.mapping.Site; key.name == 0 {
			key.begin = b.mapping.Begin // nothing says that two unnamed mappings belong together
		}
		sums[key], total = sum{b, sums[key].bytes + b.size, sums[key].count + 1}, total+b.size
	}
	ordered := slices.SortedFunc(maps.Values(sums), func(x, y sum) int {
		return cmp.Or(cmp.Compare(y.bytes, x.bytes), cmp.Compare(x.first.address, y.first.address))
	})
	lines = make([]string, len(ordered))
	for i, s := range ordered[:min(len(ordered), largestShown+1)] {
		if lines[i] = Bytes(s.bytes) + ": " + s.first.source(); s.count > 1 {
			lines[i] += fmt.Sprintf(" (%d times)", s.count)
		}
	}
	return total, lines
}

func badFree(c Construct, d *offload.Device, address addr.Device) Report {
	r := Report{Kind: "bad-free", What: fmt.Sprintf("%v frees %v, which is not a live allocation of %s", c, address, onDevice(d))}
	for _, owner := range d.Runtime().Devices() {
		b, found := holder(blocksOf(owner.Scene()), address)
		switch {
		case !found:
			continue
		case b.mapping != nil:
			r.add("it is in the device's copy of %s", b.source())
			r.Fix = "end a mapping with exit data; free only what was allocated"
		case owner != d:
			r.add("it is on %s, in %v", onDevice(owner), b)
			r.Fix = "free it on the device that it came from"
		default:
			r.add("it is %s into %v", Bytes(address-b.address), b)
			r.Fix = "free the address that the allocation returned"
		}
		return r
	}
	if !d.Holds(address) && !d.Info.ReachesHost && readHostMemory().holds(addr.Host(address)) {
		r.add("it is a host address")
		r.Fix = "free host memory with free or delete"
		return r
	}
	r.add("it has been freed already, or was never allocated on a device")
	r.Fix = "free each allocation once"
	return r
}
