// Package kernels tests Ferry's device runtime, with programs that use all of OpenMP inside their kernels.
// Its own test runs them on NVIDIA GPUs, and package amd runs them on the emulator.
package kernels

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"ferry/test/harness"
)

// Runner runs a command on a GPU.
type Runner func(*testing.T, harness.Command) harness.Result

// A line "// prints: TEXT" says that the program prints TEXT. A line "// fails NAME: TEXT" says that, given NAME,
// it ends with TEXT in its report. HERE in a text stands for that line's place, and NEXT for that of the next.
var expectation = regexp.MustCompile(`(?://|!) (?:prints|fails (\w+)): (.*)`)

// Test builds each program in each way for a target, and runs it. It must print "ok" if it has no argument.
func Test(t *testing.T, target harness.Target, run Runner) {
	t.Helper()
	sources, err := filepath.Glob(harness.Path("test/kernels/testdata/*.[cf]*"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("no programs found: %v", err)
	}
	for _, source := range sources {
		if filepath.Base(source) == "libdevice.f90" && target != harness.SM90 {
			continue
		}
		for _, v := range harness.DeviceRuntimeVariants() {
			if filepath.Ext(source) == ".f90" && v.Clang != 22 {
				continue // flang comes in no other version
			}
			t.Run(filepath.Base(source)+"/"+v.String(), func(t *testing.T) {
				t.Parallel()
				program := harness.Compile(t, harness.Build{Source: source, Target: target, Clang: v.Clang, Ferry: true, Flags: v.Flags})
				env := []string{"OMP_TARGET_OFFLOAD=mandatory", "LIBOMPTARGET_STACK_SIZE=8192", "LIBOMPTARGET_HEAP_SIZE=8388608"}
				wanted := expectations(t, source)
				run(t, harness.Command{Argv: []string{program}, Env: env}).WantOK(t).WantStdout(t, wanted[""]...)
				delete(wanted, "")
				for name, texts := range wanted {
					run(t, harness.Command{Argv: []string{program, name}, Env: env}).WantFailure(t, texts...)
				}
			})
		}
	}
}

// expectations returns the texts for each name, which is "" for what the program prints.
func expectations(t *testing.T, source string) map[string][]string {
	t.Helper()
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	place := func(line int) string { return filepath.Base(source) + ":" + strconv.Itoa(line) }
	wanted := map[string][]string{}
	for i, line := range strings.Split(string(text), "\n") {
		if match := expectation.FindStringSubmatch(line); match != nil {
			wanted[match[1]] = append(wanted[match[1]], strings.NewReplacer("HERE", place(i+1), "NEXT", place(i+2)).Replace(match[2]))
		}
	}
	return wanted
}
