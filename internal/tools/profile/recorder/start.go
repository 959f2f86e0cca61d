package recorder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"ferry/internal/host/installation"
	"ferry/internal/host/rank"
	"ferry/internal/host/settings"
	"ferry/internal/tools/profile/eventlog"
	"ferry/internal/tools/stopwatch"
)

// Recording is a process's log.
type Recording struct {
	recorder *recorder
	// Finish, unless nil, must be called when the program exits, with the installation that holds the ferry command.
	Finish func(installation.Tree)
}

// Report keeps the text of an error or a warning that Ferry has printed.
func (r *Recording) Report(text string, isError bool) {
	record := eventlog.Record{Kind: eventlog.Report, Time: stopwatch.Now(), Texts: eventlog.Pieces(text)}
	if isError {
		record.Flags = eventlog.Failed
	}
	r.recorder.writeOne(record)
}

// Start begins the recording that the settings ask for, or returns nil. No failure stops the program: each
// goes to warn.
func Start(chosen settings.Profile, getenv func(string) string, warn func(error)) *Recording {
	if chosen.Folder == "" && chosen.Trace == "" {
		return nil
	}
	number, inJob, _ := rank.Global(getenv) // a launcher's bad variable only costs the profile its label
	ranks, _, _ := rank.Size(getenv)
	if !inJob {
		number, ranks = -1, 0
	}
	folder, trace := chosen.Folder, ""
	var err error
	if folder == "" {
		trace, err = filepath.Abs(traceOfRank(chosen.Trace, number)) // the program may change its folder
		folder, chosen.Hash = filepath.Dir(trace), false
	} else {
		err = os.MkdirAll(folder, 0o777)
	}
	var log *eventlog.Writer
	if err == nil {
		log, err = eventlog.Create(folder)
	}
	if err != nil {
		warn(fmt.Errorf("nothing is recorded: %w", err))
		return nil
	}
	recording := &Recording{recorder: record(log, chosen, number, ranks, warn)}
	if trace == "" {
		return recording
	}
	recording.Finish = func(tree installation.Tree) {
		if err := convert(tree, log.Path(), trace); err != nil {
			warn(fmt.Errorf("%s was not written, and its events are in %s: %w", trace, log.Path(), err))
		}
	}
	return recording
}

func traceOfRank(path string, rank int) string {
	if rank < 0 {
		return path
	}
	extension := filepath.Ext(path)
	return fmt.Sprintf("%s.rank-%d%s", strings.TrimSuffix(path, extension), rank, extension)
}

// convert has the ferry command make a trace of a log, which it then removes.
func convert(tree installation.Tree, log, trace string) error {
	argv := []string{tree.Command(), "profile", "--merge", "--trace", trace, log}
	pid, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Files: []uintptr{0, 1, 2}})
	if err != nil {
		return fmt.Errorf("%s: %w", argv[0], err)
	}
	// If the program reaps children itself, the wait ends with ECHILD and the status stays 0.
	var status syscall.WaitStatus
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(pid, &status, 0, nil)
	}
	if !status.Exited() || status.ExitStatus() != 0 {
		return errors.New("the ferry command failed")
	}
	return os.Remove(log)
}
