package hsa

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"ferry/internal/device"
	"ferry/internal/device/hsa/codeobject"
)

const (
	// defaultStackBytes is added to the stack of a kernel whose depth the compiler could not bound.
	defaultStackBytes = 16 << 10
	// maxPrivateBytes is a lane's share of the 8191 KiB that the hardware can give a wave of 64.
	maxPrivateBytes = 8191 << 10 / 64
)

type kernel struct {
	*codeobject.Kernel
	gpu           *gpu
	descriptor    uintptr
	privateBytes  uint64
	explicitBytes uint64
	hidden        []hiddenValue // one for each of Hidden
}

// A hiddenValue computes an argument that the compiler added.
type hiddenValue func(p dispatchPacket, k *kernel, r *ring) uint64

// hiddenValues has the arguments that are not zero or a service. Every grid is a whole number of
// teams and starts at the origin, so remainders and offsets are zero.
var hiddenValues = map[string]hiddenValue{
	"hidden_block_count_x":    teamsAlong(0),
	"hidden_block_count_y":    teamsAlong(1),
	"hidden_block_count_z":    teamsAlong(2),
	"hidden_group_size_x":     threadsAlong(0),
	"hidden_group_size_y":     threadsAlong(1),
	"hidden_group_size_z":     threadsAlong(2),
	"hidden_grid_dims":        func(p dispatchPacket, _ *kernel, _ *ring) uint64 { return uint64(p.dimensions) },
	"hidden_dynamic_lds_size": func(p dispatchPacket, k *kernel, _ *ring) uint64 { return uint64(p.groupBytes) - k.GroupBytes },
	"hidden_queue_ptr":        func(_ dispatchPacket, _ *kernel, r *ring) uint64 { return uint64(r.handle) },
}

func teamsAlong(axis int) hiddenValue {
	return func(p dispatchPacket, _ *kernel, _ *ring) uint64 {
		return uint64(p.gridSize[axis] / uint32(p.groupSize[axis]))
	}
}

func threadsAlong(axis int) hiddenValue {
	return func(p dispatchPacket, _ *kernel, _ *ring) uint64 { return uint64(p.groupSize[axis]) }
}

func constant(value uint64) hiddenValue {
	return func(dispatchPacket, *kernel, *ring) uint64 { return value }
}

// hiddenValue returns nil for a kind that Ferry does not know.
func (g *gpu) hiddenValue(kind string) hiddenValue {
	if kind == "hidden_none" || strings.HasPrefix(kind, "hidden_remainder_") || strings.HasPrefix(kind, "hidden_global_offset_") {
		return constant(0)
	}
	if i := slices.IndexFunc(missingServices, func(s service) bool { return s.hiddenArgument == kind }); i >= 0 {
		return constant(g.services.window(i))
	}
	return hiddenValues[kind]
}

func (g *gpu) newKernel(metadata *codeobject.Kernel, descriptor uintptr) (*kernel, error) {
	k := &kernel{Kernel: metadata, gpu: g, descriptor: descriptor, privateBytes: metadata.PrivateBytes}
	if k.DynamicStack {
		k.privateBytes += uint64(cmp.Or(g.config.StackBytes, defaultStackBytes))
	}
	for _, argument := range k.Explicit {
		k.explicitBytes = max(k.explicitBytes, argument.Offset+argument.Size)
	}
	for _, argument := range k.Hidden {
		value := g.hiddenValue(argument.Kind)
		if value == nil {
			return nil, fmt.Errorf("the kernel %s takes the argument %s, which Ferry does not know", k.Name, argument.Kind)
		}
		k.hidden = append(k.hidden, value)
	}
	return k, nil
}

func (k *kernel) MaxThreads() int { return min(int(k.Kernel.MaxThreads), k.gpu.info.MaxThreads) }

// Resident estimates from registers and LDS. It only sizes grids.
func (k *kernel) Resident(threads int) int {
	g := k.gpu
	registers := uint64(512) // for each lane of a SIMD
	if processor := g.targets[0].Processor; processor >= "gfx900" && processor < "gfx90a" {
		registers = 256
	}
	waves := min(g.wavesPerUnit, g.simds*int(registers/max((k.VectorRegisters+7)&^7, 8)))
	teams := waves / max((threads+g.info.WarpSize-1)/g.info.WarpSize, 1)
	if k.GroupBytes > 0 {
		teams = min(teams, int(g.groupBytes/k.GroupBytes))
	}
	return g.info.Units * max(teams, 1)
}

// packet checks a launch against the hardware's limits, which it would otherwise learn of by losing
// the ring, and returns its packet less the arguments and the signal.
func (k *kernel) packet(launch *device.Launch) (dispatchPacket, error) {
	groupBytes := k.GroupBytes + uint64(launch.SharedBytes)
	p := dispatchPacket{
		header: packetDispatch, dimensions: 1, descriptor: k.descriptor,
		privateBytes: uint32(k.privateBytes), groupBytes: uint32(groupBytes),
	}
	teamSize := uint64(1)
	for axis := range p.gridSize {
		teams, threads := uint64(max(launch.Teams[axis], 1)), uint64(max(launch.Threads[axis], 1))
		if teamSize *= threads; teamSize > uint64(k.MaxThreads()) {
			return p, fmt.Errorf("a team of %v threads is more than the %d that this kernel allows", launch.Threads, k.MaxThreads())
		}
		if teams*threads > math.MaxUint32 {
			return p, fmt.Errorf("%d teams of %d threads are more than the 2^32-1 threads that an AMD GPU allows", teams, threads)
		}
		p.groupSize[axis], p.gridSize[axis] = uint16(threads), uint32(teams*threads)
		if teams*threads > 1 {
			p.dimensions = uint16(axis + 1)
		}
	}
	switch {
	case groupBytes > k.gpu.groupBytes:
		return p, fmt.Errorf("a team needs %d bytes of shared memory (LDS), and this GPU has %d", groupBytes, k.gpu.groupBytes)
	case k.privateBytes > maxPrivateBytes:
		return p, fmt.Errorf("a thread needs %d bytes of stack, and this GPU allows %d; lower LIBOMPTARGET_STACK_SIZE or use smaller local arrays",
			k.privateBytes, maxPrivateBytes)
	case uint64(len(launch.Args)) != (k.explicitBytes+7)/8:
		return p, fmt.Errorf("the launch has %d bytes of arguments, and the kernel takes %d", 8*len(launch.Args), k.explicitBytes)
	}
	return p, nil
}

func (k *kernel) writeArguments(block []byte, launch *device.Launch, p *dispatchPacket, r *ring) {
	put := func(argument codeobject.Argument, value uint64) {
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], value)
		copy(block[argument.Offset:][:argument.Size], word[:])
	}
	clear(block)
	for i, word := range launch.Args { // they are laid out as the kernel wants them
		offset := 8 * uint64(i)
		put(codeobject.Argument{Offset: offset, Size: min(8, k.explicitBytes-offset)}, word)
	}
	for i, argument := range k.Hidden {
		put(argument, k.hidden[i](*p, k, r))
	}
}

func (k *kernel) Registers() int { return int(k.VectorRegisters) }

func (k *kernel) ParameterBytes() uintptr { return uintptr(k.explicitBytes) }
