// Package cli tests the ferry command as a user runs it.
package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"ferry/test/harness"
)

const whichRuntime = "testdata/which_runtime.c"

func ferry(t *testing.T, args ...string) harness.Result {
	t.Helper()
	return harness.Ferry(t, harness.Command{Argv: args})
}

func rpathProgram(t *testing.T, clang int) string {
	t.Helper()
	return harness.Compile(t, harness.Build{Source: whichRuntime, Clang: clang, Flags: []string{"-Wl,--disable-new-dtags"}})
}

func TestRunReplacesLLVMHoweverTheProgramFindsIt(t *testing.T) {
	t.Parallel()
	for _, clang := range harness.X86.Clangs() {
		runpath, rpath := harness.Compile(t, harness.Build{Source: whichRuntime, Clang: clang}), rpathProgram(t, clang)
		if harness.FindLLVM(t, clang).HasRuntime() {
			harness.Exec(t, harness.Command{Argv: []string{runpath}}).WantStdout(t, "ferry 0, llvm 1")
		}
		harness.Exec(t, harness.Command{Argv: []string{runpath}, Env: []string{"LD_LIBRARY_PATH=" + harness.Tree().Lib()}}).WantOK(t)
		for name, argv := range map[string][]string{
			"RUNPATH":                       {runpath},
			"RPATH":                         {rpath},
			"a script that resets the path": {"sh", "-c", `LD_LIBRARY_PATH=/nowhere "$0"`, rpath},
			"python":                        {"python3", "-c", "import subprocess, sys; subprocess.run(sys.argv[1], check=True)", rpath},
		} {
			t.Run(fmt.Sprintf("%s/clang%d", name, clang), func(t *testing.T) {
				if result := harness.Run(t, "", harness.Command{Argv: argv}).WantOK(t); result.Stderr != "" {
					t.Errorf("want silence: %s", result)
				}
			})
		}
	}
}

// copyTree copies the installation, or parts of it, into a folder of the given name, and returns its ferry command.
func copyTree(t *testing.T, name string, parts ...string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), name)
	script := `mkdir "$0" && cp -a "$@" "$0"`
	harness.Exec(t, harness.Command{Argv: append([]string{"sh", "-c", script, folder}, parts...), Dir: string(harness.Tree())}).WantSuccess(t)
	return filepath.Join(folder, "bin", "ferry")
}

func TestRunWorksFromAFolderWithASpace(t *testing.T) {
	t.Parallel()
	moved := copyTree(t, "mes outils été", "bin", "lib")
	if result := harness.Exec(t, harness.Command{Argv: []string{moved, "run", rpathProgram(t, 19)}}).WantOK(t); result.Stderr != "" {
		t.Errorf("want silence: %s", result)
	}
}

func TestRunRefusesATreeThatCannotWork(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"no lib": "runtime library is missing", "a:b": `has ':' in its path`} {
		harness.Exec(t, harness.Command{Argv: []string{copyTree(t, name, "bin"), "run", "true"}}).WantFailure(t, want)
	}
}

func TestRunPassesOnArgumentsStreamsAndStatus(t *testing.T) {
	script := `printf '[%s]' "$@" "$FERRY_DEVICE"; cat; echo oops >&2; exit 7`
	result := harness.Ferry(t, harness.Command{
		Argv:  []string{"run", "--device", "CPU, cpu", "sh", "-c", script, "sh", "--device", "", "a b", "--", "$HOME"},
		Stdin: "input",
	})
	if result.Stdout != "[--device][][a b][--][$HOME][CPU, cpu]input" || result.Stderr != "oops\n" || result.ExitCode != 7 {
		t.Error(result)
	}
}

func TestRunEndsByTheProgramsSignal(t *testing.T) {
	if result := ferry(t, "run", "--", "sh", "-c", "kill -TERM $$"); result.Signal != syscall.SIGTERM {
		t.Error(result)
	}
}

func TestRunPassesOnIgnoredSignals(t *testing.T) {
	script := `trap "" USR1 PIPE TERM; "$0" run sh -c 'kill -USR1 $$; kill -PIPE $$; kill -TERM $$; echo ok'`
	harness.Exec(t, harness.Command{Argv: []string{"sh", "-c", script, harness.Tree().Command()}}).WantOK(t)
}

func TestRunKeepsTheUsersLoaderSettings(t *testing.T) {
	lib := harness.Tree().Lib()
	command := harness.Command{Argv: []string{"sh", "-c", `echo "[$LD_LIBRARY_PATH][$LD_PRELOAD]"`}}
	harness.Run(t, "", withEnv(command, "LD_LIBRARY_PATH=/mine", "LD_PRELOAD=libm.so.6")).WantStdout(t, "["+lib+":/mine][libm.so.6:")
	// An empty item would make the loader search the current folder.
	harness.Run(t, "", withEnv(command, "LD_LIBRARY_PATH=")).WantStdout(t, "["+lib+"]")
}

func withEnv(command harness.Command, env ...string) harness.Command {
	command.Env = env
	return command
}

func TestRunExplainsMistakes(t *testing.T) {
	script := harness.WriteFile(t, "solver", "#!/bin/sh\n")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"run"}, 1, "no program named"},
		{[]string{"run", "--device", "gpu", "true"}, 1, `"gpu" is not a kind of device; choose from`},
		{[]string{"run", "--devise", "cpu", "true"}, 1, "unknown flag: --devise; see 'ferry run --help'"},
		{[]string{"run", "solver"}, 127, "did you mean ./solver?"},
		{[]string{"run", "./absent"}, 127, "cannot run ./absent: no such file"},
		{[]string{"run", "/etc/passwd"}, 126, "permission denied"},
		{[]string{"run", harness.WriteFile(t, "crlf.sh", "#!/bin/sh\r\n")}, 127, "does not end in CRLF"},
		{[]string{"run", harness.WriteFile(t, "bare.sh", "echo\n")}, 126, "must start with a #! line"},
		{[]string{"rnu"}, 1, "Did you mean this?\n\trun"},
	} {
		result := harness.Ferry(t, harness.Command{Argv: c.args, Dir: filepath.Dir(script)})
		if result.WantFailure(t, c.want).ExitCode != c.status {
			t.Errorf("want exit status %d: %s", c.status, result)
		}
	}
}

func TestVersionNamesTheCommit(t *testing.T) {
	result := ferry(t, "--version").WantSuccess(t)
	if !regexp.MustCompile(`^ferry version \d+\.\d+\.\d+ \(commit [0-9a-f]{12}(-dirty)?\)\n$`).MatchString(result.Stdout) {
		t.Error(result)
	}
}
