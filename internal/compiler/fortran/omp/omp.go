package omp

import "ferry/internal/compiler/fortran/fir"

func Mend(m *fir.Module) error { return nil }
