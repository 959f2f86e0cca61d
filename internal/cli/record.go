package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/cli/runner"
	"ferry/internal/host/rank"
	"ferry/internal/host/settings"
	"ferry/internal/tools/diagnose"
	"ferry/internal/tools/profile"
	"ferry/internal/tools/recording"
)

type recordFlags struct {
	*programFlags
	folder, kernel, limit string
	launch                uint64
}

func recordCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "record [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Store launches of a program's kernels, to replay them without it",
		Long: `Run a program, with no rebuild, and store the first launch of each kernel.

A launch's folder holds its images, arguments and grid, the device memory that it can
reach, and its result. Under MPI each rank writes DIR/rank-N.`,
		Example: "  ferry record -o saved -- ./app\n  ferry record -o saved --kernel solver.c:13 --launch 5000 -- ./app",
	}
	flags := recordFlags{programFlags: addProgramFlags(command)}
	command.Flags().StringVarP(&flags.folder, "output", "o", "ferry-recording", "the `DIR` to write")
	command.Flags().StringVar(&flags.kernel, "kernel", "", "record only the kernels with this `NAME` in their function's, or at FILE:LINE")
	command.Flags().Uint64Var(&flags.launch, "launch", 1, "record each kernel's `N`th launch")
	command.Flags().StringVar(&flags.limit, "limit", "16GiB", "the `SIZE` that one process may write")
	command.RunE = func(_ *cobra.Command, argv []string) error { return flags.record(argv) }
	return command
}

func (f *recordFlags) record(argv []string) error {
	number, inJob, err := rank.Global(os.Getenv)
	if err != nil {
		return err
	}
	folder := f.folder
	if inJob {
		folder = profile.RankFolder(folder, number)
	}
	env, err := f.recordingEnvironment(folder)
	if err != nil {
		return err
	}
	if _, err := runner.Find(argv[0]); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return fmt.Errorf("cannot write a recording: %w", err)
	}
	if earlier, err := recording.Folders(folder); err != nil || len(earlier) > 0 {
		return cmp.Or(err, fmt.Errorf("%s holds a recording already; remove it, or name another folder with -o", folder))
	}
	state, err := runner.Supervise(argv, env)
	if err != nil {
		return err
	}
	if err = f.summarize(folder); state.Success() {
		return err
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "ferry: error:", err)
	}
	return exitStatus(runner.ShellStatus(state))
}

func (f *recordFlags) recordingEnvironment(folder string) ([]string, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	flags := map[string]string{"FERRY_RECORD_LAUNCH": strconv.FormatUint(f.launch, 10), "FERRY_RECORD_LIMIT": f.limit}
	if _, bad := settings.Read(func(name string) string { return flags[name] }); len(bad) > 0 {
		return nil, fmt.Errorf("--%s %s: %w", strings.ToLower(strings.TrimPrefix(bad[0].Name, "FERRY_RECORD_")), bad[0].Value, bad[0].Reason)
	}
	pairs := []string{"FERRY_RECORD=" + absolute, "FERRY_RECORD_KERNEL=" + f.kernel}
	for name, value := range flags {
		pairs = append(pairs, name+"="+value)
	}
	return f.environment(pairs...)
}

func (f *recordFlags) summarize(folder string) error {
	launches, _, err := recording.Find(folder, "")
	switch {
	case err != nil:
		return err
	case len(launches) == 0 && f.kernel != "":
		return fmt.Errorf("nothing was recorded of launch %d of a kernel that matches %q; `ferry profile` lists the kernels and their launches", f.launch, f.kernel)
	case len(launches) == 0:
		return errors.New("nothing was recorded: no kernel's launch " + strconv.FormatUint(f.launch, 10) + " could be stored")
	}
	for _, l := range launches {
		line := fmt.Sprintf("%v: %s", l.Kernel, diagnose.Bytes(l.Bytes()))
		if l.After == nil {
			line += ", with no result"
		}
		fmt.Fprintln(os.Stderr, diagnose.Printable(strings.Join(append([]string{line}, l.Doubts...), "\n  note: ")))
	}
	fmt.Fprintf(os.Stderr, "ferry record: %s; to run them: ferry replay %s\n", recording.Count(len(launches), "launch"), folder)
	return nil
}
