package llvm

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

// dimension describes one dimension of a strided section. The last one describes the element.
type dimension struct {
	offset, count, stride uintptr
}

// MaxDimensions is the most dimensions that a strided section can have.
const MaxDimensions = 32

// appendPieces appends the contiguous pieces of a NonContiguous item from clang 19 to 22.
func appendPieces(items []request.Item, i *request.Item) []request.Item {
	dimensions := dimensionsOf(i)
	last := len(dimensions) - 1
	element := dimensions[last].stride
	piece := request.Item{Base: i.Base, Begin: i.Base, Size: element, Type: i.Type &^ request.NonContiguous, Name: i.Name}
	for d, dim := range dimensions[:last] {
		// Clang folds the step into the stride, so an offset's unit is known only for the innermost
		// dimension. An outer one is right when its step is 1 or its lower bound is 0.
		unit := dim.stride
		if d == last-1 {
			unit = element
		}
		piece.Begin += addr.Host(dim.offset * unit)
	}
	return appendJoined(items, piece, dimensions[:last])
}

// isInBytes reports whether the item can be from clang 23. Its Size is then the number of descriptors, and the last
// has the element's bytes, one after another. An earlier clang's section of single bytes can look the same.
func isInBytes(i *request.Item) bool {
	if i.Size < 2 || i.Size > MaxDimensions+1 {
		return false
	}
	element := addr.Array[dimension](i.Begin, int(i.Size))[i.Size-1]
	return element.offset == 0 && element.stride == 1
}

// appendPiecesInBytes is appendPieces for clang 23, whose offsets are in bytes.
func appendPiecesInBytes(items []request.Item, i *request.Item) []request.Item {
	dimensions := addr.Array[dimension](i.Begin, int(i.Size))
	piece := request.Item{Base: i.Base, Begin: i.Base, Size: 1, Type: i.Type &^ request.NonContiguous, Name: i.Name}
	for _, dim := range dimensions {
		piece.Begin += addr.Host(dim.offset)
	}
	return appendJoined(items, piece, dimensions)
}

// appendJoined makes one piece of the innermost dimensions that have no gaps.
func appendJoined(items []request.Item, piece request.Item, dimensions []dimension) []request.Item {
	last := len(dimensions)
	for last > 0 && dimensions[last-1].stride == piece.Size {
		last--
		piece.Size *= dimensions[last].count
	}
	return appendGrid(items, piece, dimensions[:last])
}

// dimensionsOf returns the item's descriptors. Size is their number, except that clang passes the
// section's bytes when its length is not a constant. A dimension [0:1] can then pass for the
// element, so the search goes on for as long as the descriptors fit inside that one.
func dimensionsOf(i *request.Item) []dimension {
	all := addr.Array[dimension](i.Begin, MaxDimensions+1)
	elements, last := uintptr(1), 0
	for d := 1; d < MaxDimensions && (last == 0 || all[d].fitsIn(all[last].stride)); d++ {
		elements *= all[d-1].count
		isElement := all[d].offset == 0 && all[d].count == 1 && (last == 0 || all[d].stride <= all[last].stride)
		bytes := i.Size == elements*all[d].stride || i.Size == all[d-1].count*all[d].stride
		if isElement && (i.Size == uintptr(d+1) || bytes) {
			last = d
		}
	}
	if last == 0 {
		return all
	}
	return all[:last+1]
}

func (d dimension) fitsIn(bytes uintptr) bool {
	return d.count > 0 && d.stride > 0 && d.offset < bytes && d.count-1 <= (bytes-1)/d.stride
}

func appendGrid(items []request.Item, piece request.Item, dimensions []dimension) []request.Item {
	if len(dimensions) == 0 {
		return append(items, piece)
	}
	for range dimensions[0].count {
		items = appendGrid(items, piece, dimensions[1:])
		piece.Begin += addr.Host(dimensions[0].stride)
	}
	return items
}
