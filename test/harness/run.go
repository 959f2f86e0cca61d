package harness

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Command is a process to run.
type Command struct {
	Argv    []string
	Env     []string // NAME=value pairs, added to the test's environment less its offload settings
	Dir     string
	Stdin   string
	Timeout time.Duration // a minute if zero; the test fails when it passes
}

// Result is how a process ended.
type Result struct {
	Argv           []string
	Stdout, Stderr string
	ExitCode       int            // -1 after a signal
	Signal         syscall.Signal // the signal that ended it, or zero
}

// Run runs a program under `ferry run --device device`; an empty device leaves the choice to Ferry.
func Run(t testing.TB, device string, c Command) Result {
	t.Helper()
	if os.Getenv("FERRY_TEST_PEER") != "" {
		return Exec(t, c)
	}
	c.Argv = append([]string{"run", "--device", device, "--"}, c.Argv...)
	return Ferry(t, c)
}

// Ferry runs the ferry command with c.Argv as its arguments.
func Ferry(t testing.TB, c Command) Result {
	t.Helper()
	c.Argv = append([]string{Tree().Command()}, c.Argv...)
	return Exec(t, c)
}

// Exec runs a command as it is. A program from Compile then runs on LLVM's runtime.
func Exec(t testing.TB, c Command) Result {
	t.Helper()
	if os.Getenv("FERRY_TEST_PACK") != "" {
		t.Skip("compiled for the bundle; it runs there")
	}
	return ExecTool(t, c)
}

// ExecTool is Exec for a command that must also run while a bundle is packed, such as a compiler.
func ExecTool(t testing.TB, c Command) Result {
	t.Helper()
	timeout := cmp.Or(c.Timeout, time.Minute)
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()

	var stdout, stderr strings.Builder
	process := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	process.Dir, process.Env = c.Dir, append(Environ(), c.Env...)
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader(c.Stdin), &stdout, &stderr
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	process.WaitDelay = 5 * time.Second
	if err := process.Run(); process.ProcessState == nil {
		t.Fatalf("%v; has `make build` run?", err)
	}

	result := Result{Argv: c.Argv, Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: process.ProcessState.ExitCode()}
	if status := process.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		result.Signal = status.Signal()
	}
	if ctx.Err() != nil {
		t.Fatalf("still running after %v: %s", timeout, result)
	}
	return result
}

// Environ returns the test's environment less the settings that would change what a program does.
func Environ() []string { return slices.DeleteFunc(os.Environ(), isSetting) }

// Settings returns the settings that Environ leaves out, for a test that passes them on.
func Settings() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool { return !isSetting(pair) })
}

func isSetting(pair string) bool {
	prefixes := []string{"FERRY_", "OMP_", "KMP_", "LIBOMP", "ACC_"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(pair, prefix) })
}

func (r Result) String() string {
	ending := fmt.Sprintf("exit status %d", r.ExitCode)
	if r.Signal != 0 {
		ending = "signal: " + r.Signal.String()
	}
	return fmt.Sprintf("%s\n%s\n--- stdout\n%s--- stderr\n%s", strings.Join(r.Argv, " "), ending, r.Stdout, r.Stderr)
}

// WantSuccess ends the test unless the process exited with 0.
func (r Result) WantSuccess(t testing.TB) Result {
	t.Helper()
	if r.ExitCode != 0 {
		t.Fatalf("want exit status 0: %s", r)
	}
	return r
}

// WantOK ends the test unless the process exited with 0 and the last line that it printed is "ok".
func (r Result) WantOK(t testing.TB) Result {
	t.Helper()
	if r.ExitCode != 0 || !strings.HasSuffix("\n"+r.Stdout, "\nok\n") {
		t.Fatalf("want \"ok\" and exit status 0: %s", r)
	}
	return r
}

// WantFailure ends the test unless the process failed, with each of texts in its standard error.
func (r Result) WantFailure(t testing.TB, texts ...string) Result {
	t.Helper()
	if r.ExitCode == 0 {
		t.Fatalf("want a failure: %s", r)
	}
	return r.wantIn(t, "stderr", r.Stderr, texts)
}

// WantStdout ends the test unless each of texts is in the standard output.
func (r Result) WantStdout(t testing.TB, texts ...string) Result {
	t.Helper()
	return r.wantIn(t, "stdout", r.Stdout, texts)
}

// WantStderr ends the test unless each of texts is in the standard error.
func (r Result) WantStderr(t testing.TB, texts ...string) Result {
	t.Helper()
	return r.wantIn(t, "stderr", r.Stderr, texts)
}

func (r Result) wantIn(t testing.TB, stream, output string, texts []string) Result {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Fatalf("want %q in %s: %s", text, stream, r)
		}
	}
	return r
}
