package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"ferry/internal/cli/runner"
	"ferry/internal/host/rank"
	"ferry/internal/tools/profile"
)

const defaultProfileFolder = "ferry-profile"

type profileFlags struct {
	*programFlags
	folder, trace          string
	noHash, timeAll, merge bool
}

func profileCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "profile [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Show where a program's offloading takes its time, and what is wasted",
		Long: `Run a program, with no rebuild, and show where its offloading takes its time.

It prints a table by source line and the waste that it finds, and writes trace.json for
Perfetto and report.html for a browser. Under MPI each rank writes DIR/rank-N, and
'ferry profile --merge DIR' makes one report of them all.`,
		Example: "  ferry profile -- ./app input.dat\n  mpirun -n 4 ferry profile -o job -- ./app\n  ferry profile --merge job",
	}
	flags := profileFlags{programFlags: addProgramFlags(command)}
	command.Flags().StringVarP(&flags.folder, "output", "o", "", "the `DIR` to write (default "+defaultProfileFolder+", or the folder being merged)")
	command.Flags().BoolVar(&flags.noHash, "no-hash", false, "do not hash transfers: faster, but finds no duplicate-transfer or round-trip")
	command.Flags().BoolVar(&flags.timeAll, "time-all", false, "have the device time every kernel and copy, and not a sample of the short ones")
	command.Flags().BoolVar(&flags.merge, "merge", false, "run nothing, and make one report of the profile folders or logs that follow")
	command.Flags().StringVar(&flags.trace, "trace", "", "with --merge, write only the trace, to `FILE`")
	command.MarkFlagsMutuallyExclusive("trace", "output")
	needsProgram := command.Args
	command.Args = func(command *cobra.Command, arguments []string) error {
		if flags.merge {
			return nil
		}
		return needsProgram(command, arguments)
	}
	command.RunE = func(command *cobra.Command, arguments []string) error {
		switch {
		case flags.merge:
			// No program follows, so flags may come after the folders.
			command.Flags().SetInterspersed(true)
			if err := command.Flags().Parse(arguments); err != nil {
				return err
			}
			return flags.mergeProfiles(command.Flags().Args())
		case flags.trace != "":
			return errors.New("--trace needs --merge; a run writes its trace into the folder that -o names")
		}
		return flags.profileProgram(arguments)
	}
	return command
}

func (f *profileFlags) profileProgram(argv []string) error {
	number, inJob, err := rank.Global(os.Getenv)
	if err != nil {
		return err
	}
	job := cmp.Or(f.folder, defaultProfileFolder)
	folder := job
	if inJob {
		folder = profile.RankFolder(job, number)
	}
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	env, err := f.environment("FERRY_PROFILE="+absolute,
		"FERRY_PROFILE_HASH="+strconv.FormatBool(!f.noHash), "FERRY_PROFILE_TIME_ALL="+strconv.FormatBool(f.timeAll))
	if err != nil {
		return err
	}
	if _, err := runner.Find(argv[0]); err != nil { // a typing mistake must not cost the last profile
		return err
	}
	if ranks, known, _ := rank.Size(os.Getenv); !inJob { // without a size, --merge warns of leftovers
		err = profile.RemoveLeftovers(job, 0)
	} else if number == 0 && known {
		err = profile.RemoveLeftovers(job, ranks)
	}
	if err = cmp.Or(err, profile.Prepare(folder)); err != nil {
		return fmt.Errorf("cannot write a profile: %w", err)
	}
	state, err := runner.Supervise(argv, env)
	if err != nil {
		return err
	}
	run := profile.Run{Command: argv, Ended: time.Now()}
	if !state.Success() {
		run.Failure = state.String()
	}
	summary, err := reportRun(run, folder)
	if inJob && number > 0 {
		summary = "" // one table is enough for a terminal
	} else if inJob && err == nil {
		summary += fmt.Sprintf("for all ranks: ferry profile --merge %s\n", job)
	}
	fmt.Fprint(os.Stderr, summary)
	if state.Success() {
		return err
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "ferry: error:", err)
	}
	return exitStatus(runner.ShellStatus(state))
}

func reportRun(run profile.Run, folder string) (summary string, err error) {
	p, err := run.Load(folder)
	if unsaved := run.Save(folder); err != nil {
		return "", err
	} else if unsaved != nil { // a full disk must not cost the table too
		return p.Summary(), unsaved
	}
	return saveReport(p, folder)
}

func saveReport(p *profile.Profile, folder string) (summary string, err error) {
	summary = p.Summary()
	if err := p.Save(folder); err != nil {
		return summary, err
	}
	return summary + fmt.Sprintf("report: %s\ntrace:  %s\n", filepath.Join(folder, profile.PageFile), filepath.Join(folder, profile.TraceFile)), nil
}

func (f *profileFlags) mergeProfiles(paths []string) error {
	if len(paths) == 0 {
		paths = []string{cmp.Or(f.folder, defaultProfileFolder)}
	}
	p, err := profile.Merge(paths)
	if err != nil {
		return err
	}
	if f.trace != "" {
		return profile.WriteFile(f.trace, p.WriteTrace)
	}
	folder := defaultProfileFolder
	if info, err := os.Stat(paths[0]); err == nil && info.IsDir() && len(paths) == 1 {
		folder = paths[0]
	}
	summary, err := saveReport(p, cmp.Or(f.folder, folder))
	fmt.Print(summary)
	return err
}
