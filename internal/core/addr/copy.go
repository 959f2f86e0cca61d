package addr

import "bytes"

// comparedAtOnce bounds the bytes that are both compared and copied.
const comparedAtOnce = 16 << 10

// Unchanged returns how many bytes a copy can skip at its start, because they are already there.
//
// Programs map constant data both ways, often without a clause, and it may lie in read-only memory.
// A copy that skips so writes nothing unless a kernel has changed something.
func Unchanged(to, from Host, size uintptr) (skipped uintptr) {
	for skipped < size {
		step := min(size-skipped, comparedAtOnce)
		if !bytes.Equal((to + Host(skipped)).Bytes(step), (from + Host(skipped)).Bytes(step)) {
			break
		}
		skipped += step
	}
	return skipped
}
