// Package libomp_test runs target tasks on each libomp that can be installed, over the stand-in driver.
package libomp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ferry/test/harness"
	"ferry/test/standin"
)

// chain is how many dependent regions testdata/order.c starts with.
const chain = 10

// runOrder runs testdata/order.c, and returns how many kernels were launched before the first had ended.
func runOrder(t *testing.T, env ...string) (harness.Result, int) {
	t.Helper()
	result, calls := standin.Driver{}.Trace(t, harness.Command{Argv: []string{build(t, "testdata/order.c")}, Env: env})
	result.WantOK(t)
	ended := slices.IndexFunc(calls, func(c standin.Call) bool { return c.Name == "cuEventQuery" })
	return result, len(calls[:max(ended, 0)].Named("cuLaunchKernel"))
}

func build(t *testing.T, source string) string {
	t.Helper()
	return standin.Disguise(t, harness.Compile(t, harness.Build{Source: source}), 90)
}

func TestTasksStartEarlyAndKeepTheirOrderOnEachLibomp(t *testing.T) {
	libraries := map[string]string{"debian-19": filepath.Join(harness.FindLLVM(t, 19).Lib(), "libomp.so.5")}
	for version := 20; version <= 23; version++ {
		libraries[fmt.Sprint("conda-forge-", version)] = harness.Tool(fmt.Sprintf("libomp-%d/lib/libomp.so", version))
	}
	for name, library := range libraries {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := os.Stat(library); err != nil {
				t.Fatalf("%v; run scripts/setup test", err)
			}
			folder := t.TempDir()
			if err := os.Symlink(library, filepath.Join(folder, "libomp.so.5")); err != nil {
				t.Fatal(err)
			}
			driver := standin.Driver{}.Env(t)
			path := driver[slices.IndexFunc(driver, func(pair string) bool { return strings.HasPrefix(pair, "LD_LIBRARY_PATH=") })] + ":" + folder

			result, launched := runOrder(t, path, "LD_DEBUG=libs")
			result.WantStderr(t, "calling init: "+filepath.Join(folder, "libomp.so.5"))
			if launched != chain {
				t.Errorf("%d of %d kernels were launched before the first had ended", launched, chain)
			}
			mixed := build(t, "../programs/concurrent_target_and_host_tasks_keep_their_order.c")
			standin.Driver{}.Run(t, harness.Command{Argv: []string{mixed}, Env: []string{path}}).WantOK(t)
		})
	}
}

func TestNoTaskStartsEarlyOnALibompWithOtherNodes(t *testing.T) {
	t.Parallel()
	other := harness.Compile(t, harness.Build{
		Source: "testdata/other_layout.c", Target: harness.Host, Shared: true, Flags: []string{"-Wl,--no-as-needed", "-lomp"},
	})
	if _, launched := runOrder(t, "LD_PRELOAD="+other); launched != 1 {
		t.Errorf("%d kernels were launched before the first had ended", launched)
	}
}

func TestToolSeesOnlyTheTasksOfTheProgram(t *testing.T) {
	t.Parallel()
	tool := harness.Compile(t, harness.Build{Source: "testdata/task_counter.c", Target: harness.Host, Shared: true})
	if result, _ := runOrder(t, "OMP_TOOL_LIBRARIES="+tool); result.Stderr != fmt.Sprintln(chain+3*3, "tasks") {
		t.Errorf("want %d tasks: %s", chain+3*3, result)
	}
}
