package llvm

import (
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/test/seeded"
)

// axis is one dimension of an array, and a section [lower : count : step] of it.
type axis struct{ Extent, Lower, Count, Step int }

func drawAxis(t *rapid.T, anyLowerBound bool) axis {
	a := axis{Extent: rapid.IntRange(1, 6).Draw(t, "extent"), Step: rapid.IntRange(1, 3).Draw(t, "step")}
	if anyLowerBound || a.Step == 1 { // see AppendPieces
		a.Lower = rapid.IntRange(0, a.Extent-1).Draw(t, "lower")
	}
	a.Count = rapid.IntRange(1, (a.Extent-a.Lower-1)/a.Step+1).Draw(t, "count")
	return a
}

func TestThePiecesOfASectionAreExactlyItsElements(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		const base = 0x1000
		element := rapid.SampledFrom([]int{8, 1, 2, 3, 4, 24}).Draw(t, "element")
		rank := rapid.IntRange(1, 4).Draw(t, "rank")
		descriptors := make([]dimension, MaxDimensions+1)
		descriptors[rank] = dimension{0, 1, uintptr(element)}
		inBytes, appendTo := rapid.Bool().Draw(t, "from clang 23"), appendPieces
		if inBytes {
			descriptors[rank], appendTo = dimension{0, uintptr(element), 1}, appendPiecesInBytes
		}
		want, unit := make([]addr.Host, element), element
		for i := range want {
			want[i] = base + addr.Host(i)
		}
		for d := rank - 1; d >= 0; d-- {
			a, inner := drawAxis(t, inBytes || d == rank-1), want
			descriptors[d], want = dimension{uintptr(a.Lower), uintptr(a.Count), uintptr(a.Step * unit)}, nil
			if inBytes {
				descriptors[d].offset *= uintptr(unit)
			}
			for i := range a.Count {
				for _, address := range inner {
					want = append(want, address+addr.Host((a.Lower+i*a.Step)*unit))
				}
			}
			unit *= a.Extent
		}

		section := request.Item{Base: base, Begin: addr.Of(&descriptors[0]), Size: uintptr(rank + 1), Type: request.From | request.NonContiguous}
		if inBytes && !isInBytes(&section) {
			t.Fatalf("%v is not taken for clang 23's", descriptors[:rank+1])
		}
		if !inBytes && rapid.Bool().Draw(t, "the length is no constant") {
			section.Size = descriptors[rank-1].count * uintptr(element)
		}
		if rapid.Bool().Draw(t, "another section follows") {
			copy(descriptors[rank+1:], []dimension{{0, 2, uintptr(2 * element)}, {0, 1, uintptr(element)}})
		}
		var got []addr.Host
		for _, piece := range appendTo(nil, &section) {
			if piece.Type != request.From || piece.Base != base {
				t.Fatalf("a piece is %+v", piece)
			}
			for address := piece.Begin; address < piece.End(); address++ {
				got = append(got, address)
			}
		}
		if runtime.KeepAlive(descriptors); !slices.Equal(got, want) {
			t.Fatalf("%v gave the bytes %v, want %v", descriptors[:rank+1], got, want)
		}
	})
}

func TestWholeRowsAreOnePiece(t *testing.T) {
	descriptors := make([]dimension, MaxDimensions+1)
	copy(descriptors, []dimension{{0, 3, 2 * 800}, {0, 10, 80}, {0, 10, 8}, {0, 1, 8}}) // a[0:3:2][0:10][0:10]
	section := request.Item{Begin: addr.Of(&descriptors[0]), Size: 4, Type: request.To | request.NonContiguous}
	pieces := appendPieces(nil, &section)
	if runtime.KeepAlive(descriptors); len(pieces) != 3 || pieces[2].Begin != 3200 || pieces[2].Size != 800 {
		t.Errorf("got %v", pieces)
	}
}
