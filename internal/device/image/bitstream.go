package image

// bitstream reads LLVM's container of blocks and records ("LLVM Bitcode File Format"). After a fault it
// gives zeros, which end every block.
type bitstream struct {
	data    []byte
	at      uint64 // in bits
	damaged bool
}

// What an entry of a block can be. Higher numbers are records in the block's own abbreviations.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	plainRecord
	firstAbbreviation
)

// How an abbreviation writes an operand.
const (
	literal = iota
	fixedWidth
	variableWidth
	array
	sixBitCharacter
	blob
)

type operand struct{ encoding, value uint64 }

type record struct {
	code     uint64
	operands []uint64
	blob     []byte
}

func (s *bitstream) left() uint64 { return 8*uint64(len(s.data)) - s.at }

// require notes a fault unless the condition holds, and reports whether the stream is still sound.
func (s *bitstream) require(condition bool) bool {
	s.damaged = s.damaged || !condition
	return !s.damaged
}

func (s *bitstream) fixed(width uint64) (value uint64) {
	if !s.require(width <= min(64, s.left())) {
		return 0
	}
	for bit := range width {
		value |= uint64(s.data[s.at/8]>>(s.at%8)&1) << bit
		s.at++
	}
	return value
}

func (s *bitstream) variable(width uint64) (value uint64) {
	for shift := uint64(0); s.require(width > 1 && shift < 64); shift += width - 1 {
		piece, more := s.fixed(width-1), s.fixed(1)
		if value |= piece << shift; more == 0 {
			break
		}
	}
	return value
}

// count reads how many things follow, each of which takes a bit or more.
func (s *bitstream) count(width uint64) uint64 {
	if count := s.variable(width); s.require(count <= s.left()) {
		return count
	}
	return 0
}

func (s *bitstream) align() { s.fixed(-s.at % 32) }

func (s *bitstream) bytes(count uint64) []byte {
	if !s.require(count <= s.left()/8) {
		return nil
	}
	s.at += 8 * count
	return s.data[s.at/8-count : s.at/8]
}

// block is the contents of one. Those that Ferry reads define all their abbreviations themselves.
type block struct {
	id, width uint64
	bitstream
}

// enter passes over a block, and returns it.
func (s *bitstream) enter() *block {
	b := &block{id: s.variable(8), width: s.variable(4)}
	s.align()
	b.data = s.bytes(4 * s.fixed(32))
	return b
}

// walk gives each record and each inner block to a function, and reports whether the block is sound.
func (b *block) walk(onRecord func(record), onBlock func(*block)) bool {
	var abbreviations [][]operand
	for !b.damaged {
		switch entry := b.fixed(b.width); entry {
		case endBlock:
			return !b.damaged
		case enterBlock:
			onBlock(b.enter())
		case defineAbbreviation:
			abbreviations = append(abbreviations, b.abbreviation())
		case plainRecord:
			onRecord(record{code: b.variable(6), operands: b.list(operand{variableWidth, 6})})
		default:
			if b.require(entry-firstAbbreviation < uint64(len(abbreviations))) {
				onRecord(b.abbreviated(abbreviations[entry-firstAbbreviation]))
			}
		}
	}
	return false
}

func (s *bitstream) abbreviation() (operands []operand) {
	const mostOperands = 64 // literals take no room in a record, so many would make reading slow
	count := s.variable(5)
	for s.require(count <= mostOperands) && uint64(len(operands)) < count {
		if s.fixed(1) == 1 {
			operands = append(operands, operand{literal, s.variable(8)})
			continue
		}
		o := operand{encoding: s.fixed(3)}
		if o.encoding == fixedWidth || o.encoding == variableWidth {
			o.value = s.variable(5)
		}
		operands = append(operands, o)
	}
	return operands
}

func (s *bitstream) abbreviated(form []operand) (r record) {
	for i := 0; i < len(form); i++ {
		switch form[i].encoding {
		case array:
			if i++; s.require(i < len(form) && form[i].encoding != literal && form[i] != operand{fixedWidth, 0}) {
				r.operands = append(r.operands, s.list(form[i])...)
			}
		case blob:
			count := s.count(6)
			s.align()
			r.blob = s.bytes(count)
			s.align()
		default:
			r.operands = append(r.operands, s.scalar(form[i]))
		}
	}
	if s.require(len(r.operands) > 0) {
		r.code, r.operands = r.operands[0], r.operands[1:]
	}
	return r
}

func (s *bitstream) list(element operand) (values []uint64) {
	for count := s.count(6); count > 0 && !s.damaged; count-- {
		values = append(values, s.scalar(element))
	}
	return values
}

func (s *bitstream) scalar(o operand) uint64 {
	switch o.encoding {
	case fixedWidth:
		return s.fixed(o.value)
	case variableWidth:
		return s.variable(o.value)
	case sixBitCharacter:
		return uint64("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[s.fixed(6)])
	}
	s.require(o.encoding == literal)
	return o.value
}

func (r record) text() string {
	text := make([]byte, len(r.operands))
	for i, character := range r.operands {
		text[i] = byte(character)
	}
	return string(text)
}
