package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"ferry/internal/cli/runner"
	"ferry/internal/device/image"
	"ferry/internal/host/rank"
	"ferry/internal/tools/check/findings"
)

type checkFlags struct {
	json             string
	devices          int
	rules, ruleFiles []string
	skipped          []string
}

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Find a program's mapping bugs and races, with no GPU and no rebuild",
		Long: `Run a program's x86-64 image on the isolated device, and report its bugs: host-pointer,
device-pointer, out-of-bounds, use-after-free, stale-data, uninitialized, lost-write,
partly-mapped, missing-wait, race, and leak, which is only a note.

The exit status is the program's own if that is not 0, and else 1 if there is a finding.
Build with -g to get names and lines.`,
		Example: "  ferry check -- ./app input.dat\n  ferry check --suppress lost-write:scratch -- ./app\n  mpirun -n 4 ferry check --json findings.json -- ./app",
	}
	var flags checkFlags
	takeProgram(command)
	command.Flags().StringVar(&flags.json, "json", "", "write the findings to `FILE` too; MPI rank N puts .rank-N before its extension")
	command.Flags().StringArrayVar(&flags.rules, "suppress", nil, "ignore what a `RULE` matches: KIND, or KIND:SITE with a file, file:line, function or variable")
	command.Flags().StringArrayVar(&flags.ruleFiles, "suppressions", nil, "read rules from `FILE`, one on each line")
	command.Flags().StringSliceVar(&flags.skipped, "skip", nil, "leave out a `PART` of the check: races, or host for the host's accesses and the waits")
	command.Flags().IntVar(&flags.devices, "devices", 1, "show the program `N` devices")
	command.RunE = func(_ *cobra.Command, argv []string) error { return flags.check(argv) }
	return command
}

const (
	howToGetAnImage = "build it with `ferry cc` or `ferry c++`, or add x86_64-pc-linux-gnu to clang's -fopenmp-targets"
	mostDevices     = 8
)

func (f *checkFlags) check(argv []string) error {
	if f.devices < 1 || f.devices > mostDevices {
		return fmt.Errorf("--devices: %d is not from 1 to %d", f.devices, mostDevices)
	}
	for i, part := range f.skipped {
		if f.skipped[i] = strings.ToLower(strings.TrimSpace(part)); f.skipped[i] != findings.Races && f.skipped[i] != findings.HostAccesses {
			return fmt.Errorf("--skip: %q is no part of the check; choose %s or %s", part, findings.Races, findings.HostAccesses)
		}
	}
	rules, err := f.readRules()
	if err != nil {
		return err
	}
	hasImage, err := hasCheckableImage(argv[0])
	if err != nil {
		return err
	}
	output, err := f.createOutput()
	if err != nil {
		return fmt.Errorf("--json: %w", err)
	}
	outcome, err := f.run(argv, rules)
	if err != nil {
		outcome = findings.Summarize(argv, 1, nil)
		outcome.Unrecorded = err.Error()
	}
	outcome.Checked = outcome.Checked || hasImage && err == nil
	fmt.Fprint(os.Stderr, outcome.OtherPlaces())
	if output != nil {
		if failure := errors.Join(outcome.WriteJSON(output), output.Close()); failure != nil {
			err = errors.Join(err, fmt.Errorf("--json: %w", failure))
		}
	}
	if err != nil {
		return err
	}
	status := outcome.ExitStatus
	if status == 0 && (outcome.Errors > 0 || outcome.Unrecorded != "") {
		status = 1
	}
	if !outcome.Checked && outcome.ExitStatus == 0 && outcome.Unrecorded == "" {
		return fmt.Errorf("nothing was checked: %s loaded no x86-64 device image\n  fix: %s", argv[0], howToGetAnImage)
	}
	if fmt.Fprintf(os.Stderr, "ferry check: %v\n", outcome); status != 0 {
		return exitStatus(status)
	}
	return nil
}

func (f *checkFlags) run(argv []string, rules string) (*findings.Outcome, error) {
	log, err := os.CreateTemp("", "ferry-check-")
	if err != nil {
		return nil, fmt.Errorf("findings cannot be recorded in TMPDIR: %w", err)
	}
	defer os.Remove(log.Name())
	defer log.Close()
	path, err := filepath.Abs(log.Name())
	if err != nil {
		return nil, err
	}
	env, err := runner.Prepare("FERRY_DEVICE="+strings.Join(slices.Repeat([]string{"isolated"}, f.devices), ","),
		findings.LogVariable+"="+path, findings.RulesVariable+"="+rules, findings.SkipVariable+"="+strings.Join(f.skipped, ","))
	if err != nil {
		return nil, err
	}
	state, err := runner.Supervise(argv, env)
	if err != nil {
		return nil, err
	}
	all, err := findings.Read(path)
	outcome := findings.Summarize(argv, runner.ShellStatus(state), all)
	if err != nil {
		outcome.Unrecorded = err.Error()
	}
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		outcome.Signal = cmp.Or(unix.SignalName(status.Signal()), strconv.Itoa(int(status.Signal())))
	}
	return outcome, nil
}

// readRules returns all rules as one text, and names the source of a bad one.
func (f *checkFlags) readRules() (string, error) {
	text := strings.Join(f.rules, "\n")
	if _, err := findings.ParseRules(text); err != nil {
		return "", fmt.Errorf("--suppress: %w", err)
	}
	for _, path := range f.ruleFiles {
		more, err := os.ReadFile(path)
		if err != nil {
			return "", fmt.Errorf("--suppressions: %w", err)
		}
		text += "\n" + strings.TrimPrefix(string(more), "\ufeff")
		if _, err := findings.ParseRules(text); err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
	}
	return text, nil
}

// createOutput comes before the run, so that a bad path does not cost one.
func (f *checkFlags) createOutput() (*os.File, error) {
	number, inJob, err := rank.Global(os.Getenv)
	if f.json == "" || err != nil {
		return nil, err
	}
	path := f.json
	if extension := filepath.Ext(path); inJob {
		path = fmt.Sprintf("%s.rank-%d%s", strings.TrimSuffix(path, extension), number, extension)
	}
	return os.Create(path)
}

// hasCheckableImage refuses a program whose images are all for GPUs. One with none may load a library that has one.
func hasCheckableImage(program string) (bool, error) {
	path, err := runner.Find(program)
	if err != nil {
		return false, err
	}
	embedded, _ := image.Embedded(path) // a script is no ELF file
	var others []string
	for _, data := range embedded {
		if parsed, err := image.Parse(data); err == nil && parsed.Target == image.X86 {
			return true, nil
		} else if err == nil {
			others = append(others, parsed.String())
		}
	}
	if len(others) > 0 {
		return false, fmt.Errorf("%s has device code for %s, and checking needs an x86-64 image\n  fix: %s", program, strings.Join(others, ", "), howToGetAnImage)
	}
	return false, nil
}
