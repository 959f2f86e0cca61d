package test

import (
	"os"
	"path/filepath"
	"testing"

	"ferry/test/harness"
)

func TestWhatCannotBeLinkedRightStopsTheProgram(t *testing.T) {
	for name, report := range map[string][]string{
		"library_lost_write.cpp":  {"error: split-variable", "a kernel wrote levels", "would be lost"},
		"library_host_variable.c": {"error: host-symbol", "device code of the program uses gain"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command, linked := header{linked: []string{"LIBRARY"}}.command(t, harness.Path("test/testdata/"+name), harness.X86, harness.Variant{Clang: 19})
			for _, device := range harness.CPUDevices {
				harness.Run(t, device, command).WantFailure(t, append(report, filepath.Base(linked[0]))...)
			}
		})
	}
}

func TestALateLibraryThatCannotHaveUnifiedMemoryIsNamed(t *testing.T) {
	t.Parallel()
	source := harness.Path("test/programs/library_loaded_late_requires_unified_memory.c")
	command, _ := readHeader(t, source).command(t, source, harness.X86, harness.Variant{Clang: 19})
	harness.Run(t, "isolated", command).WantStderr(t, "unified-memory", command.Argv[1]+" requires unified_shared_memory")
}

func TestALibraryThatTheLinkerDroppedAsUnusedIsNotNeeded(t *testing.T) {
	t.Parallel()
	if os.Getenv("FERRY_TEST_DEVICES") != "" {
		t.Skip("only an x86-64 image names libraries, and the devices are chosen")
	}
	folder, clang := t.TempDir(), harness.FindLLVM(t, 19)
	build := func(args ...string) {
		env := append(clang.Env(t), "FERRY_CC="+clang.Tool("clang"))
		harness.Ferry(t, harness.Command{Argv: append([]string{"cc", "--offload-arch=none"}, args...), Dir: folder, Env: env}).WantSuccess(t)
	}
	build("-shared", "-fPIC", harness.WriteFile(t, "unused.c", "int unused;\n"), "-o", "libunused.so")
	build(harness.Path("test/programs/is_present_only_inside_mapped_section.c"), "-Wl,--as-needed", "-L.", "-lunused", "-Wl,-rpath,$ORIGIN", "-o", "program")
	for _, device := range harness.CPUDevices {
		harness.Run(t, device, harness.Command{Argv: []string{filepath.Join(folder, "program")}}).WantOK(t)
	}
}
