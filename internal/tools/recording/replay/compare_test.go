package replay

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/recording"
)

type cell struct {
	Count   int16
	Padding [6]byte
	Wave    [2]float32
	Mass    float64
}

func TestOnlyValuesPastTheToleranceDiffer(t *testing.T) {
	types := []debuginfo.Type{
		{Kind: "scalar", Size: 2, Encoding: debuginfo.Signed}, {Kind: "scalar", Size: 8, Encoding: "complex"}, {Kind: "scalar", Size: 8, Encoding: debuginfo.Float},
		{Kind: "record", Size: 24, Fields: []debuginfo.Field{{Name: "count", Type: 1}, {Name: "wave", Offset: 8, Type: 2}, {Name: "mass", Offset: 16, Type: 3}}},
	}
	nan, infinity := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		recorded, replayed cell
		fortran            bool
		want               string
	}{
		{cell{}, cell{Padding: [6]byte{1}}, false, "the same ("},
		{cell{Mass: nan}, cell{Mass: -nan}, false, "the same ("},
		{cell{}, cell{Mass: math.Copysign(0, -1)}, false, "the same ("},
		{cell{Wave: [2]float32{0, 1}}, cell{Wave: [2]float32{0, 1.00001}}, false, "within the tolerance"},
		{cell{Mass: 1}, cell{Mass: 1.00001}, false, "cells[40].mass is 1.00001, and was recorded as 1 "},
		{cell{Mass: 1}, cell{Mass: nan}, false, "cells[40].mass is NaN"},
		{cell{Mass: infinity}, cell{Mass: 1e308}, false, "recorded as +Inf"},
		{cell{Count: 30000}, cell{Count: -2}, false, "cells[40].count is -2, and was recorded as 30000"},
		{cell{}, cell{Count: 1}, true, "element 41 of cells%count is 1"},
	} {
		layouts, err := debuginfo.Layouts(types, []debuginfo.Description{{Path: "cells", Type: 4, Pointee: true, Fortran: c.fortran}})
		if err != nil {
			t.Fatal(err)
		}
		section := func(last cell) []byte { // cells[10:31]
			data, _ := binary.Append(make([]byte, 30*24), binary.LittleEndian, last)
			return data
		}
		result := newComparison(recording.Options{})
		result.add(layouts[0], -10*24, section(c.recorded), section(c.replayed))
		if got := strings.Join(result.lines(1, 0), "\n"); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAValueNearZeroMayKeepTheRoundingOfItsArraysLargerOnes(t *testing.T) {
	layouts, _ := debuginfo.Layouts(nil, []debuginfo.Description{{Name: "flux"}})
	next := math.Nextafter(1000, 2000)
	for _, c := range []struct {
		recorded, replayed []float64
		want               string
	}{
		{[]float64{1e-13, 1000}, []float64{0, next}, "smaller values differ by up to 1e-13, in flux[0]"},
		{[]float64{1e-9, 1000}, []float64{0, next}, "DIFFERENT: flux[0] is 0"},
		{[]float64{1e-13, 1e300}, []float64{0, 1e300}, "DIFFERENT: flux[0] is 0"},
	} {
		recorded, _ := binary.Append(nil, binary.LittleEndian, c.recorded)
		replayed, _ := binary.Append(nil, binary.LittleEndian, c.replayed)
		result := newComparison(recording.Options{Untyped: "double"})
		result.add(layouts[0], 0, recorded, replayed)
		if got := strings.Join(result.lines(1, 0), "\n"); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
