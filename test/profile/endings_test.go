package profile_test

import (
	"bufio"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ferry/internal/tools/profile"
	"ferry/test/harness"
	"ferry/test/standin"
)

func TestProfileSurvivesHoweverTheProgramEnds(t *testing.T) {
	for pattern, want := range map[string]struct {
		status int
		words  string
	}{"crash": {139, "segmentation fault"}, "killed": {137, "killed"}, "status": {7, "exit status 7"}} {
		result, folder := onCPU(t).profile(t, pattern)
		if result.WantStderr(t, want.words, "duplicate-transfer: in[0:N]"); result.ExitCode != want.status {
			t.Errorf("want status %d: %s", want.status, result)
		}
		wantSpans(t, readTrace(t, filepath.Join(folder, "trace.json")), "kernel", 50)
	}
}

const hang = 200 * time.Millisecond

// interrupt signals ferry once its program is inside a kernel that never ends.
func interrupt(t *testing.T, signal syscall.Signal) (folder, stderr string) {
	folder = t.TempDir()
	var report strings.Builder
	command := exec.CommandContext(t.Context(), harness.Tree().Command(), "profile", "--device", "cpu", "-o", folder, onCPU(t).program, "stuck")
	command.Env, command.Stderr, command.SysProcAttr = harness.Environ(), &report, &syscall.SysProcAttr{Setsid: true}
	stdout := must(command.StdoutPipe())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	must(bufio.NewReader(stdout).ReadString('\n'))
	for deadline := time.Now().Add(30 * time.Second); must(profile.Load(folder)).Total().Calls < 51; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the kernel never began")
		}
	}
	for deadline := time.Now().Add(30 * time.Second); must(profile.Load(folder)).Total().KernelTime() < hang; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the kernel's time does not grow while it hangs")
		}
	}
	if err := command.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	// Wait returns only when the program too has let go of the standard error.
	if _ = command.Wait(); signal != syscall.SIGKILL && command.ProcessState.ExitCode() != 128+int(signal) {
		t.Errorf("after %v: %v", signal, command.ProcessState)
	}
	return folder, report.String()
}

func TestInterruptedRunShowsWhereItWas(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		folder, report := interrupt(t, signal)
		if signal == syscall.SIGKILL {
			report = harness.Ferry(t, harness.Command{Argv: []string{"profile", "--merge", folder}}).WantSuccess(t).Stdout
		}
		wantRow(t, report, "note: .* ended during the target at .*"+at("stuck"))
		wantRow(t, report, "line .*\n"+at("stuck")+` target 1 (\d{3} m|[\d.]+ )s `)
		wantSpans(t, readTrace(t, filepath.Join(folder, "trace.json")), "unfinished", 1)
	}
}

// wantFailure checks that the table and the page both repeat Ferry's report and name the construct.
func wantFailure(t *testing.T, result harness.Result, folder, place string, finishedKernels int) {
	t.Helper()
	printed, summary, _ := strings.Cut(result.WantFailure(t, "ferry: error: ").Stderr, "ferry: profile of ")
	merged := harness.Ferry(t, harness.Command{Argv: []string{"profile", "--merge", folder}}).WantSuccess(t).Stdout
	page := html.UnescapeString(string(must(os.ReadFile(filepath.Join(folder, "report.html")))))
	for _, text := range []string{summary, merged, page} {
		for line := range strings.Lines(printed[strings.Index(printed, "ferry: error: "):]) {
			if !strings.Contains(text, strings.TrimSpace(line)) {
				t.Errorf("%q is not in %.3000s", line, text)
			}
		}
		wantRow(t, text, ".* during the target at .*"+place)
	}
	events := readTrace(t, filepath.Join(folder, "trace.json"))
	wantSpans(t, events, "kernel", finishedKernels)
	if span := wantSpans(t, events, "unfinished", 1)[0]; !strings.HasSuffix(span.Args.Line, place) || span.Dur <= 0 {
		t.Errorf("%+v is not the kernel at %s", span, place)
	}
}

func TestFailedRunShowsTheReportAndTheKernelUnderWay(t *testing.T) {
	onEachDevice(t, func(t *testing.T, s subject) {
		if s.device == "cpu" || s.device == "isolated" {
			result, folder := s.profile(t, "trapped")
			wantFailure(t, result, folder, at("trapped"), 50)
			return
		}
		s = onStandin(t)
		s.env = standin.Driver{Fail: "cuLaunchKernel:3", Error: 700}.Env(t)
		result, folder := s.profile(t, "same")
		wantFailure(t, result, folder, at("same"), 2)
	})
}

func TestTimeoutShowsItsReportAndTheTimeOfTheHang(t *testing.T) {
	s := onCPU(t)
	s.env = []string{"FERRY_TIMEOUT=1"}
	result, folder := s.profile(t, "stuck")
	wantFailure(t, result, folder, at("stuck"), 50)
	wantRow(t, result.Stderr, at("stuck")+` target 1 [\d.]+ s `)
}

func TestMergeNamesTheRanksThatLeftNoLog(t *testing.T) {
	s, job := onCPU(t), t.TempDir()
	for _, rank := range []int{0, 2} {
		s.env = []string{fmt.Sprint("PMI_RANK=", rank), "PMI_SIZE=6"}
		if result, _ := s.profile(t, "same", "-o", job); strings.Contains(result.WantOK(t).Stderr, "missing") {
			t.Errorf("one rank's own summary misses the others: %s", result)
		}
	}
	must(os.Create(filepath.Join(job, "rank-2", "ferry-1-0.events"))).Close()
	harness.Ferry(t, harness.Command{Argv: []string{"profile", "--merge", job}}).WantSuccess(t).
		WantStdout(t, "only 2 of 6 ranks have a log; missing: rank 1, 3 to 5", "ferry-1-0.events is empty")
}

func fileNames(folder string) (names []string) {
	for _, entry := range must(os.ReadDir(folder)) {
		names = append(names, entry.Name())
	}
	return names
}

func TestLLVMsVariableWritesTheTraceAndNothingElse(t *testing.T) {
	for rank, name := range map[string]string{"": "My Trace.json", "3": "My Trace.rank-3.json"} {
		folder := t.TempDir()
		env := []string{"LIBOMPTARGET_PROFILE=My Trace.json", "PMI_RANK=" + rank}
		result := harness.Run(t, "cpu", harness.Command{Argv: []string{onCPU(t).program, "wander"}, Dir: folder, Env: env}).WantOK(t)
		if names := fileNames(folder); !slices.Equal(names, []string{name}) || result.Stderr != "" {
			t.Fatalf("the folder holds %q: %s", names, result)
		}
		wantSpans(t, readTrace(t, filepath.Join(folder, name)), "kernel", 50)
	}
}

func TestProgramGoesOnWhenItsProfileCannotBeWritten(t *testing.T) {
	program := onCPU(t).program
	harness.Run(t, "cpu", harness.Command{Argv: []string{program, "same"}, Env: []string{"LIBOMPTARGET_PROFILE=" + t.TempDir() + "/absent/t.json"}}).
		WantOK(t).WantStderr(t, "warning: profile: nothing is recorded", "no such file or directory")

	folder := t.TempDir()
	limited := []string{"bash", "-c", `trap "" XFSZ; ulimit -f 300; exec "$0" many`, program}
	harness.Run(t, "cpu", harness.Command{Argv: limited, Env: []string{"FERRY_PROFILE=" + folder}}).
		WantOK(t).WantStderr(t, "the profile ends here", "file too large")
	if calls := must(profile.Load(folder)).Total().Calls; calls < 1000 || calls >= 10000 {
		t.Errorf("the log holds %d of 10000 calls", calls)
	}
	merged := harness.Ferry(t, harness.Command{Argv: []string{"profile", "--merge", folder}}).WantSuccess(t)
	if merged.WantStdout(t, "the log could not grow, as on a full disk", "lacks the rest of the run"); strings.Contains(merged.Stdout, "ended during") {
		t.Errorf("the program did not end there: %s", merged)
	}
}

func TestNewRunReplacesTheOldProfileOnly(t *testing.T) {
	s := onCPU(t)
	_, folder := s.profile(t, "same")
	notes := filepath.Join(folder, "my.events")
	must(os.Create(notes)).Close()
	harness.Ferry(t, harness.Command{Argv: []string{"profile", "-o", folder, "./absent"}}).WantFailure(t, "cannot run ./absent")
	must(os.Stat(filepath.Join(folder, "report.html")))
	result, _ := s.profile(t, "bounce", "-o", folder)
	wantRow(t, result.WantOK(t).Stderr, "total 50 ")
	must(os.Stat(notes))
}

func TestSmallerJobIsNotMergedWithTheRanksOfALargerOne(t *testing.T) {
	s, job := onCPU(t), t.TempDir()
	for _, size := range []int{3, 2} {
		for rank := range size {
			s.env = []string{fmt.Sprint("PMI_RANK=", rank), fmt.Sprint("PMI_SIZE=", size)}
			result, _ := s.profile(t, "same", "-o", job)
			result.WantOK(t)
		}
		merged := harness.Ferry(t, harness.Command{Argv: []string{"profile", "--merge", job, job + "/rank-1", "-o", t.TempDir()}})
		if wantRow(t, merged.WantSuccess(t).Stdout, fmt.Sprint("total ", 50*size, " ")); strings.Contains(merged.Stdout, "missing") {
			t.Errorf("no rank is missing: %s", merged)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	needCPU(t)
	file := harness.WriteFile(t, "notes.txt", "these are not events, only some words")
	for want, argv := range map[string][]string{
		"no program named":                {"profile"},
		"cannot write a profile":          {"profile", "-o", file, "true"},
		"--trace needs --merge":           {"profile", "--trace", "t.json", "true"},
		"holds no profile":                {"profile", "--merge", t.TempDir()},
		"is not a log of Ferry's events":  {"profile", "--merge", file},
		"ferry-profile: no such file or ": {"profile", "--merge"},
	} {
		harness.Ferry(t, harness.Command{Argv: argv, Dir: t.TempDir()}).WantFailure(t, want)
	}
	harness.Ferry(t, harness.Command{Argv: []string{"profile", "true"}, Dir: t.TempDir()}).WantSuccess(t).WantStderr(t, "nothing was offloaded")
}
