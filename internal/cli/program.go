package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/cli/runner"
	"ferry/internal/device/kinds"
)

var deviceKinds = func() (names []string) {
	for _, kind := range kinds.All {
		names = append(names, kind.Name)
	}
	return names
}()

// programFlags are the flags of every command that starts the user's program.
type programFlags struct {
	device     string
	gpuPerRank bool
}

// takeProgram makes command take its flags and then PROGRAM [ARGUMENT...].
func takeProgram(command *cobra.Command) {
	command.Flags().SetInterspersed(false)
	command.Args = func(command *cobra.Command, argv []string) error {
		if len(argv) == 0 {
			return fmt.Errorf("no program named; usage: %s", command.UseLine())
		}
		return nil
	}
}

// addProgramFlags makes command take the shared flags and then PROGRAM [ARGUMENT...].
func addProgramFlags(command *cobra.Command) *programFlags {
	flags := new(programFlags)
	takeProgram(command)
	command.Flags().StringVar(&flags.device, "device", "",
		"the `KIND` of device, or several with commas between: "+strings.Join(deviceKinds, ", "))
	command.Flags().BoolVar(&flags.gpuPerRank, "gpu-per-rank", false, "show each MPI rank one GPU, chosen by its rank on the host")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("device",
		cobra.FixedCompletions(deviceKinds, cobra.ShellCompDirectiveNoFileComp)))
	return flags
}

// environment returns the program's environment, with the command's own NAME=value settings added.
func (f *programFlags) environment(settings ...string) ([]string, error) {
	if f.device != "" {
		for kind := range strings.SplitSeq(f.device, ",") {
			if !slices.Contains(deviceKinds, strings.ToLower(strings.TrimSpace(kind))) {
				return nil, fmt.Errorf("--device: %q is not a kind of device; choose from %s", kind, strings.Join(deviceKinds, ", "))
			}
		}
		settings = append(settings, "FERRY_DEVICE="+f.device)
	}
	if f.gpuPerRank {
		visible, err := gpuOfRank()
		if err != nil {
			return nil, fmt.Errorf("--gpu-per-rank: %w", err)
		}
		settings = append(settings, visible...)
	}
	return runner.Prepare(settings...)
}
