// Package release_test holds the promises made to users of a release: a program written against it
// keeps working, and what it stored opens, whole. testdata/README.md says how the records were made.
package release_test

import (
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
)

const release = "testdata/4e58d08"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(path ...string) string { return string(must(os.ReadFile(filepath.Join(path...)))) }

// rows returns the words of each line of one of the release's lists.
func rows(t *testing.T, list string) (all [][]string) {
	t.Helper()
	for line := range strings.Lines(read(release, list)) {
		all = append(all, strings.Fields(line))
	}
	if len(all) == 0 {
		t.Fatalf("%s is empty", list)
	}
	return all
}

func TestEachLibraryStillExportsItsSymbols(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"libomptarget.so", "libomptarget.so.19.1", "libomptarget.so.20.1", "libomptarget.so.21.1", "libomptarget.so.22.1"} {
		library := must(elf.Open(filepath.Join(string(harness.Tree()), "lib", name)))
		defer library.Close()
		exported := map[string]bool{}
		for _, symbol := range must(library.DynamicSymbols()) {
			exported[symbol.Name+"@"+symbol.Version] = symbol.Section != elf.SHN_UNDEF
		}
		for _, row := range rows(t, "symbols.txt") {
			if !exported[row[0]] {
				t.Errorf("%s lacks %s", name, row[0])
			}
		}
	}
}

func TestEachCommandStillHasItsFlags(t *testing.T) {
	t.Parallel()
	for _, row := range rows(t, "commands.txt") {
		firstFlag := slices.IndexFunc(row, func(word string) bool { return strings.HasPrefix(word, "-") })
		help := harness.Ferry(t, harness.Command{Argv: append(row[1:firstFlag:firstFlag], "--help")}).WantSuccess(t)
		help.WantStdout(t, "Usage:\n  "+strings.Join(row[:firstFlag], " "))
		for _, flag := range row[firstFlag:] {
			if !regexp.MustCompile(`(?m)^ +(-\w, )?` + flag + `[ ,]`).MatchString(help.Stdout) {
				t.Errorf("%s lacks %s", row[:firstFlag], flag)
			}
		}
	}
}

// compiler runs one of the compile commands by its name of one word, or of two.
func compiler(t *testing.T, name string, c harness.Command) harness.Result {
	t.Helper()
	words := strings.Fields(name)
	c.Argv = slices.Concat([]string{filepath.Join(filepath.Dir(harness.Tree().Command()), words[0])}, words[1:], c.Argv)
	return harness.Exec(t, c)
}

func TestEachCompilerIsStillChosenByItsSetting(t *testing.T) {
	t.Parallel()
	for name, setting := range map[string]string{"cc": "FERRY_CC", "c++": "FERRY_CXX", "fortran": "FERRY_FC"} {
		for _, command := range []string{"ferry " + name, "ferry-" + name} {
			compiler(t, command, harness.Command{Argv: []string{"--version"}, Env: []string{setting + "=nonsense"}}).WantFailure(t, setting, "nonsense")
		}
	}
}

func TestCompilerStillTakesItsFlagsAndSettings(t *testing.T) {
	t.Parallel()
	cuda, rocm := filepath.Join(t.TempDir(), "toolkit"), t.TempDir()
	if err := errors.Join(os.Symlink(harness.CUDAPath(), cuda), os.MkdirAll(filepath.Join(rocm, "amdgcn", "bitcode"), 0o755)); err != nil {
		t.Fatal(err)
	}
	for want, c := range map[string]harness.Command{
		"sm_80":            {Argv: []string{"--offload-arch=sm_80"}, Env: []string{"CUDA_PATH=" + cuda}},
		"sm_86":            {Env: []string{"FERRY_OFFLOAD_ARCH=sm_86", "CUDA_PATH=", "CUDA_HOME=" + cuda}},
		"x86_64":           {Argv: []string{"--offload-arch=none"}},
		"ROCm device libr": {Argv: []string{"--offload-arch=gfx90a"}, Env: []string{"ROCM_PATH=" + rocm}},
	} {
		c.Argv = append(c.Argv, "-###", "-O2", "-c", "testdata/mistakes.c")
		if result := compiler(t, "ferry cc", c).WantStderr(t, want); strings.HasPrefix(want, "sm_") {
			result.WantStderr(t, cuda)
		}
	}
}

func TestRuntimeStillReadsItsSettings(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	program := filepath.Join(folder, "program")
	compiler(t, "ferry cc", harness.Command{
		Argv: []string{"-fopenacc", "-fopenacc-report", "--offload-arch=none", "testdata/openacc.c", "-o", program},
	}).WantSuccess(t)

	env := []string{"FERRY_PROFILE=profile"}
	for _, row := range rows(t, "settings.txt") {
		env = append(env, row[0])
		name, _, _ := strings.Cut(row[0], "=")
		harness.Exec(t, harness.Command{Argv: []string{program}, Env: []string{name + "=nonsense"}}).WantStderr(t, name+`="nonsense"`)
	}
	if result := harness.Exec(t, harness.Command{Argv: []string{program}, Env: env, Dir: folder}).WantOK(t); result.Stderr != "" {
		t.Errorf("a released value is refused: %s", result)
	}
	harness.Exec(t, harness.Command{Argv: []string{program}, Env: []string{"LIBOMPTARGET_PROFILE=trace.json"}, Dir: folder}).WantOK(t)
	for _, pattern := range []string{"profile/ferry-*.events", "trace.json"} {
		if len(must(filepath.Glob(filepath.Join(folder, pattern)))) != 1 {
			t.Errorf("no %s was written", pattern)
		}
	}
}

// leaves returns each value of a JSON document by its path, such as ".findings[0].kind".
func leaves(text string) map[string]any {
	var document any
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		panic(err)
	}
	all := map[string]any{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, member := range value {
				visit(path+"."+name, member)
			}
		case []any:
			for i, element := range value {
				visit(fmt.Sprintf("%s[%d]", path, i), element)
			}
		default:
			all[path] = value
		}
	}
	visit("", document)
	return all
}

// wantAllOf lets a document have more than the released one. Where mayDiffer matches a path, only the type must be the same.
func wantAllOf(t *testing.T, released, now, mayDiffer string) {
	t.Helper()
	got, loose := leaves(now), regexp.MustCompile(mayDiffer)
	for path, want := range leaves(released) {
		if got[path] != want && (!loose.MatchString(path) || fmt.Sprintf("%T", got[path]) != fmt.Sprintf("%T", want)) {
			t.Errorf("%s is %v, and was %v", path, got[path], want)
		}
	}
}

func TestStoredProfileOpensWithTheSameContent(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	result := harness.Ferry(t, harness.Command{Argv: []string{"profile", "--merge", release + "/profile", "-o", folder}}).WantSuccess(t)
	for line := range strings.Lines(read(release, "summary.txt")) {
		result.WantStdout(t, line)
	}
	wantAllOf(t, read(release, "trace.json"), read(folder, "trace.json"), "^$")
}

func TestCheckStillWritesTheFieldsOfItsJSON(t *testing.T) {
	t.Parallel()
	program, folder := harness.Compile(t, harness.Build{Source: "testdata/mistakes.c"}), t.TempDir()
	harness.Ferry(t, harness.Command{
		Argv: []string{"check", "--json", "check.json", "--suppress", "lost-write:scratch", "--", program}, Dir: folder, Env: []string{"PMI_RANK=0"},
	}).WantFailure(t)
	wantAllOf(t, read(release, "check.json"), read(folder, "check.rank-0.json"), `\.(command\[0]|host|message|fix|details\[\d+])$`)
}
