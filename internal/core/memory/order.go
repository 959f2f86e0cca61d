package memory

// order sorts the segments and trims them so that none overlap.
func (b *Batch) order() {
	if len(b.Segments) < 2 {
		return
	}
	for b.mergeRuns() {
	}
	kept := b.Segments[:1]
	for _, next := range b.Segments[1:] {
		last := &kept[len(kept)-1]
		if next.Device < last.end() {
			last.Size = uintptr(max(last.end(), next.end()) - last.Device)
		} else {
			kept = append(kept, next)
		}
	}
	b.Segments = kept
}

// mergeRuns merges each pair of ascending runs, and reports whether that may have left several.
// A deep copy's segments come as a few long runs, which the library's sort gains nothing from.
func (b *Batch) mergeRuns() bool {
	rest, merged, pairs := b.Segments, b.merged[:0], 0
	for ; len(rest) > 0; pairs++ {
		left := rest[:ascending(rest)]
		if len(left) == len(b.Segments) {
			return false
		}
		right := rest[len(left):]
		right = right[:ascending(right)]
		rest = rest[len(left)+len(right):]
		for len(left) > 0 && len(right) > 0 {
			if right[0].Device < left[0].Device {
				merged, right = append(merged, right[0]), right[1:]
			} else {
				merged, left = append(merged, left[0]), left[1:]
			}
		}
		merged = append(append(merged, left...), right...)
	}
	b.Segments, b.merged = merged, b.Segments
	return pairs > 1
}

func ascending(segments []Segment) int {
	count := min(len(segments), 1)
	for count < len(segments) && segments[count-1].Device <= segments[count].Device {
		count++
	}
	return count
}
