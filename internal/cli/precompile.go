package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ferry/internal/cli/runner"
	"ferry/internal/compiler/jobs"
	"ferry/internal/compiler/toolchain"
	"ferry/internal/device/image"
	"ferry/internal/device/jit"
	"ferry/internal/host/settings"
)

func precompileCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "precompile [flags] FILE...",
		Short: "Compile the bitcode in programs and libraries into the cache, for machines that have no clang",
		Long: `Compile the bitcode in programs and libraries into the cache, for machines that have no clang.

Bitcode comes from -fopenmp-target-jit. Name each shared library that has some, too.
FERRY_JIT_CACHE names the cache's folder, and FERRY_JIT_CC the clang.`,
		Example: "  FERRY_JIT_CACHE=/project/cache ferry precompile --arch sm_90 ./app libsolver.so",
		Args:    cobra.MinimumNArgs(1),
	}
	named := command.Flags().StringSlice("arch", nil, "an `ARCH` such as sm_90, gfx90a or x86-64, or several with commas between (default: this machine's GPUs, or else x86-64)")
	command.RunE = func(command *cobra.Command, files []string) error {
		archs, err := chooseArchs(*named)
		if err != nil {
			return err
		}
		compiler := jit.New(settings.ReadJIT(os.Getenv))
		for _, file := range files {
			if err := precompile(command.OutOrStdout(), compiler, file, archs); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
		return nil
	}
	return command
}

func chooseArchs(named []string) (archs []string, _ error) {
	if len(named) == 0 {
		named = presentGPUs()
	}
	if len(named) == 0 {
		named = []string{string(image.X86)}
	}
	for _, name := range named {
		arch := strings.Replace(strings.ToLower(strings.TrimSpace(name)), "x86_64", string(image.X86), 1)
		if _, err := toolchain.VendorOf(arch); err != nil && arch != string(image.X86) {
			return nil, fmt.Errorf("--arch: %q is not an architecture; use a name such as sm_90, gfx90a or x86-64", name)
		}
		if strings.HasPrefix(arch, "sm_") {
			arch = strings.TrimRight(arch, "af") // a GPU does not call itself sm_90a
		}
		if arch = jit.Processor(arch); !slices.Contains(archs, arch) {
			archs = append(archs, arch)
		}
	}
	return archs, nil
}

func imagesIn(file string) (images []*image.Image, err error) {
	if _, missing := os.Stat(file); missing != nil {
		if file, err = runner.Find(file); err != nil {
			return nil, err
		}
	}
	embedded, err := image.Embedded(file)
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as a program or library: %w", err)
	}
	for _, data := range embedded {
		parsed, err := image.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("an image cannot be used: %w", err)
		}
		images = append(images, parsed)
	}
	if images == nil {
		return nil, errors.New("it holds no device image")
	}
	return images, nil
}

func precompile(out io.Writer, compiler *jit.Compiler, file string, archs []string) error {
	images, err := imagesIn(file)
	if err != nil {
		return err
	}
	var built []string
	for _, i := range images {
		built = append(built, i.String())
	}
	for _, arch := range archs {
		bitcode := jit.Choose(images, arch)
		if bitcode == nil && slices.Contains(built, arch) {
			fmt.Fprintf(out, "%s: %s is native already\n", file, arch)
			continue
		} else if bitcode == nil {
			return fmt.Errorf("it has no bitcode for %s, only %s; choose another --arch, or rebuild it for %[1]s", arch, strings.Join(built, ", "))
		}
		job, err := compiler.Plan(bitcode, arch)
		if lack, is := errors.AsType[*jit.NoToolError](err); is {
			return fmt.Errorf("%w\n  fix: %s", err, lack.Fix)
		}
		if _, err := job.Run(); err != nil {
			return fmt.Errorf("compiling its bitcode for %s: %w", arch, err)
		}
		outcome := "is now in"
		if job.Cached != nil {
			outcome = "was already in"
		}
		fmt.Fprintf(out, "%s: %s %s %s\n", file, arch, outcome, compiler.Folder)
	}
	return nil
}

func compileBitcodeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    jit.Subcommand + " PROCESSOR CLANG CUDA",
		Hidden: true,
		Args:   cobra.ExactArgs(3),
		RunE: func(_ *cobra.Command, args []string) error {
			bitcode, err := io.ReadAll(os.Stdin)
			if err != nil {
				return err
			}
			native, err := jobs.CompileBitcode(bitcode, args[0], args[1], args[2])
			if err == nil {
				_, err = os.Stdout.Write(native)
			}
			return err
		},
	}
}
