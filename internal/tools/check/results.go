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
		var flags [1 + chunkBytes/8 + 1]byte // a bit for each byte, and a spare granule on each side
		copy(flags[1:], (*[chunkBytes / 8]byte)(unsafe.Pointer(&chunk.bits))[:])
		for at := 0; at < chunkBytes; at++ {
			if rest := flags[1+at/8] >> (at % 8); rest == 0 {
				at |= 7
			} else if b := d.heap.holding(begin + addr.Device(at)); rest&1 != 0 && b != nil {
				if m := b.mirrorAt(begin + addr.Device(at)); m != nil {
					end := int(min(m.Translate(m.End)-begin, chunkBytes))
					d.markChunk(m, by, int(begin-m.Device), at, end, flags[:])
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
func (d *checked) markChunk(m *mirror, by *action, offset, from, to int, flags []byte) {
	isFirst := m.changers == nil
	if d.watch.adopt(m); isFirst {
		m.changers = make([]*action, m.Size()/chunkBytes+2)
	}
	m.changedBy, m.changers[m.chunkOf(offset+from)] = by, by
	origin := m.Begin + addr.Host(offset)
	begin, end := origin+addr.Host(from), origin+addr.Host(to)
	data, shadow := d.bytes(m.Device, m.Size()), d.shadow(m.Device, m.Size())
	for granule := begin &^ 7; granule < end; granule += 8 {
		bit := int(granule-origin) + 8
		wrote := uint8(binary.LittleEndian.Uint16(flags[bit/8:])>>(bit%8)) & hostwatch.Within(granule, begin, end)
		if wrote == 0 || !m.isInherited && hostwatch.Stale.At(granule)&wrote == wrote {
			continue
		}
		at, changed := int(granule-m.Begin), uint8(0)
		if wrote == 0xff && at%8 == 0 && uint8(m.synced[at/64]>>(at%64)) == 0xff {
			changed = nonzeroBytes(binary.LittleEndian.Uint64(data[at:]) ^ binary.LittleEndian.Uint64(m.base[at:]))
			wrote = 0
		}
		for ; wrote != 0; wrote &= wrote - 1 {
			i := bits.TrailingZeros8(wrote)
			if !m.isSynced(at + i) {
				m.base[at+i] = d.written.hostByte(granule + addr.Host(i))
			}
			if data[at+i] != m.base[at+i] && shadow[at+i] == sound {
				changed |= 1 << i
			}
		}
		hostwatch.Stale.Set(granule, changed)
	}
	if isFirst {
		hostwatch.EndWithFunction(m.Begin)
	}
}

// chunkOf returns the place in changers of an offset.
func (m *mirror) chunkOf(offset int) int { return (offset + int(m.Device%chunkBytes)) / chunkBytes }

func nonzeroBytes(word uint64) uint8 {
	const low7, gather = 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	return uint8(((word&low7 + low7 | word) &^ low7) * gather >> 56)
}

// hostByte gives 0 where the host has no memory.
func (w *written) hostByte(address addr.Host) byte {
	if uintptr(address-w.windowAt) >= uintptr(len(w.window)) {
		const pageBytes = 4096
		w.windowAt, w.window = address&^(pageBytes-1), slices.Grow(w.window[:0], pageBytes)[:pageBytes]
		clear(w.window[w.windowAt.Peek(w.window):])
	}
	return w.window[address-w.windowAt]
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
