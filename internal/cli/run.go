package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"ferry/internal/cli/runner"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Run a program on Ferry in place of LLVM's offload runtime",
		Long: `Run a program on Ferry in place of LLVM's offload runtime, with no rebuild.

The program takes the place of this process, so it keeps the standard streams, the
signals and the exit status. Programs that it starts run on Ferry too.`,
		Example: "  ferry run -- ./app input.dat\n  ferry run --device isolated -- python3 solve.py",
	}
	flags := addProgramFlags(command)
	runAhead := command.Flags().Bool("run-ahead", false, "return from a region before its kernel ends, where the program cannot tell")
	command.RunE = func(_ *cobra.Command, argv []string) error {
		var settings []string
		if command.Flags().Changed("run-ahead") {
			settings = append(settings, "FERRY_RUN_AHEAD="+strconv.FormatBool(*runAhead))
		}
		env, err := flags.environment(settings...)
		if err != nil {
			return err
		}
		return runner.Exec(argv, env)
	}
	return command
}
