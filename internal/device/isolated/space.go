package isolated

// #include "protocol.h"
import "C"

import (
	"errors"
	"fmt"
	"math/bits"
	"sync"

	"golang.org/x/sys/unix"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/host/descriptor"
)

const (
	span = C.DEVICE_SPAN
	// Devices take their addresses from between these, below where Linux puts programs and libraries.
	highestBase = 0x4c00_0000_0000
	lowestBase  = 0x1400_0000_0000
	pageBytes   = 4096
)

// addressSpace is a device's memory as the program has it.
type addressSpace struct {
	file                     *descriptor.Kept
	base                     addr.Device
	view                     addr.Host
	channels, shared, global zone
}

func newAddressSpace() (*addressSpace, error) {
	file, err := unix.MemfdCreate("ferry-device", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("creating the isolated device's memory: %w", err)
	}
	s := &addressSpace{}
	if err = s.lay(file); err != nil {
		return nil, errors.Join(fmt.Errorf("reserving the isolated device's addresses, which needs `ulimit -v` and `ulimit -f` unlimited: %w", err), unix.Close(file))
	}
	s.file = descriptor.Keep(file, unix.O_RDWR, s.inWorker(C.WORKER_FILE))
	s.channels.init(s.base+C.ZONE_CHANNELS, s.base+C.ZONE_SHARED)
	s.shared.init(s.base+C.ZONE_SHARED, s.base+C.ZONE_GLOBAL)
	s.global.init(s.base+C.ZONE_GLOBAL, s.base+C.ZONE_WORKER)
	return s, nil
}

func (s *addressSpace) control() *C.worker_control { return addr.At[C.worker_control](s.view) }

// inWorker gives the path of one of the worker's descriptors, once it has started.
func (s *addressSpace) inWorker(number int) func() string {
	return func() string { return fmt.Sprintf("/proc/%s/fd/%d", C.GoString(&s.control().process[0]), number) }
}

func (s *addressSpace) lay(file int) (err error) {
	var limit unix.Rlimit
	if err = unix.Getrlimit(unix.RLIMIT_FSIZE, &limit); err == nil && limit.Cur < 2*span {
		return unix.EFBIG // without the signal that would come with it
	}
	if err = unix.Ftruncate(file, 2*span); err != nil {
		return err
	}
	if s.base, err = reserve(); err != nil {
		return err
	}
	if s.view, err = mapFile(file, 0, 0, 2*span, 0); err != nil {
		return err
	}
	_, err = mapFile(file, addr.Host(s.base+C.ZONE_SHARED), C.ZONE_SHARED, C.ZONE_GLOBAL-C.ZONE_SHARED, unix.MAP_FIXED)
	return err
}

// reserve makes a range of addresses fault in the program for good.
func reserve() (base addr.Device, err error) {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE | unix.MAP_FIXED_NOREPLACE
	for base = highestBase; base >= lowestBase; base -= 2 * span {
		if _, err = unix.MmapPtr(-1, 0, addr.Host(base).Pointer(), span, unix.PROT_NONE, flags); !errors.Is(err, unix.EEXIST) {
			return base, err
		}
	}
	return 0, fmt.Errorf("there is room for at most %d isolated devices", (highestBase-lowestBase)/(2*span)+1)
}

func mapFile(file int, at addr.Host, offset int64, size uintptr, flags int) (addr.Host, error) {
	got, err := unix.MmapPtr(file, offset, at.Pointer(), size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_NORESERVE|flags)
	if err != nil {
		return 0, err
	}
	whole := addr.Host(got).Bytes(size)
	return addr.Host(got), errors.Join(unix.Madvise(whole, unix.MADV_DONTDUMP), unix.Madvise(whole, unix.MADV_DONTFORK))
}

func (s *addressSpace) zoneOf(space device.Space) *zone {
	if space == device.Global {
		return &s.global
	}
	return &s.shared
}

// Holds reports whether a range is among the addresses that the device gives out.
func (s *addressSpace) Holds(address addr.Device, size uintptr) bool {
	return address >= s.base+C.ZONE_SHARED && size <= span && uintptr(address-s.base) <= span-size
}

// View returns where the program reaches an address that the device holds.
func (s *addressSpace) View(address addr.Device) addr.Host {
	return s.view + addr.Host(address-s.base)
}

// Discard zeroes a range, and gives its whole pages back to the system.
func (s *addressSpace) Discard(address addr.Device, size uintptr) error {
	file, err := s.file.Number()
	if err != nil {
		return err
	}
	return unix.Fallocate(file, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, int64(address-s.base), int64(size))
}

// zone hands out ranges whose sizes are powers of two. Addresses are plentiful, and only touched
// pages take memory.
type zone struct {
	lock      sync.Mutex
	next, end addr.Device
	free      [bits.UintSize][]addr.Device
	classes   map[addr.Device]int
}

func (z *zone) init(begin, end addr.Device) {
	z.next, z.end, z.classes = begin, end, map[addr.Device]int{}
}

func (z *zone) take(size uintptr) (block addr.Device, err error) {
	class := bits.Len(uint(max(size, pageBytes) - 1))
	z.lock.Lock()
	defer z.lock.Unlock()
	switch free := z.free[class]; {
	case len(free) > 0:
		block, z.free[class] = free[len(free)-1], free[:len(free)-1]
	case 1<<class <= z.end-z.next:
		block, z.next = z.next, z.next+1<<class
	default:
		return 0, device.ErrOutOfMemory
	}
	z.classes[block] = class
	return block, nil
}

func (z *zone) give(block addr.Device, discard func(addr.Device, uintptr) error) error {
	z.lock.Lock()
	defer z.lock.Unlock()
	class, live := z.classes[block]
	if !live {
		return fmt.Errorf("%v is not a block of the isolated device", block)
	}
	delete(z.classes, block)
	z.free[class] = append(z.free[class], block)
	return discard(block, 1<<class)
}
