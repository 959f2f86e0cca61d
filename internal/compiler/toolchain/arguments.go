package toolchain

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const archSetting = "FERRY_OFFLOAD_ARCH"

// arguments is a compiler's command line, with what Ferry needs to know of it.
type arguments struct {
	passed       []string // all but the options that Ferry handles itself
	archs        []string // the values of --offload-arch
	cudaPath     string
	optimization string // the last -O option
	hasInput     bool
	hasObjects   bool // an input may hold code for any device
	preprocesses bool // the output is text about the source, not code
	compilesOnly bool
	ownTargets   string // the value of the user's -fopenmp-targets
	runtime      string // the value of --device-runtime
	choseLTO     bool
	static       bool
	openACC      bool
	reportLoops  bool
	synchronous  bool  // async directives are to end before the host goes on
	concurrent   bool  // DO CONCURRENT is to run on the device
	err          error // from the values of Ferry's own options
}

// takesValue lists the options whose value is the next argument, which so is neither an input nor an option.
var takesValue = []string{
	"-o", "-x", "-D", "-U", "-I", "-L", "-B", "-J", "-T", "-u", "-z", "-e", "-MF", "-MT", "-MQ", "-MJ",
	"-include", "-include-pch", "-imacros", "-isystem", "-idirafter", "-iquote", "-isysroot", "--sysroot",
	"-target", "-module-dir", "-mllvm", "--param", "--config",
}

func parseArguments(args []string) arguments {
	var a arguments
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, _ := strings.Cut(arg, "=")
		switch {
		case (slices.Contains(takesValue, arg) || strings.HasPrefix(arg, "-X")) && i+1 < len(args):
			a.passed = append(a.passed, arg)
			i++
		case arg == "--offload-arch" && i+1 < len(args):
			i++
			a.archs = append(a.archs, args[i])
			continue
		case name == "--offload-arch":
			a.archs = append(a.archs, value)
			continue
		case arg == "-fopenacc" || arg == "-fno-openacc":
			a.openACC = arg == "-fopenacc"
			continue
		case arg == "-fopenacc-report":
			a.reportLoops = true
			continue
		case isClaccOption(arg):
			a.err = errors.Join(a.err, checkClaccOption(arg))
			a.synchronous = a.synchronous || arg == fakeAsyncWait
			continue
		case name == "-fdo-concurrent-to-openmp":
			if a.concurrent = value == "device"; a.concurrent {
				continue
			}
		case name == "--device-runtime":
			a.runtime = strings.ToLower(value)
			continue
		case name == "--cuda-path":
			a.cudaPath = value
		case name == "-fopenmp-targets" || name == "--offload-targets":
			a.ownTargets = value
		case choosesLTO(arg):
			a.choseLTO = true
		case arg == "-E" || arg == "-M" || arg == "-MM":
			a.preprocesses = true
		case arg == "-c" || arg == "-S" || arg == "-fsyntax-only":
			a.compilesOnly = true
		case arg == "-static" || arg == "-static-pie":
			a.static = true
		case isOptimization(arg):
			a.optimization = arg
		case arg == "-" || !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "-l") || strings.HasPrefix(arg, "-Wl,"):
			a.hasInput = true
			a.hasObjects = a.hasObjects || !strings.HasPrefix(arg, "-") && slices.Contains([]string{".o", ".obj", ".a"}, filepath.Ext(arg))
		}
		a.passed = append(a.passed, args[i])
	}
	return a
}

func (a arguments) namesGPUs() bool { return a.archs != nil || os.Getenv(archSetting) != "" }

func (a arguments) hasOwnGPUTargets() bool {
	return strings.Contains(a.ownTargets, "nvptx") || strings.Contains(a.ownTargets, "amdgcn")
}

func choosesLTO(arg string) bool {
	return strings.HasPrefix(arg, "-foffload-lto") || arg == "-fno-offload-lto"
}

func isOptimization(arg string) bool {
	level, ok := strings.CutPrefix(arg, "-O")
	return ok && (level == "fast" || len(level) <= 1)
}

func (a arguments) optimizes() bool {
	return slices.Contains([]string{"-O2", "-O3", "-O4", "-Ofast", "-Os"}, a.optimization)
}
