package replay

import (
	"bytes"
	"encoding/binary"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/request"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/recording"
)

// globals is what a replay keeps of the variables that its images have just initialized.
type globals struct {
	initial map[int][]byte // by block; their destructors expect it back
	// A variable may point to a function, a literal or what its constructor has allocated. None of those is a block,
	// so the recorded address gives way to the one that the variable has here.
	renewed map[uint64]uint64
}

func (s *stage) fetchGlobals() error {
	s.initial = map[int][]byte{}
	for _, library := range s.Libraries {
		for _, global := range library.Globals {
			if s.Blocks[global.Block].Constant {
				continue
			}
			if err := s.data(event.Update, request.From, s.blocks[global.Block:][:1]); err != nil {
				return err
			}
			s.initial[global.Block] = bytes.Clone(s.bytesOf(global.Block))
		}
	}
	if len(s.initial) == 0 {
		return nil
	}
	renewed := map[uint64]uint64{}
	err := s.eachBlock(&s.Before, nil, s.scratch(), func(block int, recorded []byte) {
		for at := 0; at+addr.PointerSize <= len(s.initial[block]); at += addr.PointerSize {
			old, fresh := binary.LittleEndian.Uint64(recorded[at:]), binary.LittleEndian.Uint64(s.initial[block][at:])
			if !recording.LooksLikeAddress(old) || !recording.LooksLikeAddress(fresh) {
				continue
			}
			if encoding := s.layouts[block].ScalarAt(int64(at) - s.Blocks[block].Origin).Encoding; encoding == debuginfo.Address {
				renewed[old] = fresh
			}
		}
	})
	s.renewed = renewed
	return err
}

func (g *globals) renew(block int, contents []byte) {
	for at := 0; len(g.renewed) > 0 && at+addr.PointerSize <= len(g.initial[block]); at += addr.PointerSize {
		if fresh, is := g.renewed[binary.LittleEndian.Uint64(contents[at:])]; is {
			binary.LittleEndian.PutUint64(contents[at:], fresh)
		}
	}
}
