// Package gcn runs gfx90a kernels. It has the instructions that compilers emit for ordinary
// integer and floating-point code, and stops at any other.
//
// Work-groups run one after another; the waves of a group take turns. Nothing is timed or cached.
package gcn

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// Flat addresses in these two 4 GiB windows reach a group's LDS and a lane's private memory.
const (
	GroupAperture   = 1 << 48
	PrivateAperture = 2 << 48
)

const (
	waveSize  = 64
	allLanes  = uint64(1<<waveSize - 1)
	timeSlice = 4096 // instructions, so that a wave that spins on a lock lets its holder run
	poison    = 0xa5 // what registers and memory hold before a kernel writes them
)

var le = binary.LittleEndian

// Memory is the GPU's view of the process.
type Memory interface {
	// At returns the size bytes at address, or nil if the GPU may not touch them all.
	At(address, size uint64) []byte
}

// A Fault is an access outside every live allocation.
type Fault struct{ Address uint64 }

func (f *Fault) Error() string { return fmt.Sprintf("memory fault at %#x", f.Address) }

// The other ways in which a kernel can end early. Any further error is a gap in the emulator.
var (
	ErrTrap     = errors.New("trap")
	ErrAperture = errors.New("access beyond a kernel's LDS or private memory")
	ErrStopped  = errors.New("stopped")
)

// A Dispatch is one launch over a one-dimensional grid.
type Dispatch struct {
	Descriptor, Arguments, Packet, Queue uint64 // addresses
	GridSize, GroupSize                  uint32 // in work-items
	GroupBytes, PrivateBytes             uint32
	Memory                               Memory
	Stopped                              func() bool
}

// stop unwinds from the instruction that ends a kernel to Run.
type stop struct{ error }

// Run executes the dispatch to its end.
func (d *Dispatch) Run() (err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case stop:
			err = reason.error
		default:
			panic(reason)
		}
	}()
	k := &kernel{Dispatch: d, code: map[uint64]*instruction{}}
	waves := make([]*wave, (d.GroupSize+waveSize-1)/waveSize)
	for i := range waves {
		waves[i] = newWave(k)
	}
	for first := uint64(0); first < uint64(d.GridSize); first += uint64(d.GroupSize) {
		size := min(d.GroupSize, d.GridSize-uint32(first))
		k.runGroup(waves[:(size+waveSize-1)/waveSize], uint32(first)/d.GroupSize, size)
	}
	return nil
}

// A kernel is the state that the waves of a dispatch share.
type kernel struct {
	*Dispatch
	code  map[uint64]*instruction
	lds   []byte
	batch batch // of the one instruction that is running
}

func (k *kernel) global(address, size uint64) []byte {
	data := k.Memory.At(address, size)
	if data == nil {
		panic(stop{&Fault{address}})
	}
	return data
}

func (k *kernel) runGroup(waves []*wave, group, size uint32) {
	k.lds = bytes.Repeat([]byte{poison}, int(k.GroupBytes))
	for i, w := range waves {
		first := uint32(i) * waveSize
		w.start(group, first, min(waveSize, size-first))
	}
	for {
		if k.Stopped() {
			panic(stop{ErrStopped})
		}
		var count [waveStates]int
		for _, w := range waves {
			w.takeTurn()
			count[w.state]++
		}
		if count[ended] == len(waves) {
			return
		}
		if count[running] > 0 {
			continue
		}
		for _, w := range waves {
			if w.state == atBarrier {
				w.state = running
			}
		}
	}
}

// start sets the registers that the kernel descriptor asks for (LLVM's AMDGPU guide, "Initial
// Kernel Execution State").
func (w *wave) start(group, firstItem, lanes uint32) {
	descriptor := w.global(w.Descriptor, 64)
	resources, properties := le.Uint32(descriptor[52:]), le.Uint16(descriptor[56:])
	w.state, w.pc = running, w.Descriptor+le.Uint64(descriptor[16:])
	w.setExec(allLanes >> (waveSize - lanes))
	w.mode, w.indexing = bitsOf(le.Uint32(descriptor[48:]), 12, 8), 0

	// Private memory is the emulator's own, so its descriptor, base and wave offset are all zero.
	user := []struct {
		registers int
		value     uint64
	}{{4, 0}, {2, w.Packet}, {2, w.Queue}, {2, w.Arguments}, {2, 0}, {2, 0}, {1, uint64(w.PrivateBytes)}}
	next := 0
	for bit, field := range user {
		if properties>>bit&1 == 0 {
			continue
		}
		for i := range field.registers {
			w.scalars[next] = uint32(field.value >> (32 * i))
			next++
		}
	}
	next = int(bitsOf(resources, 1, 5))
	for _, field := range []struct{ bit, value uint32 }{{7, group}, {8, 0}, {9, 0}, {10, 0}, {0, 0}} {
		if resources>>field.bit&1 != 0 {
			w.scalars[next] = field.value
			next++
		}
	}
	for lane := range uint32(waveSize) {
		w.vectors[0][lane] = firstItem + lane
	}
}
