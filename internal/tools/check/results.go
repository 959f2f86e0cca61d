package check

// #include "kernel.h"
import "C"

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/tools/check/hostwatch"
)

// A result is bytes that a kernel has changed, and that the host does not have. The host's copies are marked stale.

const chunkBytes = C.CHUNK_BYTES

// written is the worker's list of what kernels wrote.
type written struct {
	list     addr.Host
	chunks   []C.written_chunk // taken from the list, and not yet marked
	window   []byte            // the host's memory from windowAt on
	windowAt addr.Host
}

// takeWritten empties the worker's list. The marks wait until the operation's own copies back are made.
func (d *checked) takeWritten() {
	list := addr.At[C.written_list](d.written.list)
	published := atomic.LoadUint64((*uint64)(&list.published))
	if count := published - uint64(list.consumed); count > 0 {
		first := d.written.list + C.sizeof_written_list + addr.Host(list.consumed-list.first)*C.sizeof_written_chunk
		d.written.chunks = append(d.written.chunks, addr.Array[C.written_chunk](first, int(count))...)
		atomic.StoreUint64((*uint64)(&list.consumed), published)
	}
}

func (d *checked) markResults() {
	for i := range d.written.chunks {
		chunk := &d.written.chunks[i]
		begin, by := addr.Device(chunk.address), d.checker.order.numbered(uint32(chunk.operation))
		if by == nil || d.heap.nearest(begin) == nil {
			continue
		}
		flags := (*[chunkBytes / 8]byte)(unsafe.Pointer(&chunk.bits))
		for at := 0; at < chunkBytes; at++ {
			if rest := flags[at/8] >> (at % 8); rest == 0 {
				at |= 7
			} else if b := d.heap.holding(begin + addr.Device(at)); rest&1 != 0 && b != nil {
				if m := b.mirrorAt(begin + addr.Device(at)); m != nil {
					end := int(min(m.Translate(m.End)-begin, chunkBytes))
					d.markChunk(m, by, int(begin-m.Device), int(max(m.Device, begin)-begin), end, flags)
					m.isUsed = m.isUsed || bool(chunk.was_read)
					at = end - 1
				} else if len(b.mirrors) == 0 {
					at = int(min(b.end()-begin, chunkBytes)) - 1
				}
			}
		}
	}
	d.written.chunks, d.written.window = d.written.chunks[:0], d.written.window[:0]
}

// markChunk marks the bytes that were written from one place in a chunk to another. The chunk starts at an offset of the mirror.
func (d *checked) markChunk(m *mirror, by *action, offset, from, to int, flags *[chunkBytes / 8]byte) {
	isFirst := m.changers == nil
	if d.watch.adopt(m); isFirst {
		m.changers = make([]*action, m.Size()/chunkBytes+2)
	}
	isNew := m.changers[m.chunkOf(offset+from)] == nil
	m.changedBy, m.changers[m.chunkOf(offset+from)] = by, by
	if isFirst {
		hostwatch.EndWithFunction(m.Begin)
	}
	origin, data, shadow := m.Begin+addr.Host(offset), d.bytes(m.Device, m.Size()), d.shadow(m.Device, m.Size())
	synced := m.countSynced(offset+from, to-from)
	if to-from == chunkBytes && origin%hostwatch.Granule == 0 && (synced == 0 || synced == chunkBytes) {
		now, before := (*[chunkBytes]byte)(data[offset:]), (*[chunkBytes]byte)(m.base[offset:])
		if synced == 0 && (isNew || hostwatch.Stale.First(origin, origin+chunkBytes) == 0) {
			d.written.readHost(origin, before[:])
		}
		var changed [chunkBytes / 8]uint8
		for i := range changed {
			changed[i] = flags[i] & nonzeroBytes(binary.LittleEndian.Uint64(now[8*i:])^binary.LittleEndian.Uint64(before[8*i:]))
		}
		hostwatch.Stale.SetEach(origin, changed[:])
		return
	}
	var changed uint8
	for i := from; i < to; i++ {
		address := origin + addr.Host(i)
		if bit := uint8(1) << (address % 8); flags[i/8]>>(i%8)&1 != 0 && (m.isInherited || hostwatch.Stale.At(address)&bit == 0) {
			if !m.isSynced(offset + i) {
				m.base[offset+i] = d.written.hostByte(address)
			}
			if data[offset+i] != m.base[offset+i] && shadow[offset+i] == sound {
				changed |= bit
			}
		}
		if address%8 == 7 || i == to-1 {
			hostwatch.Stale.Set(address, changed)
			changed = 0
		}
	}
}

// chunkOf returns the place in changers of an offset.
func (m *mirror) chunkOf(offset int) int { return (offset + int(m.Device%chunkBytes)) / chunkBytes }

func nonzeroBytes(word uint64) uint8 {
	const low7, gather = 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	return uint8(((word&low7 + low7 | word) &^ low7) * gather >> 56)
}

// hostFrom returns the host's bytes from an address to the end of its page, or zeros where it has no memory.
func (w *written) hostFrom(address addr.Host) []byte {
	if uintptr(address-w.windowAt) >= uintptr(len(w.window)) {
		const pageBytes = 4096
		w.windowAt, w.window = address&^(pageBytes-1), slices.Grow(w.window[:0], pageBytes)[:pageBytes]
		clear(w.window[w.windowAt.Peek(w.window):])
	}
	return w.window[address-w.windowAt:]
}

func (w *written) hostByte(address addr.Host) byte { return w.hostFrom(address)[0] }

func (w *written) readHost(address addr.Host, into []byte) {
	for done := 0; done < len(into); {
		done += copy(into[done:], w.hostFrom(address+addr.Host(done)))
	}
}

// noteConsumed follows a kernel that was given a mirror and did not write it.
func (d *checked) noteConsumed(s *step) {
	for _, m := range d.namedMirrors(s) {
		m.consumed = m.changedBy != nil && m.changedBy != s.action
	}
}

// result is a mirror that may hold results, or held them when it ended.
type result struct {
	device  *checked
	block   *block
	mirror  *mirror
	host    []byte // as it was when they were marked
	isAlive bool
}

func (r *result) holds(address addr.Host) bool {
	return r.mirror.Begin <= address && address < r.mirror.End
}

func (r *result) changerOf(address addr.Host) *action {
	return r.mirror.changers[r.mirror.chunkOf(int(address-r.mirror.Begin))]
}

// isCurrent reports whether marked bytes are still as the host had them. Code that has no probes may have written them.
func (r *result) isCurrent(granule addr.Host, marked uint8, contents func(addr.Host) byte) bool {
	for rest := marked & hostwatch.Within(granule, r.mirror.Begin, r.mirror.End); rest != 0; rest &= rest - 1 {
		if address := granule + addr.Host(bits.TrailingZeros8(rest)); contents(address) != r.host[address-r.mirror.Begin] {
			return false
		}
	}
	return true
}

// The checker remembers this many of the mappings that have ended with results, or as many bytes and one more.
const mostDropped, mostDroppedBytes = 1024, 1 << 30

// dropped is those mappings, oldest first.
type dropped struct {
	results []*result
	bytes   int
}

func (all *dropped) add(r *result) {
	all.results = slices.DeleteFunc(all.results, func(old *result) bool {
		isCovered := r.mirror.Begin <= old.mirror.Begin && old.mirror.End <= r.mirror.End
		if isCovered {
			all.bytes -= len(old.host)
		}
		return isCovered
	})
	for len(all.results) > 0 && (len(all.results) >= mostDropped || all.bytes > mostDroppedBytes) {
		old := all.results[0]
		hostwatch.Stale.Clear(old.mirror.Begin, old.mirror.End)
		all.results, all.bytes = all.results[1:], all.bytes-len(old.host)
	}
	all.results, all.bytes = append(all.results, r), all.bytes+len(r.host)
}

// hasResults takes the marks from bytes that kernels have put back as they were, and reports whether any are left.
func (d *checked) hasResults(m *mirror) (has bool) {
	if m.changers == nil {
		return false
	}
	data := d.bytes(m.Device, m.Size())
	for granule, marked := range hostwatch.Stale.Marked(m.Begin, m.End) {
		if d.isAttachedByHand(m, granule) {
			hostwatch.Stale.Unset(granule, marked)
			continue
		}
		for rest := marked; rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros8(rest)
			if at := granule + addr.Host(i) - m.Begin; data[at] == m.base[at] && m.changers[m.chunkOf(int(at))] != nil {
				hostwatch.Stale.Unset(granule, 1<<i)
			} else {
				has = true
			}
		}
	}
	return has
}

// isAttachedByHand reports whether a kernel has replaced a pointer of the host's by the device's for the same data, or by
// one to an allocation. Each side then has the value that it needs.
func (d *checked) isAttachedByHand(m *mirror, granule addr.Host) bool {
	if granule < m.Begin || granule+8 > m.End {
		return false
	}
	stored := addr.Device(binary.LittleEndian.Uint64(d.bytes(m.Translate(granule), 8)))
	b := d.heap.nearest(stored)
	if b == nil {
		return false
	}
	own := binary.LittleEndian.Uint64(m.base[granule-m.Begin:])
	if b.routine != "" {
		return own != 0 && d.heap.nearest(addr.Device(own)) == nil
	}
	return b.source.Translate(addr.Host(own)) == stored
}

// resultAt returns the mapping whose result a marked byte of the host lacks, or nil.
func (c *Checker) resultAt(address addr.Host) *result {
	var newest *result
	consider := func(r *result) {
		if r.holds(address) && r.changerOf(address) != nil && (newest == nil || r.changerOf(address).number > newest.changerOf(address).number) {
			newest = r
		}
	}
	for _, r := range c.dropped.results {
		consider(r)
	}
	for _, found := range c.devices.Range {
		d := found.(*checked)
		for _, m := range d.watch.mirrors {
			if m.changers != nil && m.Begin <= address && address < m.End {
				consider(&result{d, d.heap.holding(m.Device), m, m.base, true})
			}
		}
	}
	return newest
}
