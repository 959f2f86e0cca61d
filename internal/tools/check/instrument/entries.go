package instrument

import (
	"bytes"
	"fmt"
	"strings"

	"ferry/internal/device/image/x86"
)

const (
	opShortJump    = 0xeb
	shortJumpBytes = 2
	shortReach     = 127
)

// leadToCopy writes a jump at each entry of the original's bytes. Where the next entry is too near, a short jump leads
// to a long one in code that nothing runs any more.
func (t *translation) leadToCopy(original []byte) error {
	first := t.steps[0].address
	isFree := make([]bool, len(original))
	for i := range t.steps {
		end := t.steps[i].end()
		if i+1 < len(t.steps) && t.steps[i].Flow() != x86.Next && isPadding(original[end-first:t.steps[i+1].address-first]) {
			end = t.steps[i+1].address
		}
		for address := t.steps[i].address; address < end; address++ {
			isFree[address-first] = true
		}
	}
	for _, entry := range t.entries {
		isFree[entry-first] = false
	}
	freeAt := func(at int) (count int) {
		for at >= 0 && at+count < len(isFree) && count < jumpBytes && isFree[at+count] {
			count++
		}
		return count
	}
	jump := func(at int, entry uint64) {
		a := assembler{base: first + uint64(at)}
		a.relative(t.copyOf(entry), opJump)
		clear(isFree[at:][:copy(original[at:], a.code)])
	}
	var cramped []uint64
	for _, entry := range t.entries {
		at := int(entry - first)
		switch room := 1 + freeAt(at+1); {
		case room >= jumpBytes:
			jump(at, entry)
		case t.mayStay(entry, entry+uint64(room)):
			clear(isFree[at:][:room])
		case room < shortJumpBytes:
			return errNoRoom(entry - first)
		default:
			isFree[at+1], cramped = false, append(cramped, entry)
		}
	}
	for _, entry := range cramped {
		from := int(entry-first) + shortJumpBytes
		to := from - shortReach
		for ; freeAt(to) < jumpBytes; to++ {
			if to == from+shortReach {
				return errNoRoom(entry - first)
			}
		}
		jump(to, entry)
		original[from-2], original[from-1] = opShortJump, byte(to-from)
	}
	return nil
}

// isPadding reports whether the bytes between two functions only align the second.
func isPadding(gap []byte) bool {
	for len(gap) > 0 {
		in, err := x86.Decode(gap)
		opcode := string(bytes.TrimLeft(gap[:in.Length], "\x66\x2e")) // without prefixes
		if err != nil || opcode != "\x90" && opcode != "\xcc" && !strings.HasPrefix(opcode, "\x0f\x1f") {
			return false
		}
		gap = gap[in.Length:]
	}
	return true
}

func errNoRoom(offset uint64) error {
	return fmt.Errorf("there is no room for a jump, %d bytes into its code", offset)
}

// mayStay reports whether the original's code from an entry on can run as it is: it has nothing to probe, and it
// returns or comes to end without a jump.
func (t *translation) mayStay(entry, end uint64) bool {
	first, _ := t.index(entry)
	for i := first; i < len(t.steps) && t.steps[i].address < end; i++ {
		switch s := &t.steps[i]; {
		case s.end() > end:
			return false
		case s.Flow() == x86.Return:
			// A function that touches no memory has no marks to end. Any other return has room to lead to its probe.
			return t.steps[first].startsFunction || s.Length == 1 && s.address == entry
		case s.Flow() != x86.Next || s.Access().Use != x86.Unused:
			return false
		}
	}
	return true
}
