package check

import (
	"bytes"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/memory"
)

// piece is the part of a copy that lies in a block.
type piece struct {
	block   *block
	address addr.Device
	host    addr.Host
	size    uintptr
	mirror  *mirror // if the copy is between the two sides of one
}

func (p piece) offset() int { return int(p.address - p.mirror.Device) }

func (p piece) hostEnd() addr.Host { return p.host + addr.Host(p.size) }

// locate reports the part of a copy's range that is in no live block, and returns the part that is
// in the first one's. Its block is nil if there is none.
func (d *checked) locate(s *step, address addr.Device, host addr.Host, size uintptr, writes bool) piece {
	p := piece{block: d.heap.holding(address), address: address, host: host, size: size}
	last := address + addr.Device(size) - 1
	if p.block == nil {
		// The runtime writes an image's own tables, and the device refuses what is not its memory.
		if size > 0 && d.Holds(address, size) && d.shadow(address, 1)[0] == nothing && !d.isWorkers(address) {
			d.tellStray(access{by: s.construct, writes: writes, address: address, lowest: address, highest: last}, nil)
		}
		return p
	}
	if end := p.block.end(); last >= end {
		p.size = uintptr(end - address)
		d.tellStray(access{by: s.construct, writes: writes, address: end, lowest: end, highest: last}, []*block{p.block})
	}
	if m := p.block.mirrorAt(address); m != nil && host != 0 && m.Translate(host) == address && host+addr.Host(p.size) <= m.End {
		p.mirror = m
	}
	return p
}

// isWorkers reports whether an address is above the heap, where kernels' own malloc finds memory.
func (d *checked) isWorkers(address addr.Device) bool { return address >= d.heap.base+heapBytes }

// forget stops comparing a range with the host: its data came from elsewhere, or has gone elsewhere.
func (d *checked) forget(p piece) {
	end := p.address + addr.Device(p.size)
	for _, m := range p.block.mirrors[p.block.firstAfter(p.address):] {
		if m.Device >= end {
			break
		}
		begin := max(p.address, m.Device)
		m.setSynced(int(begin-m.Device), int(min(end, m.Translate(m.End))-begin), false)
	}
}

func (d *checked) sending(s *step, segments []memory.Segment) {
	s.pieces = s.pieces[:0]
	for _, segment := range segments { // all are checked first, since they may overlap
		if p := d.locate(s, segment.Device, segment.Host, segment.Size, true); p.block != nil {
			s.pieces = append(s.pieces, p)
			d.checkOverwritesDevice(s, p)
			if p.mirror != nil || s.Kind == event.Routine {
				d.noteSend(s, p)
			}
			if p.mirror == nil && segment.Size == addr.PointerSize {
				d.noteAttachment(p.block, segment.Host)
			}
		}
	}
	for _, p := range s.pieces {
		fill(d.shadow(p.address, p.size), sound)
		if d.sendHost(s, p); p.mirror == nil {
			d.forget(p)
		} else {
			p.mirror.mappedTo = p.mirror.mappedTo || s.fresh[p.mirror]
			d.readHost(p)
		}
	}
}

// readHost leaves a bad host range to the copy itself, whose fault gets a report of its own.
func (d *checked) readHost(p piece) {
	for at, end := p.offset(), p.offset()+int(p.size); at < end; at += len(d.watch.buffer) {
		part := d.watch.buffer[:min(end-at, len(d.watch.buffer))]
		if part = part[:(p.mirror.Begin + addr.Host(at)).Peek(part)]; len(part) == 0 {
			return
		}
		d.watch.synchronize(p.mirror, at, part)
	}
}

// checkOverwritesDevice looks for a word that a kernel changed and that the host is about to send
// again as it was.
func (d *checked) checkOverwritesDevice(s *step, p piece) {
	m := p.mirror
	if m == nil || m.base == nil || m.consumed || bytes.Equal(d.bytes(p.address, p.size), m.base[p.offset():][:p.size]) {
		return
	}
	for part := range d.compare(m, p.offset(), int(p.size)) {
		for word := 0; word < len(part.host) && !bytes.Equal(part.device, part.base); word += addr.PointerSize {
			onDevice, onHost := -1, false
			for i := word; i < min(word+addr.PointerSize, len(part.host)); i++ {
				if onHost = onHost || part.hostChanged(i) || !part.isSynced(part.at+i); onDevice < 0 && part.deviceChanged(i) {
					onDevice = i
				}
			}
			if onDevice >= 0 && !onHost {
				d.tellOverwroteDevice(s, p.block, m, part.address(onDevice))
				return
			}
		}
	}
}

func (d *checked) fetching(s *step, segments []memory.Segment) {
	s.pieces = s.pieces[:0]
	for _, segment := range segments {
		p := d.locate(s, segment.Device, segment.Host, segment.Size, false)
		if p.block == nil {
			continue
		}
		d.checkFilled(s, p)
		d.noteCopy(s, p.address, p.size, false)
		d.fetchHost(s, p)
		if p.mirror == nil {
			d.forget(p)
			continue
		}
		d.checkOverwritesHost(s, p)
		s.pieces = append(s.pieces, p)
	}
}

func (d *checked) checkOverwritesHost(s *step, p piece) {
	late := p.mirror.isLate(d.watch.launches)
	for part := range d.compare(p.mirror, p.offset(), int(p.size)) {
		if bytes.Equal(part.host, part.base) && bytes.IndexByte(part.shadow, stale) < 0 {
			continue
		}
		for i := range part.host {
			if part.hostIsNewer(i, late) {
				d.tellOverwroteHost(s, p.block, part.address(i))
				return
			}
		}
	}
}

// delivered follows the copies back. Any sooner, a comparison would take the host's old bytes for new.
func (d *checked) delivered(s *step) {
	for _, p := range s.pieces {
		d.watch.synchronize(p.mirror, p.offset(), d.bytes(p.address, p.size))
		replace(d.shadow(p.address, p.size), stale, sound)
		m := p.mirror
		if m.everFetched = true; p.offset() <= m.low && p.offset()+int(p.size) >= m.high {
			m.changedBy, m.consumed = nil, false
		}
	}
}

// rewriting follows fills and copies within the device. A copy takes unfilled bytes along.
func (d *checked) rewriting(s *step, moves []event.Move) {
	for _, move := range moves {
		var from piece
		if move.From != 0 {
			from = d.locate(s, move.From, 0, move.Size, false)
		}
		to := d.locate(s, move.To, 0, move.Size, true)
		if to.block == nil {
			continue
		}
		if d.noteCopy(s, to.address, to.size, true); from.block != nil {
			d.noteCopy(s, from.address, from.size, false)
		}
		shadow, copied := d.shadow(to.address, to.size), 0
		if from.block != nil && !to.block.hostReaches {
			copied = copy(shadow, d.shadow(from.address, from.size))
			replace(shadow, stale, sound)
			replace(shadow, outdated, sound)
			d.forget(from)
		}
		fill(shadow[copied:], sound)
	}
}
