// Ferry is the command line of the Ferry offload runtime. Each command has a file of its own.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func main() {
	err := rootCommand().Execute()
	if err == nil {
		return
	}
	if !errors.As(err, new(exitStatus)) {
		fmt.Fprintln(os.Stderr, "ferry: error:", err)
	}
	var coded interface{ ExitCode() int }
	if errors.As(err, &coded) && coded.ExitCode() > 0 {
		os.Exit(coded.ExitCode())
	}
	os.Exit(1)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "ferry",
		Short:         "Ferry runs the offloaded regions of OpenMP and OpenACC programs on GPUs and CPUs",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	root.AddCommand(
		runCommand(),
	)
	return root
}

// exitStatus ends ferry with that status and no message, for a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }
func (s exitStatus) ExitCode() int { return int(s) }
