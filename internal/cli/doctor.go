package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"ferry/internal/cli/doctor"
	"ferry/internal/device/kinds"
	"ferry/internal/host/installation"
)

func doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor [PROGRAM]",
		Short: "Show compilers, drivers, devices and a program's images, and what to install or change",
		Args:  cobra.MaximumNArgs(1),
	}
	selfTest := command.Flags().Bool("self-test", false, "also test each GPU, or the CPU devices if there is none")
	command.RunE = func(command *cobra.Command, args []string) error {
		tree, err := installation.Locate()
		if err != nil {
			return err
		}
		out, program := command.OutOrStdout(), ""
		if len(args) > 0 {
			program = args[0]
		}
		fmt.Fprintf(out, "Ferry %s in %s\n", command.Root().Version, tree)
		report := doctor.Examine(tree, kinds.All, program)
		if err := report.Write(out); err != nil {
			return err
		}
		passed := !*selfTest || doctor.SelfTest(tree, kinds.All, out)
		if !passed || !report.Healthy() {
			return exitStatus(1)
		}
		return nil
	}
	return command
}
