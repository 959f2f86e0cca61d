package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/host/installation"
)

// Command is a compiler's command line with the offload flags filled in.
type Command struct {
	Compiler    Compiler
	Args        []string // after the compiler's own name
	Env         []string
	OpenACC     bool // the user wrote -fopenacc, which Args leaves out
	ReportLoops bool // the user wrote -fopenacc-report
	Synchronous bool // the user wrote -fopenacc-fake-async-wait
	// OffloadConcurrent says that the user wrote -fdo-concurrent-to-openmp=device, which Args leaves out too.
	OffloadConcurrent bool
	Warnings          []string // for the user, before the command runs
	// FortranDeviceLibrary is the linker wrapper's option that flang's x86-64 images need.
	FortranDeviceLibrary []string
	// GPUs is set if the command may build code for a GPU with Ferry's device runtime. Args alone cannot do that.
	GPUs *GPUs
}

// Argv returns the whole command line.
func (c Command) Argv() []string { return append([]string{c.Compiler.Path}, c.Args...) }

// Prepare turns the user's arguments into a command that builds an x86-64 device image, and one for each GPU
// that is present or named, and links to the Ferry in tree. presentGPUs is called only if it matters.
func Prepare(tree installation.Tree, compiler Compiler, args []string, presentGPUs func() []string) (Command, error) {
	a := parseArguments(expandResponseFiles(args, 0))
	command := Command{Compiler: compiler, OpenACC: a.openACC, ReportLoops: a.reportLoops, Synchronous: a.synchronous, OffloadConcurrent: a.concurrent}
	if a.err != nil {
		return command, a.err
	}
	// The linker wrapper looks for clang, lld and ptxas on PATH, where an older LLVM's may come first.
	path := filepath.Join(compiler.Prefix, "bin") + ":" + os.Getenv("PATH")
	if cuda := installation.FindCUDA(); cuda != "" {
		path += ":" + filepath.Join(cuda, "bin")
	}
	command.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "PATH=") })
	command.Env = append(command.Env, "PATH="+path)

	// Added linker options count as inputs, and would turn a question such as -v into a link.
	if !a.hasInput {
		command.Args = a.passed
		return command, nil
	}
	if a.static {
		return command, errors.New("a static program cannot offload, as Ferry and the GPU drivers are shared libraries; remove -static")
	}
	var added []string
	if !a.preprocesses {
		offload, err := command.offloadFlags(a, presentGPUs)
		if err != nil {
			return command, err
		}
		link, err := linkFlags(tree, compiler)
		if err != nil {
			return command, err
		}
		added = slices.Concat(added, offload, link)
	}
	if command.GPUs != nil { // the runtime is inlined into whole programs
		a.passed = slices.DeleteFunc(a.passed, choosesLTO)
	}
	// The added flags come first so that the user's override them. Each step of a build leaves some unused.
	command.FortranDeviceLibrary = []string{"--device-linker=" + HostTriple + "=" + filepath.Join(tree.Lib(), "libferry-flang-device.a")}
	if compiler.IsFlang() {
		command.Args = slices.Concat([]string{"-Qunused-arguments", "-fopenmp"}, added, a.passed)
	} else {
		command.Args = slices.Concat([]string{"--start-no-unused-arguments", "-fopenmp", "-isystem", tree.Include()},
			added, []string{"--end-no-unused-arguments"}, a.passed)
	}
	// Clang reduces complex numbers through libatomic, and does not link it. It must follow the objects that need it.
	if !a.preprocesses && !a.compilesOnly && !compiler.IsFlang() && compiler.canLink("libatomic.so") {
		command.Args = append(command.Args, "-Wl,--push-state,--as-needed,-latomic,--pop-state")
	}
	return command, nil
}

func linkFlags(tree installation.Tree, compiler Compiler) ([]string, error) {
	if err := tree.Check(); err != nil {
		return nil, err
	}
	if err := compiler.Check(); err != nil {
		return nil, err
	}
	libomp, err := compiler.hostRuntime()
	if err != nil {
		return nil, err
	}
	// DT_RPATH, unlike DT_RUNPATH, wins over the LD_LIBRARY_PATH that a cluster's LLVM module sets.
	flags := []string{"-Wl,--disable-new-dtags"}
	// LLVM 20 and 23 ask for a linker plugin that the x86-64 image has no use for, and that conda-forge's builds lack.
	if (compiler.Version == 20 || compiler.Version >= 23) && compiler.find("lib/LLVMgold.so") == "" {
		flags = append(flags, "-Wl,--device-compiler="+HostTriple+"=-fno-lto")
	}
	if compiler.Version >= 23 {
		flags = append(flags, "-Xlinker", "--device-linker="+HostTriple+"="+tree.ClangDeviceLibrary())
	}
	for _, folder := range []string{tree.Lib(), libomp} {
		flags = append(flags, "-L"+folder, "-Xlinker", "-rpath", "-Xlinker", folder)
	}
	return flags, nil
}

func (c *Command) offloadFlags(a arguments, presentGPUs func() []string) ([]string, error) {
	if !slices.Contains([]string{"", ferryRuntime, llvmRuntime}, a.runtime) {
		return nil, fmt.Errorf("--device-runtime=%s: choose %s or %s", a.runtime, ferryRuntime, llvmRuntime)
	}
	if c.Compiler.IsFlang() && a.hasOwnGPUTargets() {
		return nil, fmt.Errorf("-fopenmp-targets=%s: for Fortran, name GPUs with --offload-arch alone", a.ownTargets)
	}
	var flags []string
	var gpus map[Vendor][]string
	if a.ownTargets == "" {
		var err error
		if gpus, err = c.chooseGPUs(a, presentGPUs); err != nil {
			return nil, err
		}
		flags = c.Compiler.targetFlags(gpus)
	} else {
		for _, arch := range a.archs {
			flags = append(flags, "--offload-arch="+arch)
		}
	}
	if a.runtime == llvmRuntime {
		return append(flags, c.Compiler.llvmRuntimeFlags(a, gpus)...), nil
	}
	return append(flags, c.ferryRuntimeFlags(a, gpus)...), nil
}

// targetFlags ask for an x86-64 image, and one for each GPU. Flang's driver mixes up the architectures of
// several targets, so package jobs adds its GPUs.
func (c Compiler) targetFlags(gpus map[Vendor][]string) []string {
	triples := []string{HostTriple}
	if c.IsFlang() {
		return []string{"-fopenmp-targets=" + HostTriple}
	}
	// LLVM's OpenMP optimizer is written for GPUs. On x86-64 it can miss that a parallel region writes a variable.
	var flags []string
	for _, flag := range []string{"-Xclang=-mllvm", "-Xclang=-openmp-opt-disable"} {
		flags = append(flags, "-Xopenmp-target="+HostTriple, flag)
	}
	for _, vendor := range Vendors {
		if archs := gpus[vendor]; archs != nil {
			triples = append(triples, vendor.Triple)
			flags = append(flags, "-Xopenmp-target="+vendor.Triple, "--offload-arch="+strings.Join(archs, ","))
		}
	}
	if rocm := FindROCm(); gpus[AMD] != nil && rocm != "" {
		flags = append(flags, "--rocm-path="+rocm)
	} else if gpus[AMD] != nil {
		flags = append(flags, "-Xopenmp-target="+AMD.Triple, "-nogpulib")
	}
	return append(flags, "-fopenmp-targets="+strings.Join(triples, ","))
}

// chooseGPUs returns the architectures to build for. One that the user named must be possible; one that is
// only present is left out with a warning, since the program still runs on the CPU.
func (c *Command) chooseGPUs(a arguments, presentGPUs func() []string) (map[Vendor][]string, error) {
	source, named := "--offload-arch", strings.Join(a.archs, ",")
	if a.archs == nil {
		source, named = archSetting, os.Getenv(archSetting)
	}
	optional := !a.namesGPUs()
	if optional {
		named = "native"
	}
	archs, err := expandArchs(named, presentGPUs)
	if err != nil && !optional {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	gpus := map[Vendor][]string{}
	for _, arch := range archs {
		vendor, err := VendorOf(arch)
		if err == nil {
			err = c.Compiler.CanTarget(vendor, a.cudaPath)
		}
		if err == nil && a.runtime == llvmRuntime {
			err = c.Compiler.checkLLVMRuntime(vendor)
		}
		switch {
		case err == nil:
			gpus[vendor] = append(gpus[vendor], arch)
		case optional:
			c.Warnings = append(c.Warnings, fmt.Sprintf("not building for this machine's %s GPU: %v", arch, err))
		default:
			return nil, fmt.Errorf("%s=%s: %w", source, arch, err)
		}
	}
	return gpus, nil
}

// expandArchs returns the sorted, distinct architectures of a comma list, which may hold "native" and "none".
func expandArchs(list string, presentGPUs func() []string) ([]string, error) {
	var archs []string
	for item := range strings.SplitSeq(list, ",") {
		switch arch := strings.ToLower(strings.TrimSpace(item)); arch {
		case "none":
		case "native":
			present := presentGPUs()
			if len(present) == 0 {
				return nil, errors.New("native means this machine's GPUs, and it has none; name one, such as sm_90")
			}
			archs = append(archs, present...)
		default:
			archs = append(archs, arch)
		}
	}
	slices.Sort(archs)
	return slices.Compact(archs), nil
}
