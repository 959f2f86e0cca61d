package jobs

import (
	"maps"
	"strings"
	"testing"
)

const usageOfTwo = `ptxas info    : Compiling entry function 'large' for 'sm_90'
ptxas info    : Function properties for large
    128 bytes stack frame, 64 bytes spill stores, 60 bytes spill loads
ptxas info    : Used 153 registers, 20 bytes smem
ptxas info    : Function properties for helper
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Compiling entry function 'small' for 'sm_90'
ptxas info    : Function properties for small
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 18 registers
`

func TestUsageIsReadForEachKernel(t *testing.T) {
	want := map[string]usage{"large": {153, 64}, "small": {18, 0}}
	if got := parseUsage(usageOfTwo); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyTheNamedKernelsGetABound(t *testing.T) {
	entry := func(name, directives string) string {
		return ".weak .entry " + name + "(\n\t.param .u64 p\n)\n" + directives + "{\n}\n"
	}
	kernels := entry("a", ".maxntid 128, 1, 1\n") + entry("b", ".maxntid 256\n") + entry("c", ".maxntid 128\n") + entry("d", "")
	want := entry("a", ".maxntid 128, 1, 1\n.minnctapersm 4\n") + entry("b", ".maxntid 256\n.minnctapersm 2\n") + entry("c", ".maxntid 128\n") + entry("d", "")
	if got := withBounds(kernels, []string{"a", "b", "d"}); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func FuzzBoundsOnlyAddLines(f *testing.F) {
	f.Add(usageOfTwo + ".entry large()\n.maxntid 0\n{")
	f.Fuzz(func(t *testing.T, text string) {
		var kernels []string
		for name := range parseUsage(text) {
			kernels = append(kernels, name)
		}
		if bounded := withBounds(text, kernels); len(bounded) < len(text) || strings.Count(bounded, "{") != strings.Count(text, "{") {
			t.Errorf("%q became %q", text, bounded)
		}
	})
}

func TestManyKernelsThatCallThroughPointersAreNotAssembledAsAWhole(t *testing.T) {
	functions := strings.Repeat(".func region()\n{\n"+strings.Repeat("\tmov.b32 %r1, 0;\n", 100)+"}\n", 200)
	generic, plain := ".entry k()\n{\n\tp : .callprototype ()_ ();\n}\n", ".entry k()\n{\n}\n"
	for kernels, want := range map[string]bool{strings.Repeat(generic, 2): false, strings.Repeat(generic, 100): true, strings.Repeat(plain, 100): false} {
		if got := isSlowAsAWhole(functions + kernels); got != want {
			t.Errorf("with %d bytes of kernels: got %v, want %v", len(kernels), got, want)
		}
	}
}
