// Package cli is the ferry command: its subcommands, their flags and their exit statuses. Each
// subcommand has a file of its own.
package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/compiler/jobs"
	"ferry/internal/compiler/toolchain"
	"ferry/internal/host/limit"
)

// Main runs the subcommand that the process's arguments name, and returns the exit status.
func Main(version string) int {
	startPoller()
	root := rootCommand(version)
	// ferry-cc and its kin are links to ferry, for build tools that want a compiler's name in one word.
	if name, ok := strings.CutPrefix(filepath.Base(os.Args[0]), "ferry-"); ok && slices.Contains(compilerNames, name) {
		root.SetArgs(append([]string{name}, os.Args[1:]...))
	}
	execute := root.Execute
	if jobs.IsNVIDIATool(os.Args[0]) {
		execute = func() error { return quietly(jobs.RunNVIDIATool(os.Args)) }
	}
	err := execute()
	if err == nil {
		return 0
	}
	if !errors.As(err, new(exitStatus)) {
		fmt.Fprintln(os.Stderr, "ferry: error:", err)
		if limits := limit.Behind(err.Error()); limits != "" {
			fmt.Fprintln(os.Stderr, " ", limits)
		}
	}
	var coded interface{ ExitCode() int }
	if errors.As(err, &coded) && coded.ExitCode() > 0 {
		return coded.ExitCode()
	}
	return 1
}

func rootCommand(version string) *cobra.Command {
	root := &cobra.Command{
		Use:           "ferry",
		Short:         "Ferry runs the offloaded regions of OpenMP and OpenACC programs on GPUs and CPUs",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	root.AddCommand(
		runCommand(),
		checkCommand(),
		profileCommand(),
		recordCommand(),
		replayCommand(),
		compileCommand("cc", toolchain.C, "  ferry cc -O2 app.c -o app\n  ferry cc -O2 --offload-arch=sm_90 app.c -o app"),
		compileCommand("c++", toolchain.CXX, "  CXX=ferry-c++ cmake -B build"),
		compileCommand("fortran", toolchain.Fortran, "  ferry fortran -O2 app.f90 -o app"),
		precompileCommand(),
		compileBitcodeCommand(),
		doctorCommand(),
	)
	return root
}

// exitStatus ends ferry with that status and no message, for a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }
func (s exitStatus) ExitCode() int { return int(s) }
