package debuginfo

import (
	"maps"
	"strings"
	"testing"
)

var atomicSources = map[string]map[int]Atomicity{
	"int atomic_sum;\natomic_sum++;":                                   {},
	"#pragma omp atomic\r\nx +=\r\n  1;\r\ny = 2;":                     {1: AtomicUpdate, 2: AtomicUpdate, 3: AtomicUpdate},
	"# pragma acc atomic capture // read\n{\n v = x;\n x++; }\ny = 2;": {1: AtomicCapture, 2: AtomicCapture, 3: AtomicCapture, 4: AtomicCapture},
	"_Pragma(\"omp atomic read\") v = x;\ny = 2;":                      {1: AtomicRead},
	"v = __atomic_load_n(&x, 2);":                                      {1: AtomicRead},
	"!$OMP ATOMIC WRITE\n\nx = &\n 1\ny = 2":                           {1: AtomicUpdate, 2: AtomicUpdate, 3: AtomicUpdate, 4: AtomicUpdate},
	"!$acc atomic capture\nv = x\nx = x + 1\n!$acc end atomic\ny = 2":  {1: AtomicCapture, 2: AtomicCapture, 3: AtomicCapture},
}

func TestAnAtomicConstructCoversItsStatementAndNoMore(t *testing.T) {
	for source, want := range atomicSources {
		if got := atomicLines(source); !maps.Equal(got, want) {
			t.Errorf("%q has %v", source, got)
		}
	}
}

func FuzzAtomicLines(f *testing.F) {
	for source := range atomicSources {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for line := range atomicLines(source) {
			if line < 1 || line > strings.Count(source, "\n")+1 {
				t.Errorf("there is no line %d", line)
			}
		}
	})
}
