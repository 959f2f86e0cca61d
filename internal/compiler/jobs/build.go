// Package jobs runs a clang command with the OpenACC translator between the preprocessor and the
// compiler. Clang preprocesses a file differently for the host and for each device, so this package
// asks the driver for its jobs, and translates for each one.
package jobs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/compiler/translator"
)

// ErrFailed means that the build failed, and that the reason is already on the standard error.
var ErrFailed = errors.New("the build failed")

// Command is a clang command line with its offload flags.
type Command struct {
	Argv, Env []string
	Report    bool // Say what was done with each loop.
}

// prepared returns the command line with what every OpenACC build needs.
func (c Command) prepared() []string {
	// Atomics and reductions on wide types call libatomic, on the host and on the x86-64 device.
	atomics := []string{"--start-no-unused-arguments", "-Wl,--push-state,--as-needed", "-latomic", "-Wl,--pop-state", "--end-no-unused-arguments"}
	return slices.Concat(c.Argv[:1], []string{"-D_OPENACC=" + translator.Version}, c.Argv[1:], atomics)
}

type build struct {
	Command
	folder     string
	deviceType string
	files      int
	stdin      string // The file that holds the standard input, once a job has read it.
}

// Run builds what the command asks for.
func Run(c Command) error {
	folder, err := os.MkdirTemp("", "ferry-acc")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	c.Env = append(slices.Clip(c.Env), "TMPDIR="+folder)
	b := &build{Command: c, folder: folder, deviceType: "cpu"}

	argv := c.prepared()
	var listing bytes.Buffer
	lister := b.command(append(slices.Clip(argv), "-###"))
	lister.Stdout, lister.Stderr = io.Discard, &listing
	listErr := lister.Run()
	jobs, messages := parseJobs(listing.String())
	if listErr != nil || slices.Contains(argv, "-###") || !slices.ContainsFunc(jobs, job.readsSource) {
		return b.run(argv) // The driver links, answers a question or explains what is wrong.
	}
	for _, message := range messages {
		if fmt.Fprintln(os.Stderr, message); strings.Contains(message, "error: ") {
			return ErrFailed
		}
	}
	for _, j := range jobs {
		if triple := j.value("-triple"); strings.HasPrefix(triple, "nvptx") {
			b.deviceType = "nvidia"
		} else if strings.HasPrefix(triple, "amdgcn") && b.deviceType == "cpu" {
			b.deviceType = "radeon"
		}
	}
	for _, j := range jobs {
		if err := b.runJob(j); err != nil {
			return err
		}
	}
	return nil
}

func (b *build) runJob(j job) error {
	language, _ := j.source()
	if j.isDevicePass() && j.isForX86() {
		j = j.withoutOpenMPOptimizer()
	}
	if j.readsSource() && j.isDevicePass() {
		j = slices.Insert(j, 2, "-DFERRY_ACC_DEVICE_PASS")
	}
	switch {
	case j.compilesSource():
		var err error
		if j, err = b.translate(j); err != nil {
			return err
		}
	case j.readsSource() && slices.Contains(j, "-E"): // The result may be compiled later, as with -save-temps.
		j = slices.Insert(j, 2, expandPragmas...)
	case j.readsSource() && !strings.HasSuffix(language, "-header"): // Such as a C++ module, which is not translated.
		j = slices.Insert(j, len(j)-3, "-Werror=source-uses-openacc")
	}
	if slices.Contains(b.Argv, "-v") {
		fmt.Fprintf(os.Stderr, " %q\n", []string(j))
	}
	return b.run(j)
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
		os.Stderr.Write(warnings.Bytes())
		return nil, failure(j, err)
	}
	result, err := translator.Translate(source.String(), translator.Options{
		Name: input, CPlusPlus: strings.HasPrefix(language, "c++"), DeviceType: b.deviceType,
		DevicePass: j.isDevicePass(), ForGPU: j.isDevicePass() && !j.isForX86(),
		BeforeCPlusPlus11: j.isBeforeCPlusPlus11(), FiniteMath: j.assumesFiniteMath(),
		Remarks: b.Report && !j.isDevicePass(), ReadFile: os.ReadFile,
	})
	if err == nil && result.Directives == 0 {
		return append(j[:len(j)-1], input), nil
	}
	os.Stderr.Write(warnings.Bytes())
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return nil, ErrFailed
	}
	for _, remark := range result.Remarks {
		fmt.Fprintln(os.Stderr, remark)
	}
	b.files++
	translated := filepath.Join(b.folder, fmt.Sprintf("translated-%d.i", b.files))
	return j.compiling(translated), os.WriteFile(translated, []byte(result.Text), 0o600)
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

func (b *build) command(argv []string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.Env = b.Env
	return command
}

func (b *build) run(j job) error {
	command := b.command(j)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	return failure(j, command.Run())
}

func failure(j job, err error) error {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &exit) && exit.Exited():
		return ErrFailed
	}
	return fmt.Errorf("%s: %w", j.name(), err)
}
