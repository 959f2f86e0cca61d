package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/cli/runner"
	"ferry/internal/device/image"
	"ferry/internal/host/rank"
	"ferry/internal/tools/check/findings"
)

type checkFlags struct {
	json             string
	devices          int
	rules, ruleFiles []string
}

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Find a program's mapping bugs, with no GPU and no rebuild",
		Long: `Run a program's x86-64 image on the isolated device, and report its mapping bugs:
host-pointer, device-pointer, out-of-bounds, use-after-free, stale-data, uninitialized,
lost-write, and leak, which is only a note.

The exit status is the program's own if that is not 0, and else 1 if there is a finding.
Build with -g to get names and lines.`,
		Example: "  ferry check -- ./app input.dat\n  ferry check --suppress lost-write:scratch -- ./app\n  mpirun -n 4 ferry check --json findings.json -- ./app",
	}
	var flags checkFlags
	takeProgram(command)
	command.Flags().StringVar(&flags.json, "json", "", "write the findings to `FILE` too; MPI rank N puts .rank-N before its extension")
	command.Flags().StringArrayVar(&flags.rules, "suppress", nil, "ignore what a `RULE` matches: KIND, or KIND:SITE with a file, file:line, function or variable")
	command.Flags().StringArrayVar(&flags.ruleFiles, "suppressions", nil, "read rules from `FILE`, one on each line")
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
	all, status, err := f.run(argv, rules)
	if err != nil {
		return err
	}
	outcome := findings.Summarize(argv, status, all)
	outcome.Checked = outcome.Checked || hasImage
	if output != nil {
		if err := errors.Join(outcome.WriteJSON(output), output.Close()); err != nil {
			return fmt.Errorf("--json: %w", err)
		}
	}
	if !outcome.Checked && status == 0 {
		return fmt.Errorf("nothing was checked: %s loaded no x86-64 device image\n  fix: %s", argv[0], howToGetAnImage)
	}
	fmt.Fprintf(os.Stderr, "ferry check: %v\n", outcome)
	if status = cmp.Or(status, min(outcome.Errors, 1)); status != 0 {
		return exitStatus(status)
	}
	return nil
}

func (f *checkFlags) run(argv []string, rules string) (all []findings.Finding, status int, err error) {
	log, err := os.CreateTemp("", "ferry-check-")
	if err != nil {
		return nil, 0, err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	path, err := filepath.Abs(log.Name())
	if err != nil {
		return nil, 0, err
	}
	env, err := runner.Prepare("FERRY_DEVICE="+strings.Join(slices.Repeat([]string{"isolated"}, f.devices), ","),
		findings.LogVariable+"="+path, findings.RulesVariable+"="+rules)
	if err != nil {
		return nil, 0, err
	}
	state, err := runner.Supervise(argv, env)
	if err != nil {
		return nil, 0, err
	}
	all, err = findings.Read(path)
	return all, runner.ShellStatus(state), err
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
