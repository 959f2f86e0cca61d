package replay

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/recording"
)

// stage is a launch's libraries and blocks on a device. Each block is a mapping of a range of the arena.
type stage struct {
	*recording.Launch
	thread *offload.Thread
	device *offload.Device
	site   request.Site
	own    *offload.Library // the kernel's

	arena   []byte
	region  addr.Host // stands for the kernel, and the bytes after it for the libraries
	blocks  []request.Item
	places  []addr.Device
	values  []request.Name // of the arguments
	layouts []*debuginfo.Layout
	globals

	before, after []recording.Pointer
}

func (r *replayer) stage(l *recording.Launch) (*stage, error) {
	s := &stage{Launch: l, thread: r.thread, site: r.texts.site(l.Kernel)}
	if err := s.read(); err != nil {
		return nil, recording.Refuse(l.Folder, err)
	}
	if err := s.layOut(&r.texts); err != nil {
		return nil, err
	}
	if err := s.register(r.conventionOf); err != nil {
		return nil, err
	}
	if err := s.data(event.EnterData, 0, s.blocks); err != nil {
		return nil, err
	}
	for _, item := range s.blocks {
		place, err := s.thread.Find(s.device, item.Begin, item.Size)
		if s.places = append(s.places, place); err != nil {
			return nil, err
		}
	}
	return s, s.fetchGlobals()
}

func (s *stage) read() (err error) {
	var descriptions []debuginfo.Description
	for i, b := range s.Blocks {
		b.Layout.Name = cmp.Or(b.Layout.Name, s.describeUnnamed(i))
		descriptions = append(descriptions, b.Layout)
	}
	if s.layouts, err = debuginfo.Layouts(s.Types, descriptions); err == nil {
		s.before, err = s.PointersOf(&s.Before)
	}
	if err == nil && s.After != nil {
		s.after, err = s.PointersOf(s.After)
	}
	return err
}

func (s *stage) describeUnnamed(block int) string {
	for place, argument := range s.Arguments {
		if argument.Block != nil && *argument.Block == block {
			return fmt.Sprint("argument ", place+1)
		}
	}
	return fmt.Sprint("block ", block+1)
}

// layOut gives each block host memory of its recorded alignment, which its mapping keeps.
func (s *stage) layOut(names *texts) (err error) {
	size := int64(1 + len(s.Libraries))
	offsets := make([]int64, len(s.Blocks))
	for i, b := range s.Blocks {
		offsets[i] = (size+recording.Alignment)&^(recording.Alignment-1) + b.Skew
		size = offsets[i] + b.Size
	}
	if s.arena, err = unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS); err != nil {
		return fmt.Errorf("taking %d bytes of host memory for %s: %w", size, s.Folder, err)
	}
	s.region = addr.Of(&s.arena[0])
	for i, b := range s.Blocks {
		begin := s.region + addr.Host(offsets[i])
		s.blocks = append(s.blocks, request.Item{Base: begin, Begin: begin, Size: uintptr(b.Size), Name: names.name(s.layouts[i].Name(), s.Kernel)})
	}
	for _, argument := range s.Arguments {
		s.values = append(s.values, names.name(cmp.Or(argument.Name, "unknown"), s.Kernel))
	}
	return nil
}

func (s *stage) bytesOf(block int) []byte {
	return s.blocks[block].Begin.Bytes(uintptr(s.Blocks[block].Stored()))
}

func (s *stage) data(construct event.Construct, flags request.MapType, blocks []request.Item) error {
	list := items(slices.Clone(blocks))
	for i := range list {
		list[i].Type = flags
	}
	return s.thread.Data(construct, s.site, s.device.Number, list)
}

// eachBlock reads a state, and gives each block's bytes to use with the pointers in them valid on the device.
func (s *stage) eachBlock(state *recording.State, pointers []recording.Pointer, room func(block int) []byte, use func(block int, contents []byte)) error {
	file, err := os.Open(s.Path(state.Memory))
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReader(file)
	for block := range s.Blocks {
		contents := room(block)
		if _, err := io.ReadFull(reader, contents); err != nil {
			return recording.Refuse(s.Folder, fmt.Errorf("reading %s: %w", state.Memory.Name, err))
		}
		s.renew(block, contents)
		for ; len(pointers) > 0 && int(pointers[0].Holder) == block; pointers = pointers[1:] {
			word := contents[pointers[0].Offset:]
			binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)+uint64(s.places[pointers[0].Target]))
		}
		use(block, contents)
	}
	return nil
}

// scratch gives eachBlock one buffer for all blocks.
func (s *stage) scratch() func(block int) []byte {
	var buffer []byte
	return func(block int) []byte {
		size := len(s.bytesOf(block))
		buffer = slices.Grow(buffer[:0], size)
		return buffer[:size]
	}
}

// restore gives the blocks what they held before the kernel.
func (s *stage) restore() error {
	if err := s.eachBlock(&s.Before, s.before, s.bytesOf, func(int, []byte) {}); err != nil {
		return err
	}
	return s.data(event.Update, request.To, s.stored())
}

// stored returns the blocks that have contents.
func (s *stage) stored() (blocks []request.Item) {
	for i, item := range s.blocks {
		if !s.Blocks[i].Constant {
			blocks = append(blocks, item)
		}
	}
	return blocks
}

func (s *stage) launch(options recording.Options) error {
	c := s.Clauses
	launch := request.Launch{Region: s.region, Teams: c.Teams, Threads: c.Threads, OneTeam: c.OneTeam, SharedBytes: c.SharedBytes, TripCount: c.TripCount}
	launch.Teams[0], launch.Threads[0] = cmp.Or(options.Teams, c.Teams[0]), cmp.Or(options.Threads, c.Threads[0])
	var parameters items
	if s.Packed {
		launch.Arguments = []byte{}
	}
	for place, a := range s.Arguments {
		value, item := uint64(a.Value), request.Item{Base: addr.Host(a.Value), Type: request.KernelParameter | request.Literal, Name: s.values[place]}
		if a.Block != nil {
			block := s.blocks[*a.Block]
			value += uint64(s.places[*a.Block])
			item = request.Item{Base: block.Begin + addr.Host(a.Value), Begin: block.Begin, Type: request.KernelParameter, Name: block.Name}
		}
		if s.Packed {
			launch.Arguments = binary.LittleEndian.AppendUint64(launch.Arguments, value)
		} else {
			parameters = append(parameters, item)
		}
	}
	ran, err := s.thread.Target(s.site, s.device.Number, &launch, parameters)
	if err == nil && !ran {
		err = s.lacksImage()
	}
	return err
}

// compare fetches the blocks, and holds them against the recorded result.
func (s *stage) compare(c *comparison) error {
	if err := s.data(event.Update, request.From, s.stored()); err != nil {
		return err
	}
	c.begin()
	return s.eachBlock(s.After, s.after, s.scratch(), func(block int, recorded []byte) {
		if !s.Blocks[block].Private {
			c.add(s.layouts[block], s.Blocks[block].Origin, recorded, s.bytesOf(block))
		}
	})
}

// strike takes the launch off the device.
func (s *stage) strike() (err error) {
	for block, contents := range s.initial {
		copy(s.bytesOf(block), contents)
		err = cmp.Or(err, s.data(event.Update, request.To, s.blocks[block:][:1]))
	}
	err = cmp.Or(err, s.data(event.ExitData, request.Delete, s.blocks))
	for i := range s.Libraries {
		err = cmp.Or(err, s.thread.Unregister(s.keyOf(i), false))
	}
	return cmp.Or(err, unix.Munmap(s.arena))
}
