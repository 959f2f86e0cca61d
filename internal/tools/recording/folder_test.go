package recording

import (
	"encoding/json"
	"testing"

	"ferry/internal/tools/debuginfo"
)

func sample() *Launch {
	return &Launch{
		Libraries: []Library{{Globals: []Global{{Name: "g", Block: 1}}}},
		Arguments: []Argument{{Block: new(0)}},
		Blocks:    []Block{{Size: 16, Layout: debuginfo.Description{Name: "s", Path: "s", Type: 3}}, {Size: 8}},
		Types: []debuginfo.Type{
			{Kind: "scalar", Size: 4, Encoding: debuginfo.Float}, {Kind: "array", Size: 8, Element: 1},
			{Kind: "record", Size: 16, Fields: []debuginfo.Field{{Name: "x", Offset: 8, Type: 2}}},
		},
		Before: State{Memory: File{Size: 24}},
	}
}

// FuzzAStoredLaunch gives each launch a right checksum, so that the fuzzer gets past it.
func FuzzAStoredLaunch(f *testing.F) {
	seed, _ := json.Marshal(sample())
	f.Add(seed, Pointer{0, 1, 8}.Append(nil))
	f.Fuzz(func(t *testing.T, launch, pointers []byte) {
		text, err := json.Marshal(index{Version, checksum(launch), launch})
		if err != nil {
			text = launch
		}
		l, err := parse(text)
		if err != nil {
			return
		}
		list, _ := l.parsePointers(pointers)
		for _, p := range list {
			if p.Offset+8 > l.Blocks[p.Holder].Stored() || l.Blocks[p.Target].Size < 1 {
				t.Errorf("%v is outside its blocks", p)
			}
		}
		for _, b := range l.Blocks {
			if layouts, err := debuginfo.Layouts(l.Types, []debuginfo.Description{b.Layout}); err == nil {
				if s := layouts[0].ScalarAt(12); s.Offset > 12 || s.Size < 1 || s.Offset+s.Size <= 12 {
					t.Errorf("%v, which is %s, does not hold byte 12", s, layouts[0].PathAt(12))
				}
				layouts[0].PathAt(12)
			}
		}
	})
}

func TestAKernelIsMatchedAsPeopleNameIt(t *testing.T) {
	k := Kernel{Symbol: "__omp_offloading_fe00_9e4813__ZN4mesh6SmoothEv_l13", File: "/work dir/src/mesh.cpp", Line: 13}
	for wanted, matches := range map[string]bool{
		"": true, "smooth": true, "mesh::Smooth": true, k.Symbol: true, " Mesh.cpp:13\r": true, "./src/mesh.cpp:13": true, ":13": true,
		"esh.cpp:13": false, "mesh.cpp:14": false, "lib/mesh.cpp:13": false, "rough": false, "fe00": false,
	} {
		if k.Matches(wanted) != matches {
			t.Errorf("%q: want %v", wanted, matches)
		}
	}
}
