package testdevice

import (
	"cmp"
	"encoding/binary"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/device"
)

const (
	firstAddress = 0x5a5a << 48 // no host can follow it
	alignment    = 256
	soil         = 0xa5
)

// block is an allocation, or memory of the program's that it has pinned.
type block struct {
	begin   addr.Device
	size    uintptr
	space   device.Space
	lent    bool // the program's own
	bytes   []byte
	touched []bool // by page: a block is soiled only where it is used, which keeps large pools cheap
	pending int    // queued copies that name it
}

const page = 4096

func (b *block) view(address addr.Device, size uintptr) []byte {
	offset := uintptr(address - b.begin)
	if b.touched != nil {
		if b.bytes == nil {
			b.bytes = make([]byte, b.size)
		}
		for p := offset / page; p*page < offset+size; p++ {
			if !b.touched[p] {
				b.touched[p] = true
				copy(b.bytes[p*page:], soiledPage)
			}
		}
	}
	return b.bytes[offset:][:size]
}

var soiledPage = slices.Repeat([]byte{soil}, page)

func (d *Device) used(space device.Space) (bytes uintptr) {
	for _, b := range d.blocks {
		if b.space == space && !b.lent {
			bytes += b.size
		}
	}
	return bytes
}

func (d *Device) position(address addr.Device) int {
	at, _ := slices.BinarySearchFunc(d.blocks, address, func(b *block, a addr.Device) int {
		return cmp.Compare(b.begin+addr.Device(b.size)-1, a)
	})
	return at
}

// holding returns the block that holds the whole range, or nil.
func (d *Device) holding(address addr.Device, size uintptr) *block {
	if at := d.position(address); at < len(d.blocks) {
		if b := d.blocks[at]; b.begin <= address && size <= b.size-uintptr(address-b.begin) {
			return b
		}
	}
	return nil
}

func (d *Device) add(b *block) addr.Device {
	d.blocks = slices.Insert(d.blocks, d.position(b.begin), b)
	return b.begin
}

func (d *Device) addGlobal(size uintptr) *block {
	b := &block{begin: d.next, size: size, space: device.Global, touched: make([]bool, size/page+1)}
	d.next += addr.Device(size+2*alignment-1) &^ (alignment - 1)
	d.add(b)
	return b
}

func (d *Device) remove(space device.Space, address addr.Device) {
	switch b := d.holding(address, 1); {
	case b == nil || b.begin != address || b.space != space:
		d.misuse("%v was freed, and is no live block of that space", address)
	case b.pending > 0:
		d.misuse("%v was freed while queued work names it", address)
	default:
		d.blocks = slices.Delete(d.blocks, d.position(address), d.position(address)+1)
	}
}

// Alloc returns a block that is not cleared.
func (d *Device) Alloc(space device.Space, size uintptr) (addr.Device, error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if err := d.call("Alloc"); err != nil {
		return 0, err
	}
	if space != device.Global {
		bytes := make([]byte, size+alignment)
		bytes = bytes[-uintptr(addr.Of(&bytes[0]))%alignment:][:size]
		return d.add(&block{begin: addr.Device(addr.Of(&bytes[0])), size: size, space: space, bytes: bytes}), nil
	}
	if size > d.options.Memory-d.used(device.Global) {
		return 0, device.ErrOutOfMemory
	}
	return d.addGlobal(size).begin, nil
}

// Free ends a block, even when the call is the one that fails.
func (d *Device) Free(space device.Space, address addr.Device) error {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.remove(space, address)
	return d.call("Free")
}

// Pin lets queues copy the range directly.
func (d *Device) Pin(begin addr.Host, size uintptr) (addr.Device, error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	return d.add(&block{begin: addr.Device(begin), size: size, space: device.Pinned, lent: true, bytes: begin.Bytes(size)}), nil
}

// Unpin undoes Pin.
func (d *Device) Unpin(begin addr.Host) error { return d.Free(device.Pinned, addr.Device(begin)) }

// IsPinned reports whether one pinned block holds the range.
func (d *Device) IsPinned(begin addr.Host, size uintptr) bool {
	d.lock.Lock()
	defer d.lock.Unlock()
	return d.holding(addr.Device(begin), size) != nil
}

// Knows reports whether a block of any space holds the address.
func (d *Device) Knows(address addr.Host) bool { return d.IsPinned(address, 1) }

// Memory is the device's memory, as a kernel sees it.
type Memory struct {
	device *Device
}

// Inspect gives a test the device's memory as it is now, with queued work still undone.
func (d *Device) Inspect(look func(Memory)) {
	d.lock.Lock()
	defer d.lock.Unlock()
	look(Memory{d})
}

// Bytes returns a range of one live block. Any other range is a misuse.
func (m Memory) Bytes(address addr.Device, size uintptr) []byte {
	if b := m.device.holding(address, size); b != nil {
		return b.view(address, size)
	}
	m.device.misuse("the %d bytes at %v are not in one live block", size, address)
	return make([]byte, size)
}

// Load reads a word.
func (m Memory) Load(address addr.Device) uint64 {
	return binary.LittleEndian.Uint64(m.Bytes(address, addr.PointerSize))
}

// Store writes a word.
func (m Memory) Store(address addr.Device, value uint64) {
	binary.LittleEndian.PutUint64(m.Bytes(address, addr.PointerSize), value)
}
