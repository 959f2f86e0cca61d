package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"ferry/test/harness"
)

// lowLimits go from where the shell can just start a program to where all of Ferry works.
var lowLimits = map[string][]int{
	"n": {4, 5, 6, 7, 8, 9, 10, 12, 16, 24, 48},
	"v": {20_000, 100_000, 400_000, 800_000, 1_200_000, 1_400_000, 1_600_000, 2_000_000, 16_000_000},
	"u": {1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 200},
}

// wantWorksOrNamesLimit returns whether the program worked.
func wantWorksOrNamesLimit(t *testing.T, result harness.Result, flag string, processes int) bool {
	t.Helper()
	if result.ExitCode == 0 {
		result.WantOK(t)
		return true
	}
	result.WantFailure(t, "`ulimit -"+flag+"`")
	if result.Signal != 0 || strings.Count(result.Stderr, "ferry: error") > processes || strings.Contains(result.Stderr, "goroutine") {
		t.Errorf("want at most one report from each process, and no crash: %s", result)
	}
	return false
}

// guest is a copy of Ferry and of a program that any user can run.
type guest struct{ folder, command, program string }

func newGuest(t *testing.T) guest {
	t.Helper()
	folder := t.TempDir()
	tree := string(harness.Tree())
	script := `cp -R "$0/bin" "$0/lib" . && cp "$1" limited && chmod -R a+rX . && chmod a+rx .. && mkdir -m 777 out`
	harness.Exec(t, harness.Command{Argv: []string{"sh", "-c", script, tree, compile(t, "limited.c")}, Dir: folder}).WantSuccess(t)
	return guest{folder, filepath.Join(folder, "bin", "ferry"), filepath.Join(folder, "limited")}
}

// run runs a command line under a limit. Root is exempt from -u, which counts all of a user's threads,
// so that limit is tried under an id that no user has.
func (g guest) run(t *testing.T, device, flag, script string) harness.Result {
	t.Helper()
	argv := []string{"bash", "-c", script, g.command, g.program}
	if flag == "u" {
		if _, err := exec.LookPath("setpriv"); err != nil || os.Getuid() != 0 {
			t.Skip("only root with setpriv can run as a user who has no other threads")
		}
		guests++
		argv = append([]string{"setpriv", "--reuid", strconv.Itoa(50000 + guests), "--clear-groups"}, argv...)
	}
	env := []string{"FERRY_DEVICE=" + device, "LD_LIBRARY_PATH=" + filepath.Join(g.folder, "lib"), "OMP_TARGET_OFFLOAD=mandatory"}
	return harness.Exec(t, harness.Command{Argv: argv, Env: env, Dir: g.folder, Timeout: 30 * time.Second})
}

// guests gives each run its own id, since a worker outlasts its program by a moment.
var guests int

func TestALowLimitIsLivedWithOrNamed(t *testing.T) {
	g := newGuest(t)
	starts := map[string]string{
		"by itself":     `ulimit -%s %d; LD_PRELOAD=lib/libomptarget.so exec "$1"`,
		"ferry run":     `ulimit -%s %d; exec "$0" run "$1"`,
		"ferry profile": `ulimit -%s %d; exec "$0" profile -o out/$$ "$1"`,
		"set later":     `LD_PRELOAD=lib/libomptarget.so exec "$1" %s %d`,
	}
	onEachCPUDevice(t, func(t *testing.T, device string) {
		for flag, values := range lowLimits {
			for name, script := range starts {
				t.Run(flag+" "+name, func(t *testing.T) {
					worked, processes := false, 1
					if name == "ferry profile" { // the command lives on beside the program
						processes++
					}
					for _, value := range values {
						worked = wantWorksOrNamesLimit(t, g.run(t, device, flag, fmt.Sprintf(script, flag, value)), flag, processes)
					}
					if needsNoLimit := device == "isolated" && flag == "v"; !worked && !needsNoLimit {
						t.Error("the highest of the limits must be enough")
					}
				})
			}
		}
	})
}
