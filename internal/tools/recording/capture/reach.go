package capture

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/mapping"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/recording"
)

// chunkBytes is how much of a block is on the host at once.
const chunkBytes = 8 << 20

// reach adds a block to the recording, with room for both its states.
func (s *snapshot) reach(b *block) error {
	if b.number != unreached {
		return nil
	}
	if len(s.reached) == recording.MostBlocks {
		return fmt.Errorf("it can reach more than %d separate blocks of memory", recording.MostBlocks)
	}
	if b.number, s.reached = len(s.reached), append(s.reached, b); b.isConstant {
		return nil
	}
	s.stored += int64(b.end - b.begin)
	return s.claim(2*int64(b.end-b.begin), s.stored)
}

// addArguments reaches what the kernel's arguments point to, and what its clauses name.
func (s *snapshot) addArguments(op *event.Operation, launch *device.Launch) error {
	var items []int
	for i := range op.Plan.Items {
		if op.Plan.Items[i].Type.Has(request.KernelParameter) {
			items = append(items, i)
		}
	}
	words := op.Parameters
	if launch.Packed {
		words, items = launch.Args, nil
	}
	for place, word := range words {
		var item request.Item
		b := s.memory.target(addr.Device(word))
		if place < len(items) {
			item, b = op.Plan.Items[items[place]], cmp.Or(s.memory.items[items[place]], b)
		}
		// A pointer names the memory in the kernel's own terms, which an allocator's mapping does not.
		if b != nil && item.Name != 0 && (item.Size == 0 || item.Type.Has(request.Literal)) {
			l := debuginfo.LayoutOf(&mapping.Mapping{Name: item.Name, Site: op.Plan.Site}, op.Caller)
			if item.Type.Has(request.Literal) && l.IsNumber() && !recording.LooksLikeAddress(word) {
				b = nil
			} else if !l.IsNumber() {
				b.call(l, addr.Device(word))
			}
		}
		argument := recording.Argument{Name: debuginfo.VariableOf(item.Name).Expression, Value: int64(word)}
		if b != nil {
			if err := s.reach(b); err != nil {
				return err
			}
			argument.Value, argument.Block = int64(addr.Device(word)-b.begin), &b.number
		} else if pinner, is := s.device.BackEnd.(device.Pinner); is && recording.LooksLikeAddress(word) && pinner.Knows(addr.Host(word)) {
			name := cmp.Or(argument.Name, fmt.Sprint("argument ", place+1))
			s.launch.Doubts = append(s.launch.Doubts, name+" points to memory from the GPU's driver or a library, which is not recorded")
		}
		s.launch.Arguments = append(s.launch.Arguments, argument)
	}
	return nil
}

// saveState writes the reached blocks. If it grows, it adds those that they point to.
func (s *snapshot) saveState(name string, grows bool) (state recording.State, err error) {
	contents, err := recording.Create(s.folder, name+".memory")
	if err != nil {
		return state, err
	}
	pointers, err := recording.Create(s.folder, name+".pointers")
	if err == nil {
		w := stateWriter{snapshot: s, contents: contents, pointers: pointers, grows: grows}
		for next := 0; next < len(s.reached) && err == nil; next++ {
			err = w.writeBlock(s.reached[next])
		}
		var closeErr error
		state.Pointers, closeErr = pointers.Close()
		err = cmp.Or(err, closeErr)
	}
	var closeErr error
	state.Memory, closeErr = contents.Close()
	return state, cmp.Or(err, closeErr)
}

type stateWriter struct {
	*snapshot
	contents, pointers *recording.Writer
	grows              bool
	buffer             []byte
	pointerBytes       int64
}

func (w *stateWriter) writeBlock(b *block) error {
	if w.grows {
		b.callByMapping(w.memory.caller)
	}
	if b.isConstant {
		return nil
	}
	attached := b.attached()
	places := slices.Sorted(maps.Keys(attached))
	for from := b.begin; from < b.end; {
		to := min(b.end, (from+chunkBytes)&^(addr.PointerSize-1))
		within, _ := slices.BinarySearch(places, to)
		if within > 0 { // a packed struct's pointer may lie across the end
			to = min(b.end, max(to, places[within-1]+addr.PointerSize))
		}
		w.buffer = slices.Grow(w.buffer[:0], int(to-from))[:to-from]
		if err := w.device.Read(w.queue, w.buffer, from); err != nil {
			return err
		}
		if err := w.findPointers(b, from, attached, places[:within]); err != nil {
			return err
		}
		if _, err := w.contents.Write(w.buffer); err != nil {
			return err
		}
		from, places = to, places[within:]
	}
	return nil
}

// findPointers looks at the attached pointers in the buffer, which are at places, and at each other aligned word.
func (w *stateWriter) findPointers(b *block, from addr.Device, attached map[addr.Device]addr.Host, places []addr.Device) error {
	for at, end := from, from+addr.Device(len(w.buffer)); ; at += addr.PointerSize {
		at = (at + addr.PointerSize - 1) &^ (addr.PointerSize - 1)
		isAttached := len(places) > 0 && places[0] < at+addr.PointerSize
		if isAttached {
			at, places = places[0], places[1:]
		}
		if at+addr.PointerSize > end {
			return nil
		}
		word := w.buffer[at-from:][:addr.PointerSize]
		value := addr.Device(binary.LittleEndian.Uint64(word))
		target := w.memory.target(value)
		switch {
		case isAttached:
			target = w.memory.attachedTarget(attached[at], value)
		case target == nil:
			w.noteStray(b, at, value)
		case !mayPoint(b.scalarAt(at), value):
			target = nil
		}
		if target != nil && (target.number != unreached || w.grows) {
			if err := w.point(b, at, word, target); err != nil {
				return err
			}
		}
	}
}

// noteStray names the first pointer that leads out of the recording. Most are the host's, which no kernel follows.
func (w *stateWriter) noteStray(b *block, at, value addr.Device) {
	if recording.LooksLikeAddress(value) && w.launch.Stray == "" && b.scalarAt(at).Encoding == debuginfo.Address {
		w.launch.Stray = cmp.Or(b.layout.PathAt(int64(at-b.origin)), b.layout.Name())
	}
}

// mayPoint is false for numbers that only look like an address. Bytes and long integers can hold a real one.
func mayPoint(s debuginfo.Scalar, value addr.Device) bool {
	switch s.Encoding {
	case debuginfo.Address:
		return true
	case debuginfo.Float, debuginfo.Padding:
		return false
	case debuginfo.Signed, debuginfo.Unsigned:
		return s.Size == 1 || s.Size == addr.PointerSize && recording.LooksLikeAddress(value)
	}
	return true
}

// point turns a word into an offset in its target, and lists it.
func (w *stateWriter) point(holder *block, at addr.Device, word []byte, target *block) error {
	value := addr.Device(binary.LittleEndian.Uint64(word))
	if target.number == unreached && holder.layout != nil {
		target.call(holder.layout.Pointee(int64(at-holder.origin)), value)
	}
	w.pointerBytes += recording.PointerBytes
	if err := cmp.Or(w.reach(target), w.claim(recording.PointerBytes, w.pointerBytes)); err != nil {
		return err
	}
	binary.LittleEndian.PutUint64(word, uint64(value-target.begin))
	pointer := recording.Pointer{Holder: uint32(holder.number), Target: uint32(target.number), Offset: int64(at - holder.begin)}
	_, err := w.pointers.Write(pointer.Append(w.pointers.AvailableBuffer()))
	return err
}
