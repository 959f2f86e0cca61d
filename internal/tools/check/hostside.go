package check

import (
	"bytes"
	"math/bits"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/tools/check/hostwatch"
)

// hostCopy is the host's side of a pending action's copy.
type hostCopy struct {
	begin, end addr.Host
	device     *checked
	block      *block
	address    addr.Device
	isFetch    bool
}

func (c *hostCopy) translate(address addr.Host) addr.Device {
	return c.address + addr.Device(address-c.begin)
}

func releaseCopies(a *action) {
	for _, c := range a.copies {
		hostwatch.InUse.Clear(c.begin, c.end)
		hostwatch.Incoming.Clear(c.begin, c.end)
	}
	a.copies = nil
}

// leaveInUse keeps the host from a copy's memory until the program has waited for it.
func (d *checked) leaveInUse(a *action, p piece, isFetch bool) {
	if a.isPending {
		a.copies = append(a.copies, hostCopy{p.host, p.hostEnd(), d, p.block, p.address, isFetch})
		hostwatch.InUse.Fill(p.host, p.hostEnd())
		hostwatch.EndWithFunction(p.host)
	}
}

// pendingCopy returns the latest copy of an address among the pending actions that wanted accepts.
func (o *order) pendingCopy(address addr.Host, mustFetch bool, wanted func(*action) bool) (*action, *hostCopy) {
	for _, a := range slices.Backward(o.oldest) {
		for i := range a.copies {
			if c := &a.copies[i]; c.begin <= address && address < c.end && (c.isFetch || !mustFetch) && wanted(a) {
				return a, c
			}
		}
	}
	return nil, nil
}

func (s *step) mayOverlap(a *action) bool {
	_, found := slices.BinarySearch(s.unordered, a.number)
	return found
}

func firstOf(granule addr.Host, marked uint8) addr.Host {
	return granule + addr.Host(bits.TrailingZeros8(marked))
}

// collectHost turns the host's accesses to marked bytes into findings.
func (c *Checker) collectHost() {
	for _, s := range hostwatch.Sightings() {
		if marked := s.Met(hostwatch.Incoming) | s.Met(hostwatch.InUse); marked != 0 {
			if a, copied := c.order.pendingCopy(firstOf(s.Granule, marked), !s.Writes, func(*action) bool { return true }); a != nil {
				copied.device.tellEarlyAccess(&s, a, copied, firstOf(s.Granule, marked))
			}
		} else {
			c.judgeStaleRead(&s)
		}
	}
}

func (c *Checker) judgeStaleRead(s *hostwatch.Sighting) {
	marked := s.Met(hostwatch.Stale)
	address := firstOf(s.Granule, marked)
	switch r := c.resultAt(address); {
	case r == nil:
		hostwatch.Stale.Unset(s.Granule, marked)
	case !r.isCurrent(s.Granule, marked, func(at addr.Host) byte { return s.Contents[at-s.Granule] }):
		r.unmarkRewritten()
	case r.isAlive && (r.isPutBack(s.Granule, marked) || r.device.isAttachedByHand(r.mirror, s.Granule)):
		r.device.hasResults(r.mirror)
	default:
		r.device.tellHostRead(s, r, address)
	}
}

func (r *result) isPutBack(granule addr.Host, marked uint8) bool {
	return r.isCurrent(granule, marked, func(at addr.Host) byte { return r.device.bytes(r.mirror.Translate(at), 1)[0] })
}

func (r *result) unmarkRewritten() {
	var now written
	for granule, marked := range hostwatch.Stale.Marked(r.mirror.Begin, r.mirror.End) {
		if !r.isCurrent(granule, marked, now.hostByte) {
			hostwatch.Stale.Unset(granule, marked)
		}
	}
}

// origin is why a block holds outdated bytes: they lacked a result, or another action's copy had yet to bring them.
type origin struct {
	result *result
	action *action // the kernel, or that copy
}

// sendHost follows the host's side of a copy to the device, whose shadow is sound. Bytes that are out of date are no
// mistake until a kernel reads them.
func (d *checked) sendHost(s *step, p piece) {
	a, host, end := d.checker.actionOf(s), p.host, p.hostEnd()
	d.checkHostBlock(s, p)
	if p.mirror != nil {
		defer d.leaveInUse(a, p, false)
	}
	if first := hostwatch.Incoming.First(host, end); first != 0 {
		if other, copied := d.checker.order.pendingCopy(first, true, s.mayOverlap); other != nil && copied.block != p.block {
			p.block.outdated = &origin{action: other}
			for granule, marked := range hostwatch.Incoming.Marked(first, min(end, copied.end)) {
				d.outdate(p.address+addr.Device(granule-host), marked)
			}
		}
	}
	first := hostwatch.Stale.First(host, end)
	if first == 0 {
		return
	}
	r := d.checker.resultAt(first)
	switch {
	case r == nil || r.mirror == p.mirror:
		hostwatch.Stale.Clear(host, end)
		return
	case p.mirror != nil:
		p.mirror.isInherited = true
	}
	if by := r.changerOf(first); by.Kernel != s.Kernel {
		var now written
		p.block.outdated = &origin{r, by}
		for granule, marked := range hostwatch.Stale.Marked(first, min(end, r.mirror.End)) {
			if r.isCurrent(granule, marked, now.hostByte) {
				d.outdate(p.address+addr.Device(granule-host), marked)
			}
		}
	}
}

func (d *checked) outdate(granule addr.Device, marked uint8) {
	for ; marked != 0; marked &= marked - 1 {
		d.shadow(granule+addr.Device(bits.TrailingZeros8(marked)), 1)[0] = outdated
	}
}

// fetchHost follows the host's side of a copy from the device, which has yet to be made.
func (d *checked) fetchHost(s *step, p piece) {
	a, host, end := d.checker.actionOf(s), p.host, p.hostEnd()
	d.checkHostBlock(s, p)
	if hostwatch.Stale.Clear(host, end); !a.isPending && hostwatch.Incoming.First(host, end) == 0 {
		return
	}
	var now written
	data, hasClashed := d.bytes(p.address, p.size), false
	for granule := host &^ 7; granule < end; granule += 8 {
		var changed uint8
		for rest := hostwatch.Within(granule, host, end); rest != 0; rest &= rest - 1 {
			if address := firstOf(granule, rest); now.hostByte(address) != data[address-host] {
				changed |= rest & -rest
			}
		}
		if both := changed & hostwatch.Incoming.At(granule); both != 0 && !hasClashed {
			hasClashed = true
			if other, copied := d.checker.order.pendingCopy(firstOf(granule, both), true, s.mayOverlap); other != nil && copied.block != p.block {
				d.tellUnordered(access{by: s.construct, writes: true, address: p.address + addr.Device(firstOf(granule, both)-host)}, p.block, other, access{writes: true})
			}
		}
		if a.isPending {
			hostwatch.Incoming.Set(granule, changed)
		}
	}
	d.leaveInUse(a, p, true)
}

// checkHostBlock reports a copy that runs past the end of a block of malloc's.
func (d *checked) checkHostBlock(s *step, p piece) {
	if blockEnd := hostwatch.BlockEnd.First(p.host+1, p.hostEnd()); blockEnd != 0 {
		d.tellPastHostBlock(s, p.block, uintptr(p.hostEnd()-blockEnd))
	}
}

// noteSend has the worker compare the bytes that a copy is about to change. The rest can harm no other action.
func (d *checked) noteSend(s *step, p piece) {
	if a := d.checker.actionOf(s); a.lane == nil && len(s.unordered) == 0 && !a.isInPhase() {
		return
	}
	data, first, end := d.bytes(p.address, p.size), -1, 0
	for at := 0; at < len(data); at += len(d.watch.buffer) {
		part := d.watch.buffer[:min(len(data)-at, len(d.watch.buffer))]
		if part = part[:(p.host + addr.Host(at)).Peek(part)]; bytes.Equal(part, data[at:][:len(part)]) {
			continue
		}
		for i := 0; first < 0; i++ {
			if part[i] != data[at+i] {
				first = at + i
			}
		}
		for end = at + len(part); part[end-at-1] == data[end-1]; {
			end--
		}
	}
	if first >= 0 {
		d.noteCopy(s, p.address+addr.Device(first), uintptr(end-first), true)
	}
}
