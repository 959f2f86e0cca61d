package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/device"
)

// Ranges that are empty, odd, across pages, and larger than a staging piece.
var ranges = []struct{ offset, size int }{{8, 0}, {0, 1}, {3, 5}, {256, 4096}, {1, 9001}, {64, 1<<20 + 77}}

// margin is how much after a range must stay as it was.
const margin = 64

func allocationsAreApart(b *bench) {
	q := b.queue()
	sizes := []int{1, 7, 256, 4097, 100_000}
	var blocks []addr.Device
	for i, size := range sizes {
		block := b.alloc(device.Global, size)
		want(b.Info().Unpooled || block%256 == 0, "%d bytes were allocated at %v", size, block)
		upload(q, block, randomize(b.ordinary(size), byte(i)))
		blocks = append(blocks, block)
	}
	for i, size := range sizes {
		wantSame(fmt.Sprintf("allocation %d", i), b.read(q, blocks[i], size), randomize(make([]byte, size), byte(i)))
	}
}

func fullDeviceGoesOn(b *bench) {
	_, err := b.Alloc(device.Global, 1<<55)
	want(errors.Is(err, device.ErrOutOfMemory), "allocating 32 PiB gave the error %v", err)
	q, block, data := b.queue(), b.alloc(device.Global, 64), randomize(b.ordinary(64), 1)
	upload(q, block, data)
	wantSame("after the refusal", b.read(q, block, 64), data)
}

// changesOnly checks that change leaves its result in a range of a block, and nothing outside it.
func changesOnly(b *bench, what string, change func(q device.Queue, at addr.Device, size int) []byte) {
	q := b.queue()
	for _, r := range ranges {
		total := r.offset + r.size + margin
		block, before := b.alloc(device.Global, total), randomize(b.ordinary(total), 1)
		upload(q, block, before)
		expected := slices.Clone(before)
		copy(expected[r.offset:], change(q, block+addr.Device(r.offset), r.size))
		wantSame(fmt.Sprintf("%s of %d bytes at offset %d", what, r.size, r.offset), b.read(q, block, total), expected)
	}
}

func roundTrips(b *bench, hostMemory func(size int) []byte) {
	changesOnly(b, "a copy", func(q device.Queue, at addr.Device, size int) []byte {
		sent, received := randomize(hostMemory(2+size), 2)[1:][:size], randomize(hostMemory(size+margin), 3)
		expected := slices.Concat(sent, received[size:])
		upload(q, at, sent)
		download(q, received[:size], at)
		b.wait(q)
		wantSame(fmt.Sprintf("a copy back of %d bytes", size), received, expected)
		return sent
	})
}

func ownMemoryPins(b *bench) {
	pinner, pins := b.Device.(device.Pinner)
	if !pins {
		must(skip("the device copies from any memory at full speed"))
	}
	roundTrips(b, func(size int) []byte {
		memory := b.ordinary(size)
		start := hostAddress(memory)
		want(!pinner.IsPinned(start, uintptr(size)), "fresh memory counts as pinned")
		want(!pinner.Knows(start), "the driver claims fresh memory")
		get(pinner.Pin(start, uintptr(size)))
		want(pinner.Knows(start+addr.Host(size-1)), "the driver does not know memory that it has pinned")
		want(pinner.IsPinned(start+1, uintptr(size-1)), "part of a pinned range does not count as pinned")
		b.later(func() error { return pinner.Unpin(start) })
		return memory
	})
}

func copiesWithin(b *bench) {
	changesOnly(b, "a copy within the device", func(q device.Queue, at addr.Device, size int) []byte {
		source, data := b.alloc(device.Global, size+1), randomize(b.ordinary(size+1), 2)
		upload(q, source, data)
		must(q.CopyWithin(at, source, uintptr(size)))
		return data[:size]
	})
}

func fills(b *bench) {
	changesOnly(b, "a fill", func(q device.Queue, at addr.Device, size int) []byte {
		must(q.Fill(at, 0xc3, uintptr(size)))
		return bytes.Repeat([]byte{0xc3}, size)
	})
}
