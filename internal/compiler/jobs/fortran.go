package jobs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/compiler/fortran/acc"
	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/omp"
	"ferry/internal/compiler/mend"
	"ferry/internal/compiler/toolchain"
)

// withFortranMended returns the job that does j's work from flang's MLIR, once that has its OpenACC translated
// and its OpenMP corrected.
func (b *build) withFortranMended(j job) (job, error) {
	if b.kernelFiles = map[int]string{}; !j.readsSource() {
		return j, nil
	}
	if b.OpenACC {
		library, err := b.openACCLibrary()
		if err != nil {
			return nil, err
		}
		j = slices.Concat(j[:len(j)-3], acc.FrontEndFlags, job{"-I", library, "-fintrinsic-modules-path", library}, j[len(j)-3:])
	}
	language, file := j.source()
	if !strings.HasPrefix(language, "f") || !slices.ContainsFunc(j, func(argument string) bool { return slices.Contains(codeKinds, argument) }) {
		return j, nil
	}
	input, err := b.readable(file)
	if err != nil {
		return nil, err
	}
	if j[len(j)-1] = input; !b.translates() && !j.isForNVIDIA() && !b.hasOpenMP(j) {
		return j, nil
	}
	if !j.isDevicePass() {
		b.openMPVersion = nil
	}
	text, err := b.lowerFortran(j)
	if err != nil {
		return nil, err
	}
	module, err := fir.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if err := b.mendFortran(j, module); err != nil {
		fmt.Fprintln(b.stderr, err)
		return nil, ErrFailed
	}
	for _, kernel := range module.Find("omp.target") {
		file, line, _ := kernel.Position()
		b.kernelFiles[line] = file
	}
	mended := b.newFile("fortran-%d.mlir")
	if err := os.WriteFile(mended, []byte(module.String()), 0o600); err != nil {
		return nil, err
	}
	if b.translates() && j.isDevicePass() {
		err = b.show(job{b.Compiler.Tool("fir-opt"), "--omp-mark-declare-target", "--omp-function-filtering", "--emit-bytecode", "-o", mended + ".mlir", mended})
		mended += ".mlir"
	}
	return append(j[:len(j)-3], "-x", "mlir", mended), err
}

// compileFortranHost does the host's job in two steps, with the IR as text between them so that it can be mended.
func (b *build) compileFortranHost(j job) error {
	if !slices.Contains(j, "-emit-llvm-bc") {
		return b.show(j)
	}
	file := b.newFile("host-%d.ll")
	if err := b.show(slices.Concat(j.frontEnd(), job{"-emit-llvm", "-o", file}, j[len(j)-3:])); err != nil {
		return err
	}
	if _, err := rewrite(file, func(text string) string { return mend.FlangHost(text, b.kernelFiles, fir.SourceName) }); err != nil {
		return err
	}
	return b.show(b.assembling(j.value("-triple"), file, "-emit-llvm-bc", j.value("-o")))
}

// translates reports whether Ferry makes kernels of its own.
func (b *build) translates() bool { return b.OpenACC || b.OffloadConcurrent }

func (b *build) mendFortran(j job, module *fir.Module) error {
	if omp.Mend(module, j.isDevicePass()); !b.translates() {
		return nil
	}
	options := acc.Options{DeviceType: b.deviceType, FiniteMath: j.assumesFiniteMath() || slices.Contains(j, "-ffast-math"), ReadModule: j.readModule}
	options.Concurrent = b.OffloadConcurrent
	if j.isDevicePass() {
		options.Device = j.deviceType()
	}
	remarks, err := acc.Translate(module, options)
	for _, remark := range remarks {
		if err == nil && b.ReportLoops && !j.isDevicePass() {
			fmt.Fprintln(b.stderr, remark)
		}
	}
	return err
}

var openMPDirective = regexp.MustCompile(`(?i)[!c*]\$omp`)

// hasOpenMP reports whether a source has a directive.
func (b *build) hasOpenMP(j job) bool {
	_, file := j.source()
	if _, isKnown := b.withOpenMP[file]; !isKnown {
		text, _ := b.command(slices.Concat(j.frontEnd(), job{"-E", "-o", "-"}, j[len(j)-3:])).Output() // The compilation explains an error.
		b.withOpenMP[file] = openMPDirective.Match(text)
	}
	return b.withOpenMP[file]
}

const lacksWideReals = "(KIND=10) is not an enabled type for this target"

// targetAttributes matches what flang's MLIR says of its target. Flang fills in a layout that is missing.
var targetAttributes = regexp.MustCompile(`dlti\.dl_spec = .*?>, (fir\.)|fir\.target_features = .*?>, |llvm\.data_layout = ".*?", `)

// lowerFortran returns a source's MLIR. For NVIDIA, flang refuses a file that so much as names real(10), as its
// own module ieee_arithmetic does. Such a file is read as if for AMD, and only then given its target.
func (b *build) lowerFortran(j job) (string, error) {
	var messages bytes.Buffer
	quiet := *b
	quiet.stderr = &messages
	text, err := quiet.emitMLIR(append(j.frontEnd(), b.openMPVersion...), j[len(j)-3:], b.newFile("lowered-%d"))
	// Flang checks a file against OpenMP 3.1 unless it is told another version. One that needs more is given it.
	if err != nil && b.openMPVersion == nil && strings.Contains(messages.String(), "try -fopenmp-version=") &&
		!slices.ContainsFunc(j, func(option string) bool { return strings.HasPrefix(option, "-fopenmp-version=") }) {
		b.openMPVersion = job{"-fopenmp-version=52"}
		return b.lowerFortran(j)
	}
	if err == nil || !j.isForNVIDIA() || !strings.Contains(messages.String(), lacksWideReals) {
		if err != nil || !j.isDevicePass() || slices.Contains(b.Args, "-v") { // The host's pass has given the warnings.
			fmt.Fprint(b.stderr, b.explainFlang(messages.String()))
		}
		if err != nil && strings.Contains(messages.String(), notImplemented) {
			err = ErrFailed
		}
		return text, err
	}
	const standIn = "gfx90a"
	forAMD := append(j.frontEnd().without(1, "-triple", "-target-cpu", "-target-feature"), "-triple", toolchain.AMD.Triple, "-target-cpu", standIn)
	text, err = b.emitMLIR(append(forAMD, b.openMPVersion...), j[len(j)-3:], b.newFile("lowered-%d"))
	retarget := strings.NewReplacer(`triple = "`+toolchain.AMD.Triple, `triple = "`+toolchain.NVIDIA.Triple, `cpu = "`+standIn, `cpu = "`+j.value("-target-cpu"))
	return retarget.Replace(targetAttributes.ReplaceAllString(text, "$1")), err
}

func (b *build) emitMLIR(options, source job, output string) (string, error) {
	options = append(options, "-emit-hlfir", "-o", output)
	printing := []string{"op-generic", "debuginfo", "local-scope"}
	if b.translates() && options.isDevicePass() {
		// Flang's last pass drops the procedures that have no OpenMP for a device, so its input is what is wanted.
		printing = append(printing, "ir-before-all", "ir-tree-dir="+output+"-passes")
		output = filepath.Join(output+"-passes", "*", "*_omp-function-filtering.mlir")
	}
	for _, option := range printing {
		options = append(options, "-mmlir", "--mlir-print-"+option)
	}
	if err := b.show(append(options, source...)); err != nil {
		return "", err
	}
	pattern, _ := filepath.Rel(b.folder, output)
	files, _ := fs.Glob(os.DirFS(b.folder), pattern) // The pattern is well formed.
	if len(files) != 1 {
		return "", fmt.Errorf("%s wrote no MLIR", options.name())
	}
	text, err := os.ReadFile(filepath.Join(b.folder, files[0]))
	return string(text), err
}

const notImplemented = "not yet implemented: "

var (
	flangVersion  = regexp.MustCompile(`(?m)^warning: OpenMP support for version \d+ in flang is still incomplete\n`)
	flangLocation = regexp.MustCompile(`(?m)^error: loc\("(.*?)":(\d+:\d+)\): (?:\S+:\d+: )?`)
	flangAbort    = regexp.MustCompile(`(?s)LLVM ERROR: aborting\n.*`)
)

// explainFlang puts the errors of flang's lowering in the form that editors read, without the abort that follows them.
func (b *build) explainFlang(messages string) string {
	if b.openMPVersion != nil { // The user did not ask for it.
		messages = flangVersion.ReplaceAllString(messages, "")
	}
	messages = flangLocation.ReplaceAllString(flangAbort.ReplaceAllString(messages, ""), "$1:$2: error: ")
	return strings.ReplaceAll(messages, notImplemented, "flang cannot compile this: ")
}

// openACCLibrary returns a folder with openacc_lib.h, and with the openacc module as the user's flang compiles it.
func (b *build) openACCLibrary() (string, error) {
	folder := filepath.Join(b.folder, "openacc")
	if err := os.Mkdir(folder, 0o700); os.IsExist(err) {
		return folder, nil
	}
	source := filepath.Join(folder, "openacc.f90")
	err := errors.Join(os.WriteFile(filepath.Join(folder, "openacc_lib.h"), []byte(acc.Header()), 0o600), os.WriteFile(source, []byte(acc.ModuleSource), 0o600))
	if err != nil {
		return "", err
	}
	compile := b.command(job{b.Compiler.Tool("flang"), "-fc1", "-fsyntax-only", "-w", "-module-dir", folder, source})
	compile.Dir, compile.Stderr = folder, b.stderr
	return folder, compile.Run()
}

// readModule returns the text of a module's file, from where the job finds it.
func (j job) readModule(name string) string {
	folders := []string{"."}
	for i, option := range j[:len(j)-1] {
		if option == "-I" || option == "-module-dir" || option == "-J" {
			folders = append(folders, j[i+1])
		} else if strings.HasPrefix(option, "-I") || strings.HasPrefix(option, "-J") {
			folders = append(folders, option[2:])
		}
	}
	for _, folder := range folders {
		if text, err := os.ReadFile(filepath.Join(folder, name+".mod")); err == nil {
			return string(text)
		}
	}
	return ""
}
