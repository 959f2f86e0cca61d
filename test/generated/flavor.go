package generated

import (
	"fmt"
	"math/bits"
	"strings"
)

// Flavor is what all the cases of one program share.
type Flavor struct {
	OpenACC   bool
	CPlus     bool
	Fortran   bool
	Complex   bool
	Clang     int
	Optimize  bool
	GPU       bool
	Disguised bool // the GPU is the stand-in, which runs x86-64 images
}

// FlavorOf gives any eight seeds in a row each pairing of dialect, language and compiler. To save time, few
// programs are optimized, and only half of those in C++ include <complex>. For a real GPU, whose runtime is
// optimized with the program, sixteen seeds give each pairing both ways.
func FlavorOf(seed int, clangs []int, gpu, disguised bool) Flavor {
	f := Flavor{
		OpenACC:   seed%2 == 1,
		CPlus:     seed/2%2 == 1,
		Complex:   seed/2%2 == 0 || seed/8%2 == 0,
		Clang:     clangs[seed/4%len(clangs)],
		Optimize:  seed%33 == 8 && !gpu,
		GPU:       gpu,
		Disguised: disguised,
	}
	if gpu && !disguised {
		f.Optimize = bits.OnesCount(uint(seed))%2 == 1
	}
	return f
}

// FortranFlavorOf gives any four seeds in a row each dialect with and without optimization.
func FortranFlavorOf(seed int, gpu, disguised bool) Flavor {
	return Flavor{OpenACC: seed%2 == 1, Fortran: true, Complex: true, Clang: 22, Optimize: seed/2%2 == 1, GPU: gpu, Disguised: disguised}
}

func (f Flavor) String() string {
	return fmt.Sprintf("%s in %s, LLVM %d %s",
		either(f.OpenACC, "OpenACC", "OpenMP"), either(f.Fortran, "Fortran", either(f.CPlus, "C++", "C")), f.Clang, f.optimization())
}

func (f Flavor) optimization() string { return either(f.Optimize, either(f.GPU, "-O3", "-O2"), "-O0") }

func (f Flavor) dialect() dialect { return either[dialect](f.OpenACC, openACC{}, openMP{}) }

func (f Flavor) form(r *Region) form { return f.dialect().forms()[r.Form] }

// dialect spells the directives of OpenMP or OpenACC, less the sentinel.
type dialect interface {
	prefix() string
	forms() []form
	clause(t Transfer, v *variable, leaving bool) string
	condition(expression string) string
	data() string
	enter() string
	exit() string
	update(toDevice bool, v *variable) string
	declare(name string) string
	routine() string // precedes a function that regions call; it may be empty
	// ordering returns the clauses that put a directive in a queue, after the deferred work on its operands.
	ordering(queue int, operands []operand) []string
	wait(queue int) string
}

// form is a way to write a region.
type form struct {
	compute string
	loop    string // the outer loop's directive, if compute is not combined with it
	inner   string // the inner loop's directive, if it has one
	tunings []string

	sequential    bool // it means what the plain loop means, so the iterations may depend on each other
	copiesScalars bool // a scalar with no clause is copied both ways, and none can be firstprivate
}

func (f form) has(construct string) bool { return strings.Contains(f.compute+" "+f.loop, construct) }

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
