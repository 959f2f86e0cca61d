package instrument

import (
	"debug/elf"
	"slices"
	"testing"

	"ferry/test/harness"
)

const throwing = `int risky(int), handled;
int guarded(int x) { try { return risky(x); } catch (int) { return ++handled; } }
`

func tablesOf(t testing.TB) (file *elf.File, frames, exceptions table) {
	t.Helper()
	file, err := elf.Open(harness.Compile(t, harness.Build{Source: harness.WriteFile(t, "throwing.cpp", throwing), Target: harness.Host, Shared: true}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	read := func(name string) table {
		data, err := file.Section(name).Data()
		if err != nil {
			t.Fatal(err)
		}
		return table{data: data, address: file.Section(name).Addr}
	}
	return file, read(".eh_frame"), read(".gcc_except_table")
}

func TestTheTablesGiveAFunctionsBoundsAndWhereItsExceptionsLand(t *testing.T) {
	file, frames, exceptions := tablesOf(t)
	symbols, _ := file.Symbols()
	guarded := symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "_Z7guardedi" })]
	all, err := readFunctions(frames, exceptions)
	at := slices.IndexFunc(all, func(f function) bool { return f.begin == guarded.Value && f.end == guarded.Value+guarded.Size })
	if err != nil || at < 0 || len(all[at].landings) == 0 || all[at].landings[0]-guarded.Value >= guarded.Size {
		t.Errorf("the function is %+v, and the tables give %+v, %v", guarded, all, err)
	}
}

func FuzzReadFunctions(f *testing.F) {
	_, frames, exceptions := tablesOf(f)
	f.Add(frames.data, exceptions.data)
	f.Fuzz(func(t *testing.T, frameBytes, exceptionBytes []byte) {
		all, err := readFunctions(table{data: frameBytes, address: frames.address}, table{data: exceptionBytes, address: exceptions.address})
		if len(all) > len(frameBytes) || err != nil && all != nil {
			t.Errorf("%d bytes gave %d functions and %v", len(frameBytes), len(all), err)
		}
	})
}
