package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/cli/runner"
	"ferry/internal/host/installation"
	"ferry/internal/tools/recording"
)

func replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay [flags] DIR",
		Short: "Run recorded launches without their program, and compare the results",
		Long: `Run the launches that 'ferry record' stored, time them, and compare each result with the
recorded one. The exit status is 1 if any differs.

A recording holds code, and this runs it. Replay only what you would run as a program.`,
		Example: "  ferry replay saved\n  ferry replay --device cpu saved\n  ferry check -- ferry replay saved",
		Args:    cobra.ExactArgs(1),
	}
	var options recording.Options
	var program programFlags
	flags := command.Flags()
	flags.StringVar(&program.device, "device", "", "the `KIND` of device, if not the recorded one: "+strings.Join(deviceKinds, ", "))
	flags.StringVar(&options.Kernel, "kernel", "", "replay only the kernels with this `NAME` in their function's, or at FILE:LINE")
	flags.Uint32Var(&options.Teams, "teams", 0, "run with `N` teams")
	flags.Uint32Var(&options.Threads, "threads", 0, "run with at most `N` threads in a team")
	flags.IntVar(&options.Repeat, "repeat", 3, "run each launch `N` times")
	tolerance := flags.Float64("tolerance", 0, "the relative `DIFFERENCE` that counts as rounding (default 1e-4 for float, 1e-10 for double)")
	flags.Float64Var(&options.Absolute, "absolute-tolerance", 0, "an absolute `DIFFERENCE` that counts as rounding too")
	flags.StringVar(&options.Untyped, "untyped", "bytes", "the `TYPE` of memory that has no known one: "+strings.Join(recording.UntypedAs, ", "))
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		if options.Folder, options.Untyped = arguments[0], strings.ToLower(options.Untyped); flags.Changed("tolerance") {
			options.Tolerance = tolerance
		}
		switch {
		case options.Repeat < 1:
			return fmt.Errorf("--repeat: %d is less than 1", options.Repeat)
		case max(options.Teams, options.Threads) >= 1<<31:
			return fmt.Errorf("--teams and --threads go up to %d", 1<<31-1)
		case !(*tolerance >= 0 && options.Absolute >= 0 && max(*tolerance, options.Absolute) < 1e300):
			return fmt.Errorf("a tolerance is a number from 0 on, such as %g", 1e-6)
		case !slices.Contains(recording.UntypedAs, options.Untyped):
			return fmt.Errorf("--untyped: choose from %s", strings.Join(recording.UntypedAs, ", "))
		}
		return replay(options, &program)
	}
	return command
}

// replay becomes a process with the runtime in it, so that a debugger or profiler around the command follows.
func replay(options recording.Options, program *programFlags) error {
	launches, unfinished, err := recording.Find(options.Folder, options.Kernel)
	for _, folder := range unfinished {
		fmt.Fprintf(os.Stderr, "ferry: warning: %s is left out: its recording was cut off\n", folder)
	}
	switch {
	case err != nil:
		return err
	case len(launches) == 0 && options.Kernel != "":
		return fmt.Errorf("%s holds no launch of a kernel that matches %q", options.Folder, options.Kernel)
	case len(launches) == 0:
		return fmt.Errorf("%s holds no recorded launch; `ferry record -o %[1]s -- ./app` stores some", options.Folder)
	}
	if program.device == "" && os.Getenv("FERRY_DEVICE") == "" {
		program.device = launches[0].Device.Kind
	}
	env, err := program.environment(replaySettings(launches[0], options)...)
	if err != nil {
		return err
	}
	tree, err := installation.Locate()
	if err != nil {
		return err
	}
	text, err := json.Marshal(options)
	if err != nil {
		return err
	}
	return runner.Exec([]string{tree.Replayer(), string(text)}, env)
}

// replaySettings brings back the recorded settings that the user has not set. The CPU devices take their grid from settings.
func replaySettings(l *recording.Launch, options recording.Options) []string {
	pairs := []string{"FERRY_RECORD=", "FERRY_RUN_AHEAD=off", "OMP_TARGET_OFFLOAD=mandatory"}
	for _, name := range recording.KernelSettings {
		if value, recorded := l.Settings[name]; recorded && os.Getenv(name) == "" {
			pairs = append(pairs, name+"="+value)
		}
	}
	for name, count := range map[string]uint32{"OMP_NUM_TEAMS": options.Teams, "OMP_TEAMS_THREAD_LIMIT": options.Threads} {
		if count > 0 {
			pairs = append(pairs, name+"="+strconv.Itoa(int(count)))
		}
	}
	return pairs
}
