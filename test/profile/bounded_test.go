package profile_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"ferry/internal/tools/profile/eventlog"
	"ferry/test/harness"
)

func TestMemoryStaysBoundedOverTenMillionEvents(t *testing.T) {
	needCPU(t)
	folder := t.TempDir()
	program := harness.Compile(t, harness.Build{Source: "testdata/endless.c"})
	var report strings.Builder
	command := exec.CommandContext(t.Context(), harness.Tree().Command(), "profile", "--device", "cpu", "-o", folder, program)
	command.Env, command.Stderr = harness.Environ(), &report
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &report)
	}
	wantRow(t, report.String(), "total 2,500,000 ")
	wantRow(t, report.String(), "unused-transfer: .* 1,250,000 times")

	log, events := must(os.Open(must(filepath.Glob(folder + "/*.events"))[0])), 0
	defer log.Close()
	if err := eventlog.Read(log, func(*eventlog.Record) error { events++; return nil }); err != nil || events < 10_000_000 {
		t.Fatalf("%d events: %v", events, err)
	}
	for what, mebibytes := range map[string][2]int64{
		"the program": {must(strconv.ParseInt(strings.TrimSpace(string(output)), 10, 64)), 64},
		"the command": {command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10, 320},
		"the trace":   {must(os.Stat(filepath.Join(folder, "trace.json"))).Size() >> 20, 128},
		"the page":    {must(os.Stat(filepath.Join(folder, "report.html"))).Size() >> 20, 4},
	} {
		if t.Logf("%s: %d MiB", what, mebibytes[0]); mebibytes[0] > mebibytes[1] {
			t.Errorf("%s takes more than %d MiB", what, mebibytes[1])
		}
	}
}
