package jobs

import (
	"path/filepath"
	"slices"
	"strings"
)

// job is one command that clang's driver would run.
type job []string

// parseJobs reads the output of "clang -###". It also returns the driver's own warnings.
func parseJobs(listing string) (jobs []job, messages []string) {
	for listing != "" {
		if strings.HasPrefix(listing, ` "`) {
			var j job
			j, listing = parseJob(listing)
			jobs = append(jobs, j)
			continue
		}
		var line string
		if line, listing, _ = strings.Cut(listing, "\n"); strings.Contains(line, "warning: ") || strings.Contains(line, "error: ") {
			messages = append(messages, line)
		}
	}
	return jobs, messages
}

// parseJob reads quoted arguments up to the end of the line. An argument may hold a line break.
func parseJob(text string) (j job, rest string) {
	for strings.HasPrefix(text, ` "`) {
		var argument []byte
		i := 2
		for ; i < len(text) && text[i] != '"'; i++ {
			if text[i] == '\\' && i+1 < len(text) {
				i++
			}
			argument = append(argument, text[i])
		}
		j, text = append(j, string(argument)), text[min(i+1, len(text)):]
	}
	_, rest, _ = strings.Cut(text, "\n")
	return j, rest
}

// value returns the argument after an option, or "".
func (j job) value(option string) string {
	if i := slices.Index(j, option); i >= 0 && i+1 < len(j) {
		return j[i+1]
	}
	return ""
}

// without returns the job less some options, each followed by the given number of values.
func (j job) without(values int, options ...string) job {
	var kept job
	for i := 0; i < len(j); i++ {
		if slices.Contains(options, j[i]) {
			i += values
		} else {
			kept = append(kept, j[i])
		}
	}
	return kept
}

func (j job) name() string { return filepath.Base(j[0]) }

func (j job) isDevicePass() bool { return slices.Contains(j, "-fopenmp-is-target-device") }

func (j job) isForX86() bool { return strings.HasPrefix(j.value("-triple"), "x86_64") }

func (j job) isForNVIDIA() bool { return strings.HasPrefix(j.value("-triple"), "nvptx") }

func (j job) isForGPU() bool {
	return j.isForNVIDIA() || strings.HasPrefix(j.value("-triple"), "amdgcn")
}

// deviceType returns OpenACC's name for what a device pass compiles for.
func (j job) deviceType() string {
	switch {
	case j.isForNVIDIA():
		return "nvidia"
	case j.isForGPU():
		return "radeon"
	}
	return "cpu"
}

func (j job) links() bool { return strings.HasPrefix(j.name(), "clang-linker-wrapper") }

func (j job) assumesFiniteMath() bool { return slices.Contains(j, "-menable-no-infs") }

func (j job) isBeforeCPlusPlus11() bool {
	return slices.ContainsFunc(j, func(option string) bool {
		return strings.HasPrefix(option, "-std=") && (strings.HasSuffix(option, "++98") || strings.HasSuffix(option, "++03"))
	})
}

// preprocessedLanguages maps the languages that can hold directives to their preprocessed forms.
var preprocessedLanguages = map[string]string{
	"c": "cpp-output", "cpp-output": "cpp-output", "c++": "c++-cpp-output", "c++-cpp-output": "c++-cpp-output",
}

// source returns the language and the file that a compiler job reads. The driver puts them last.
func (j job) source() (language, file string) {
	if n := len(j); n > 4 && (j[1] == "-cc1" || j[1] == "-fc1") && j[n-3] == "-x" {
		return j[n-2], j[n-1]
	}
	return "", ""
}

func (j job) readsSource() bool {
	language, _ := j.source()
	return language != "" && language != "ir"
}

var (
	codeKinds   = []string{"-emit-obj", "-emit-llvm", "-emit-llvm-bc", "-S"}
	outputKinds = append([]string{"-fsyntax-only"}, codeKinds...)
)

// frontEnd returns the job without what it says of its input and output.
func (j job) frontEnd() job { return j[:len(j)-3].without(0, outputKinds...).without(1, "-o") }

func (j job) compilesSource() bool {
	language, _ := j.source()
	return preprocessedLanguages[language] != "" && slices.ContainsFunc(j, func(argument string) bool { return slices.Contains(outputKinds, argument) })
}

// expandPragmas makes clang expand macros within pragmas that it does not know. The two macros
// that the option defines would mislead headers.
var expandPragmas = []string{"-fms-extensions", "-U_WCHAR_T_DEFINED", "-U_NATIVE_WCHAR_T_DEFINED"}

// preprocessing returns the job that writes j's preprocessed source to the standard output.
func (j job) preprocessing(input string) job {
	language, _ := j.source()
	options := j[:len(j)-3].without(0, outputKinds...).without(1, "-o", "-fopenmp-host-ir-file-path", "-serialize-diagnostic-file")
	if j.isDevicePass() { // The host's pass reports the warnings, and lists the dependencies.
		options = append(options.without(1, "-dependency-file"), "-w")
	}
	return slices.Concat(options, expandPragmas, job{"-E", "-o", "-", "-x", language, input})
}

// compiling returns the job that compiles a translated file in place of j's source.
func (j job) compiling(translated string) job {
	language, _ := j.source()
	options := j[:len(j)-3].without(1, "-include", "-imacros", "-include-pch", "-dependency-file", "-main-file-name")
	// Given a preprocessed file's own name, clang takes the name for debug information from its first line.
	options = append(options, "-main-file-name", filepath.Base(translated))
	// These warnings leave macros alone, but a preprocessed file no longer shows what was a macro.
	warningsOff := job{"-Wno-gnu-line-marker", "-Wno-parentheses-equality", "-Wno-self-assign", "-Wno-unused-value", "-Wno-tautological-compare", "-Wno-constant-logical-operand"}
	warningsOff = append(warningsOff, "-Wno-openmp-mapping") // OpenACC copies any class byte for byte
	return slices.Concat(options, warningsOff, job{"-x", preprocessedLanguages[language], translated})
}

// withoutOpenMPOptimizer keeps LLVM's OpenMP pass from an x86-64 device image. Written for GPUs, in
// LLVM 19 and 22 it can miss that a reduction inside a gang loop writes its variable. The job makes
// an object even under link-time optimization, which would run the pass after all.
func (j job) withoutOpenMPOptimizer() job {
	if kind := slices.Index(j, "-emit-llvm-bc"); kind >= 0 && slices.Contains(j, "-flto=full") && !slices.Contains(j, "-disable-llvm-passes") {
		j[kind] = "-emit-obj"
		j = j.without(0, "-flto=full", "-flto-unit")
	}
	return slices.Insert(j, 2, "-mllvm", "-openmp-opt-disable")
}
