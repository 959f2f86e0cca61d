package check

// #include "shadow.h"
import "C"

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/tools/debuginfo"
)

// access is a kernel's or a copy's use of bytes that are not sound.
type access struct {
	by                       construct
	code                     debuginfo.Place // in a kernel
	writes                   bool
	address, lowest, highest addr.Device
}

func (d *checked) landed(s *step) {
	d.collect()
	d.running = slices.DeleteFunc(d.running, func(other *step) bool { return other == s })
	d.takeWritten()
	d.watch.earn(perMicrosecond * time.Since(s.start).Microseconds())
}

// collect empties the worker's table of sightings into findings.
func (d *checked) collect() {
	d.collectRaces()
	table := addr.At[C.sighting_table](d.Scratch())
	if len(d.running) == 0 || atomic.SwapUint32((*uint32)(&table.pending), 0) == 0 {
		return
	}
	var seen []C.sighting
	for i := range table.slots {
		if slot := &table.slots[i]; atomic.LoadUint32((*uint32)(&slot.ready)) != 0 {
			seen = append(seen, *slot)
			atomic.StoreUint32((*uint32)(&slot.ready), 0)
			atomic.StoreUint64((*uint64)(&slot.key), 0)
		}
	}
	slices.SortFunc(seen, func(x, y C.sighting) int { return cmp.Compare(x.lowest, y.lowest) })
	for i := range seen {
		d.widen(&seen[i], seen)
		d.judge(&seen[i])
	}
}

// widen joins the stray accesses that the copies of one unrolled statement make on one side of a block.
func (d *checked) widen(s *C.sighting, all []C.sighting) {
	b := d.heap.nearest(addr.Device(s.lowest))
	for _, other := range all {
		if b != nil && other.shadow == s.shadow && other.writes == s.writes && d.heap.nearest(addr.Device(other.lowest)) == b &&
			(addr.Device(other.lowest) < b.address) == (addr.Device(s.lowest) < b.address) &&
			max(other.return_address, s.return_address)-min(other.return_address, s.return_address) < unrolledBytes {
			s.highest = max(s.highest, other.highest)
		}
	}
}

// unrolledBytes is how far apart the probes of one unrolled statement may lie.
const unrolledBytes = 1024

func (d *checked) judge(s *C.sighting) {
	a := access{writes: s.writes != 0, address: addr.Device(s.address), lowest: addr.Device(s.lowest), highest: addr.Device(s.highest)}
	b := d.heap.nearest(a.address)
	if b != nil && d.heap.nearest(a.lowest) == b { // which thread came first must not change the report
		a.address = a.lowest
	}
	if !d.checker.isNew(keyOf(string(rune(s.shadow)), d.running[0].construct, b, uintptr(s.return_address))) {
		return
	}
	var symbol string
	a.code, symbol = d.placeOf(addr.Device(s.return_address))
	kernel := d.culprit(symbol, b)
	switch a.by = kernel.construct; {
	case byte(s.shadow) == nothing:
		d.tellStray(a, kernel.named)
	case b == nil:
	case byte(s.shadow) == unfilled:
		d.tellUnfilledRead(a, b)
	case byte(s.shadow) == outdated:
		d.tellOutdatedRead(a, b)
	case byte(s.shadow) == stale || b.member(a.address).Size >= addr.PointerSize:
		d.tellStaleRead(a, b)
	}
}

// culprit picks among the running kernels: by the function that made the access, and else by the block.
func (d *checked) culprit(symbol string, b *block) *step {
	score := func(s *step) (points int) {
		if rest, is := strings.CutPrefix(symbol, s.Kernel); is && (rest == "" || rest[0] < '0' || rest[0] > '9') {
			points += 2
		}
		if slices.Contains(s.named, b) {
			points++
		}
		return points
	}
	return slices.MaxFunc(d.running, func(x, y *step) int { return cmp.Compare(score(x), score(y)) })
}
