// Package bitcode runs programs from -fopenmp-target-jit, whose images Ferry compiles when it needs them.
package bitcode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

const jit = "-fopenmp-target-jit"

func sum(t *testing.T, target harness.Target) string {
	t.Helper()
	return harness.Compile(t, harness.Build{Source: "testdata/sum.c", Target: target, Flags: []string{jit, "-lm"}})
}

// site is a machine with an empty cache, and one clang on PATH: a script that counts its starts.
type site struct {
	*testing.T
	bin, cache string
}

func newSite(t *testing.T) site {
	t.Parallel()
	s := site{t, t.TempDir(), filepath.Join(t.TempDir(), "é cache")}
	s.install("clang-19", "")
	return s
}

func (s site) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

// install makes a clang that first runs some lines of shell.
func (s site) install(name, first string) {
	script := fmt.Sprintf("#!/bin/sh\nPATH='%s'\necho \"$* $LD_PRELOAD\" >>'%s/starts'\n%s\nexec clang-19 \"$@\"\n", os.Getenv("PATH"), s.bin, first)
	// A process that writes a script while it starts others can find the script busy.
	harness.ExecTool(s, harness.Command{Argv: []string{"install", harness.WriteFile(s, name, script), s.bin}}).WantSuccess(s)
}

func (s site) uninstall() { s.must(os.Remove(filepath.Join(s.bin, "clang-19"))) }

func (s site) starts() string {
	text, _ := os.ReadFile(filepath.Join(s.bin, "starts")) // there is none before the first
	return string(text)
}

func (s site) wantCompilations(want int) {
	if s.Helper(); strings.Count(s.starts(), "--target=") != want {
		s.Fatalf("want %d compilations, and clang was started as:\n%s", want, s.starts())
	}
}

func (s site) command(argv ...string) harness.Command {
	return harness.Command{Argv: argv, Env: []string{"PATH=" + s.bin, "FERRY_JIT_CACHE=" + s.cache, "CUDA_PATH=" + harness.CUDAPath(), "OMP_TARGET_OFFLOAD=mandatory"}}
}

func with(c harness.Command, settings ...string) harness.Command {
	c.Env = append(c.Env, settings...)
	return c
}

func (s site) run(argv ...string) harness.Result   { return harness.Run(s, "cpu", s.command(argv...)) }
func (s site) ferry(argv ...string) harness.Result { return harness.Ferry(s, s.command(argv...)) }

func (s site) entries() []string {
	entries, err := filepath.Glob(filepath.Join(s.cache, "*", "*.image"))
	s.must(err)
	return entries
}

func TestOnlyTheFirstRunStartsACompiler(t *testing.T) {
	s := newSite(t)
	program := sum(t, harness.X86)
	s.run(program, "only-counts").WantStdout(t, "1 devices")
	s.ferry("doctor", program).WantStdout(t, "x86-64 bitcode from LLVM 19, will be compiled for x86-64 by "+s.bin)
	s.wantCompilations(0)

	s.run(program).WantOK(t)
	s.wantCompilations(1)
	before := s.starts()
	for _, device := range []string{"cpu", "isolated", "cpu,cpu"} {
		if result := harness.Run(t, device, s.command(program)).WantOK(t); result.Stderr != "" {
			t.Errorf("want no message: %s", result)
		}
	}
	if s.starts() != before || strings.Contains(before, "libferry") {
		t.Errorf("clang was started again, or with Ferry preloaded:\n%s", s.starts())
	}
	s.ferry("doctor", program).WantStdout(t, "is in the cache for x86-64")

	s.install("clang-19", ": a later release")
	s.run(program).WantOK(t)
	s.wantCompilations(2)
}

func TestOneOfManyProcessesCompiles(t *testing.T) {
	s := newSite(t)
	program := sum(t, harness.X86)
	s.install("clang-19", `case "$*" in *--target=*) sleep 1; esac`)
	results := make([]harness.Result, 32)
	command := with(s.command(program), "OMP_NUM_THREADS=2", "KMP_BLOCKTIME=0")
	var ranks sync.WaitGroup
	for rank := range results {
		ranks.Go(func() { results[rank] = harness.Run(t, "cpu", command) })
	}
	ranks.Wait()
	for _, result := range results {
		result.WantOK(t)
	}
	s.wantCompilations(1)
}

func TestTheProgramsHabitsDoNotDisturbTheCompiler(t *testing.T) {
	for _, habit := range []string{"ignores-children", "reaps-children", "closes-descriptors"} {
		t.Run(habit, func(t *testing.T) { newSite(t).run(sum(t, harness.X86), habit).WantOK(t) })
	}
}

func TestAMachineWithNoClangRunsFromAFilledCache(t *testing.T) {
	s := newSite(t)
	program := sum(t, harness.X86)
	s.ferry("precompile", "--arch", " X86_64", program).WantSuccess(t).WantStdout(t, "x86-64 is now in "+s.cache)
	s.ferry("precompile", "--arch", "x86-64", program).WantSuccess(t).WantStdout(t, "was already in")
	s.uninstall()
	moved := s.cache + " moved"
	s.must(os.Rename(s.cache, moved))
	s.run(program).WantFailure(t, "needs clang 19 or newer", s.cache+" does not have it", "ferry precompile --arch x86-64")
	s.ferry("doctor", program).WantStdout(t, "cannot be compiled here for x86-64", "needs clang 19 or newer")
	harness.Run(t, "cpu", with(s.command(program), "OMP_TARGET_OFFLOAD=default")).WantStdout(t, "on the host").WantStderr(t, "ferry: warning", "needs clang 19")
	s.cache = moved
	s.run(program).WantOK(t)
}

func TestAClangThatWillNotDoIsNamed(t *testing.T) {
	s := newSite(t)
	program := sum(t, harness.X86)
	s.install("clang-18", "")
	for name, reason := range map[string]string{"clang-18": "is clang 18", "/nowhere/clang": "no such file"} {
		harness.Run(t, "cpu", with(s.command(program), "FERRY_JIT_CC="+name)).WantFailure(t, "needs clang 19 or newer", "FERRY_JIT_CC="+name, reason)
	}
	s.wantCompilations(0)
}

func TestALaterClangCompilesOlderBitcode(t *testing.T) {
	s := newSite(t)
	harness.Run(t, "isolated", with(s.command(sum(t, harness.X86)), "PATH="+os.Getenv("PATH"), "FERRY_JIT_CC=clang-22")).WantOK(t)
	if entries := s.entries(); len(entries) != 1 || !strings.Contains(entries[0], "/clang-22-") {
		t.Errorf("the cache has %v", entries)
	}
}

func TestAFailedCompilerIsNamedAndLeavesNothing(t *testing.T) {
	s := newSite(t)
	program := sum(t, harness.X86)
	for _, c := range [][2]string{
		{`kill -9 $$`, "signal: killed"},
		{`echo "out of luck" >&2; exit 3`, "out of luck"},
		{`kill -9 $PPID; exit`, "may have been killed"},
	} {
		s.install("clang-19", c[0])
		command := with(s.command(program, "reaps-children"), "OMP_TARGET_OFFLOAD=default", "TMPDIR="+t.TempDir())
		harness.Run(t, "cpu", command).WantFailure(t, "ferry: error: bitcode: compiling the bitcode of the program for x86-64", c[1])
		if entries := s.entries(); entries != nil {
			t.Fatalf("the cache has %v", entries)
		}
	}
	s.install("clang-19", "")
	s.run(program).WantOK(t)
}

func TestADamagedEntryIsNeverRun(t *testing.T) {
	s := newSite(t)
	program := sum(t, harness.X86)
	s.run(program).WantOK(t)
	entry := s.entries()[0]
	sound, err := os.ReadFile(entry)
	s.must(err)
	flipped := []byte(string(sound))
	flipped[len(flipped)/3] ^= 1
	for i, damaged := range [][]byte{nil, sound[:len(sound)/2], flipped} {
		s.must(os.WriteFile(entry, damaged, 0o644))
		s.run(program).WantOK(t)
		s.wantCompilations(i + 2)
	}
	s.must(os.WriteFile(entry, flipped, 0o644))
	s.uninstall()
	s.run(program).WantFailure(t, entry+" is damaged")
}

func TestACacheThatCannotBeWrittenCostsOnlyTime(t *testing.T) {
	s := newSite(t)
	program := sum(t, harness.X86)
	s.cache = filepath.Join(harness.WriteFile(t, "file", ""), "cache") // permissions do not stop root
	s.run(program).WantOK(t).WantStderr(t, "ferry: warning", "cannot be kept", "not a directory", "FERRY_JIT_CACHE")
	s.ferry("precompile", "--arch", "x86-64", program).WantFailure(t, "cannot be kept")
	harness.Run(t, "cpu", with(s.command(program), "FERRY_JIT_CACHE=", "HOME=", "XDG_CACHE_HOME=")).WantOK(t).WantStderr(t, "neither FERRY_JIT_CACHE nor HOME")
}

func TestLibrariesShareVariablesAsNativeOnesDo(t *testing.T) {
	s := newSite(t)
	library := harness.Compile(t, harness.Build{Source: "testdata/library.cpp", Shared: true, Flags: []string{jit, "-DLIBRARY"}})
	program := harness.Compile(t, harness.Build{Source: "testdata/library.cpp", Needs: []string{library}, Flags: []string{jit}})
	for _, device := range harness.CPUDevices {
		harness.Run(t, device, s.command(program)).WantOK(t)
	}
	s.wantCompilations(2)
}

func TestTheCheckerFindsAFaultInBitcode(t *testing.T) {
	s := newSite(t)
	program := harness.Compile(t, harness.Build{Source: "testdata/overrun.c", Flags: []string{jit}})
	s.ferry("check", "--", program).WantFailure(t, "overrun.c:4", "values")
}

func TestARecordingReplaysWithNoCompilerAndNoCache(t *testing.T) {
	s := newSite(t)
	folder := filepath.Join(t.TempDir(), "launches")
	s.ferry("record", "--device", "cpu", "-o", folder, "--", sum(t, harness.X86)).WantOK(t)
	s.uninstall()
	s.must(os.RemoveAll(s.cache))
	s.ferry("replay", "--device", "isolated", folder).WantSuccess(t).WantStdout(t, "0 with a different result")
}

func TestPrecompileSaysWhatIsWrong(t *testing.T) {
	s := newSite(t)
	program := sum(t, harness.X86)
	s.ferry("precompile", "--arch", "h100", program).WantFailure(t, `"h100" is not an architecture`)
	s.ferry("precompile", "--arch", "sm_90", program).WantFailure(t, "no bitcode for sm_90, only x86-64 bitcode")
	s.ferry("precompile", "/bin/sh").WantFailure(t, "holds no device image")
	s.ferry("precompile", "testdata/sum.c").WantFailure(t, "cannot be read as a program or library")
	s.ferry("precompile", "--arch", "gfx1100", sum(t, harness.GFX90A)).WantFailure(t, "no bitcode for gfx1100, only gfx90a bitcode")
}

// The stand-in cannot run a real cubin, so these go as far as the driver's being given it.
func wantLoaded(t *testing.T, capability int, c harness.Command) {
	t.Helper()
	result := standin.Driver{GPUs: []int{capability}, Fail: "cuModuleLoadData"}.Run(t, c)
	result.WantFailure(t, fmt.Sprintf("loading the sm_%d image", capability), "cuModuleLoadData")
}

func TestOneProgramGetsCodeForOtherNVIDIAGPUs(t *testing.T) {
	for _, clang := range []int{19, 22} {
		t.Run(fmt.Sprint(clang), func(t *testing.T) {
			s := newSite(t)
			program := harness.Compile(t, harness.Build{Source: "testdata/sum.c", Target: harness.SM90, Ferry: true, Clang: clang, Flags: []string{jit, "-lm"}})
			fill := with(s.command("precompile", "--arch", "sm_75,sm_90a", program), "PATH="+os.Getenv("PATH"))
			harness.Ferry(t, fill).WantSuccess(t)
			s.uninstall()
			wantLoaded(t, 75, s.command(program))
			wantLoaded(t, 90, s.command(program))
			missing := standin.Driver{GPUs: []int{80}}.Run(t, with(s.command(program), "FERRY_DEVICE=cuda"))
			missing.WantFailure(t, fmt.Sprintf("needs clang %d or newer", clang), "ferry precompile --arch sm_80")
			wantLoaded(t, 80, with(s.command(program), "PATH="+os.Getenv("PATH")))
		})
	}
}

func TestFerrysCompilerKeepsTheCPUImageNative(t *testing.T) {
	s := newSite(t)
	s.uninstall()
	for _, clang := range []int{19, 22} {
		program := harness.Compile(t, harness.Build{Source: "testdata/sum.c", Ferry: true, Clang: clang, Flags: []string{jit, "-lm", "--offload-arch=sm_70"}})
		s.run(program).WantOK(t)
		s.ferry("doctor", program).WantStdout(t, "x86-64 image, runs on cpu", "sm_70 bitcode")
		standin.Driver{}.Run(t, s.command(program)).WantOK(t).WantStderr(t, "run on the cpu device", "ferry precompile --arch sm_90")
	}
}
