package mlir

import (
	"slices"
	"strings"
	"testing"
)

// sample has a value that is used before the block that defines it, and brackets within strings and arrows.
const sample = `// a dump's heading
"builtin.module"() ({
  "fir.global"() <{constant, sym_name = "g"}> ({
    %0 = "fir.string_lit"() {value = "}) loc(\22"} : () -> !fir.char<1,8> loc(unknown)
  }) : () -> () loc("a b.f90":1:2)
  "func.func"() <{function_type = (i32) -> (), sym_name = "f"}> ({
  ^bb0(%arg0: !fir.ref<!fir.array<?x2xf32>> loc("a b.f90":3:1)):
    "cf.br"()[^bb2] : () -> () loc("a b.f90":4:1)
  ^bb1:  // pred: ^bb2
    "test.use"(%1#1, %arg0) <{operandSegmentSizes = array<i32: 1, 0, 1>}> ({
      "test.inner"(%1#0) : (i32) -> () loc("a b.f90":5:1)
    }, {
    }) {mark} : (index, !fir.ref<!fir.array<?x2xf32>>) -> () loc(fused["caf\C3\A9.f90":6:7, "a b.f90":1:1])
  ^bb2:  // pred: ^bb0
    %1:2 = "test.pair"() : () -> (i32, index) loc("a b.f90":7:1)
    %2 = "test.address"() : () -> ((i32) -> ()) loc("a b.f90":8:1)
    "cf.br"()[^bb1] : () -> () loc("a b.f90":9:1)
  }) : () -> () loc("a b.f90":3:1)
}) {name = "x, y"} : () -> () loc("a b.f90":0:0)
`

func parse(t *testing.T, text string) *Op {
	t.Helper()
	module, err := Parse(text, "fir.global")
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func TestWhatIsWrittenReadsTheSame(t *testing.T) {
	first := parse(t, sample)
	for _, module := range []*Op{first, parse(t, first.String())} {
		use, pair := module.Find("test.use")[0], module.Find("test.pair")[0]
		groups := use.Segments()
		file, line, column := use.Position()
		switch {
		case groups[0][0] != pair.Results[1] || len(groups[1]) != 0 || groups[2][0].Type != "!fir.ref<!fir.array<?x2xf32>>":
			t.Errorf("the operands are %v", groups)
		case file != "café.f90" || line != 6 || column != 7:
			t.Errorf("the place is %s:%d:%d", file, line, column)
		case !use.Has("mark") || module.Text("name") != "x, y" || len(use.Regions) != 2 || use.Regions[1].Blocks != nil:
			t.Errorf("attributes or regions are lost:\n%s", module)
		case module.Find("test.address")[0].Result().Type != "(i32) -> ()" || !strings.Contains(module.String(), `"}) loc(\22"`):
			t.Errorf("a type or a skipped region is lost:\n%s", module)
		}
	}
}

func TestACloneUsesItsOwnValuesAndTheSubstitutes(t *testing.T) {
	function := parse(t, sample).Find("func.func")[0]
	clone := Substitution{}.Clone(function)
	if use := clone.Find("test.use")[0]; use.Operands[0].Op != clone.Find("test.pair")[0] || clone.Free() != nil {
		t.Errorf("the clone uses the original's values:\n%s", clone)
	}
	use, other := function.Find("test.use")[0], &Value{Type: "i32", Op: &Op{}}
	if free := (Substitution{use.Free()[0]: other}).Clone(use).Free(); !slices.Equal(free, []*Value{other}) {
		t.Errorf("the clone's free values are %v", free)
	}
}

func TestDamagedTextIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		sample[:len(sample)/2]:                                "line ",
		strings.Replace(sample, "%1:2 =", "%3:2 =", 1):        "is never defined",
		strings.Replace(sample, "[^bb1]", "[^bb9]", 1):        "^bb9 is never defined",
		strings.Repeat("\"nest\"() ({\n", 2*deepest) + sample: "nested at most 4096 deep",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		module, err := Parse(text, "fir.global")
		if err != nil {
			return
		}
		for op := range module.Walk() {
			op.Position()
			if op != module && op.Parent() == nil {
				t.Errorf("%s has no parent", op.Name)
			}
		}
		if module.String() == "" {
			t.Error("nothing is written")
		}
	})
}
