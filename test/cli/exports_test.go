package cli

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"ferry/test/harness"
)

// exports returns the library's soname and its symbols as name@version.
func exports(t *testing.T, path string) (string, map[string]bool) {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, symbol := range symbols {
		// LLVM 19 lets two of its own C++ thread-local variables escape; no program can name them.
		internal := strings.HasPrefix(symbol.Name, "_ZN4llvm") && symbol.Version == ""
		if symbol.Section != elf.SHN_UNDEF && symbol.Section != elf.SHN_ABS && !internal {
			names[symbol.Name+"@"+symbol.Version] = true
		}
	}
	soname, err := file.DynString(elf.DT_SONAME)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(soname, ""), names
}

func TestFerryExportsAllThatLLVMDoes(t *testing.T) {
	for _, version := range harness.X86.Clangs() {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			if !harness.FindLLVM(t, version).HasRuntime() {
				t.Skip("no package has this version's runtime")
			}
			front := harness.Tree().Front(version)
			theirName, theirs := exports(t, filepath.Join(harness.FindLLVM(t, version).Lib(), filepath.Base(front)))
			ourName, ours := exports(t, front)
			if ourName != theirName || !theirs["__tgt_target_kernel@VERS1.0"] {
				t.Errorf("our soname is %s; LLVM's is %s, with %d symbols", ourName, theirName, len(theirs))
			}
			for symbol := range theirs {
				if !ours[symbol] {
					t.Errorf("missing %s", symbol)
				}
			}
		})
	}
}

// No package has LLVM 23's runtime to compare with. These are the names that its list of exports adds.
func TestTheFrontOfLLVM23HasItsNewSymbols(t *testing.T) {
	name, symbols := exports(t, harness.Tree().Front(23))
	if name != "libomptarget.so.23.1" || !symbols["omp_get_gprivate_limit@VERS1.0"] || !symbols["__tgt_register_rpc_callback@VERS1.0"] {
		t.Errorf("%s has %v", name, symbols)
	}
}
