// Package reports tests what a program is told when it faults, hangs or misuses the runtime.
package reports

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

// scenario is one case of a program in testdata, and what its report must say.
type scenario struct {
	name  string
	texts []string // {mark} stands for the file and line that has the comment "@mark"
	// exact is what a device that knows the faulting instruction adds.
	exact   []string
	never   []string
	devices []string // nil for all
	env     []string
}

// withOwnMemory are the devices on which a mapping bug faults.
var withOwnMemory = []string{"isolated", "cuda", "hsa"}

var mark = regexp.MustCompile(`\{\w+\}`)

func resolve(t *testing.T, source string, texts []string) (resolved []string) {
	t.Helper()
	code, err := os.ReadFile("testdata/" + source)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(code), "\n")
	for _, text := range texts {
		resolved = append(resolved, mark.ReplaceAllStringFunc(text, func(name string) string {
			at := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "@"+strings.Trim(name, "{}")) })
			if at < 0 {
				t.Fatalf("%s has no mark %s", source, name)
			}
			return fmt.Sprintf("%s:%d", source, at+1)
		}))
	}
	return resolved
}

func compile(t *testing.T, source string, flags ...string) string {
	t.Helper()
	return harness.Compile(t, harness.Build{Source: "testdata/" + source, Flags: append(flags, "-w")})
}

func command(program, name string, env ...string) harness.Command {
	return harness.Command{Argv: []string{program, name}, Env: append(env, "OMP_TARGET_OFFLOAD=mandatory")}
}

// wantReport checks that a program ended by itself at its fault, with its output and one report.
func wantReport(t *testing.T, r harness.Result, texts ...string) harness.Result {
	t.Helper()
	r.WantFailure(t, texts...)
	if r.ExitCode != 1 || strings.Count(r.Stderr, "ferry: ") != 1 || !strings.Contains(r.Stdout, "before\n") || strings.Contains(r.Stdout, "after") {
		t.Errorf("want the output so far, one report and the status 1: %s", r)
	}
	return r
}

func wantAbsent(t *testing.T, r harness.Result, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Stderr, text) {
			t.Errorf("want no %q: %s", text, r)
		}
	}
}

// onEachDevice runs a test for each device and compiler, with the source compiled for them.
func onEachDevice(t *testing.T, source string, test func(t *testing.T, device, program string)) {
	for _, device := range harness.Devices() {
		target := harness.TargetOf(device)
		for _, clang := range target.Clangs() {
			t.Run(fmt.Sprintf("%s/clang%d", device, clang), func(t *testing.T) {
				t.Parallel()
				test(t, device, harness.Compile(t, harness.Build{Source: "testdata/" + source, Clang: clang, Target: target, Flags: []string{"-w"}}))
			})
		}
	}
}

func play(t *testing.T, source string, scenarios []scenario) {
	t.Parallel()
	onEachDevice(t, source, func(t *testing.T, device, program string) {
		for _, s := range scenarios {
			if s.devices != nil && !slices.Contains(s.devices, device) {
				continue
			}
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				texts := s.texts
				if harness.TargetOf(device) == harness.X86 {
					texts = append(slices.Clone(texts), s.exact...)
				}
				wantAbsent(t, wantReport(t, harness.Run(t, device, command(program, s.name, s.env...)), resolve(t, source, texts)...), s.never...)
			})
		}
	})
}

// onStandIn returns a program for the stand-in NVIDIA driver. The test is skipped in a bundle for a real GPU.
func onStandIn(t *testing.T, source string) string {
	t.Helper()
	needCPU(t)
	return standin.Disguise(t, compile(t, source), 90)
}

func needCPU(t *testing.T) {
	t.Helper()
	if !slices.Contains(harness.Devices(), "cpu") {
		t.Skip("it tests nothing of a GPU")
	}
}
