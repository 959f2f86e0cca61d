package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"ferry/internal/cli/runner"
	"ferry/internal/compiler/jobs"
	"ferry/internal/compiler/toolchain"
	"ferry/internal/host/installation"
)

var compilerNames = []string{"cc", "c++", "fortran"}

func compileCommand(name string, language toolchain.Language, example string) *cobra.Command {
	return &cobra.Command{
		Use:   name + " [" + language.Driver + " arguments]",
		Short: fmt.Sprintf("Compile %s with %s, with the offload flags filled in", language.Name, language.Driver),
		Long: fmt.Sprintf(`Compile %s with %s, with the offload flags filled in.

The result links to Ferry and runs by itself. %s chooses the compiler.
Where a build tool wants the compiler as one word, use ferry-%s.`, language.Name, language.Driver, language.Setting, name),
		Example:               example,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE:                  func(_ *cobra.Command, args []string) error { return compile(language, args) },
	}
}

func compile(language toolchain.Language, args []string) error {
	compiler, err := toolchain.Find(language)
	if err != nil {
		return err
	}
	return compileWith(compiler, args)
}

func compileWith(compiler toolchain.Compiler, args []string) error {
	tree, err := installation.Locate()
	if err != nil {
		return err
	}
	command, err := toolchain.Prepare(tree, compiler, args, presentGPUs)
	if err != nil {
		return err
	}
	for _, warning := range command.Warnings {
		fmt.Fprintln(os.Stderr, "ferry: warning:", warning)
	}
	if !jobs.Needed(command) {
		return runner.Exec(command.Argv(), command.Env)
	}
	err = jobs.Run(command, os.Stderr)
	// Unless the user chose the compiler, a link goes to one that can read all the objects.
	if newer := (*jobs.NewerObjectError)(nil); errors.As(err, &newer) && newer.OnlyLinks && os.Getenv(compiler.Language.Setting) == "" {
		if newest := toolchain.Newest(compiler.Language); newest.Version > compiler.Version {
			return compileWith(newest, args)
		}
	}
	if !errors.Is(err, jobs.ErrInGPUCode) || !command.GPUs.Unasked {
		return quietly(err)
	}
	if !errors.Is(err, jobs.ErrFailed) {
		fmt.Fprintln(os.Stderr, "ferry:", err)
	}
	// The files of one program must all have a GPU's code, or none may.
	if !command.GPUs.Whole {
		return errors.New("that failed for this machine's GPU; to build for the CPU devices alone, set FERRY_OFFLOAD_ARCH=none and rebuild every file")
	}
	fmt.Fprintln(os.Stderr, "ferry: warning: not building for this machine's GPU, since that failed as above")
	return compileWith(compiler, append(args, "--offload-arch=none"))
}

// quietly leaves only an exit status of a failure that a compiler has explained.
func quietly(err error) error {
	if errors.Is(err, jobs.ErrFailed) {
		return exitStatus(1)
	}
	return err
}
