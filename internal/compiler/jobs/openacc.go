package jobs

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/compiler/translator"
)

// withOpenACC returns the job that does j's work on a source with directives. Clang preprocesses a file
// differently for the host and for each device, so each job has its own translation.
func (b *build) withOpenACC(j job) (job, error) {
	language, _ := j.source()
	if j.readsSource() && j.isDevicePass() {
		j = slices.Insert(j, 2, "-DFERRY_ACC_DEVICE_PASS")
	}
	switch {
	case j.compilesSource():
		return b.translate(j)
	case j.readsSource() && slices.Contains(j, "-E"): // The result may be compiled later, as with -save-temps.
		j = slices.Insert(j, 2, expandPragmas...)
	case j.readsSource() && !strings.HasSuffix(language, "-header"): // Such as a C++ module, which is not translated.
		j = slices.Insert(j, len(j)-3, "-Werror=source-uses-openacc")
	}
	return j, nil
}

// translate returns the job that compiles the translation of j's source.
func (b *build) translate(j job) (job, error) {
	language, file := j.source()
	input, err := b.readable(file)
	if err != nil {
		return nil, err
	}
	var source, warnings bytes.Buffer
	preprocessor := b.command(j.preprocessing(input))
	preprocessor.Stdout, preprocessor.Stderr = &source, &warnings
	if err := preprocessor.Run(); err != nil {
		fmt.Fprint(b.stderr, &warnings)
		return nil, failure(j, err)
	}
	result, err := translator.Translate(source.String(), translator.Options{
		Name: input, CPlusPlus: strings.HasPrefix(language, "c++"), DeviceType: b.deviceType,
		DevicePass: j.isDevicePass(), ForGPU: j.isDevicePass() && !j.isForX86(),
		BeforeCPlusPlus11: j.isBeforeCPlusPlus11(), FiniteMath: j.assumesFiniteMath(), Synchronous: b.Synchronous,
		Remarks: b.ReportLoops && !j.isDevicePass(), ReadFile: os.ReadFile,
	})
	if err == nil && result.Directives == 0 {
		return append(j[:len(j)-1], input), nil
	}
	fmt.Fprint(b.stderr, &warnings)
	if err != nil {
		fmt.Fprintln(b.stderr, err)
		return nil, ErrFailed
	}
	for _, remark := range result.Remarks {
		fmt.Fprintln(b.stderr, remark)
	}
	translated := b.newFile("translated-%d.i")
	return j.withLambdasNumbered().compiling(translated), os.WriteFile(translated, []byte(result.Text), 0o600)
}

// withLambdasNumbered makes all passes agree on the names of kernels. A kernel in a template is named after the
// template's arguments. Clang numbers most lambdas in the order in which a pass first needs their names, so the host
// could launch one lambda's kernel for another. As SYCL's host compiler it numbers them in the order of the
// source; the option's macros come too late for a preprocessed file. Clang refuses a module built without it.
func (j job) withLambdasNumbered() job {
	language, _ := j.source()
	importsModules := slices.ContainsFunc(j, func(option string) bool {
		return strings.HasPrefix(option, "-fmodule-file") || strings.HasPrefix(option, "-fprebuilt-module-path")
	})
	if !strings.HasPrefix(language, "c++") || j.isBeforeCPlusPlus11() || importsModules {
		return j
	}
	return slices.Insert(j, 2, "-fsycl-is-host")
}

// readable returns a file that every pass can read, even if the source is the standard input.
func (b *build) readable(file string) (string, error) {
	if file != "-" {
		return file, nil
	}
	if b.stdin != "" {
		return b.stdin, nil
	}
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return "", fmt.Errorf("reading the standard input: %w", err)
	}
	b.stdin = filepath.Join(b.folder, "stdin")
	return b.stdin, os.WriteFile(b.stdin, text, 0o600)
}
