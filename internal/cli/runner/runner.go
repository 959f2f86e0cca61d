// Package runner starts programs on Ferry's runtime in place of LLVM's.
package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"ferry/internal/device/image"
	"ferry/internal/host/installation"
)

// Environment returns base changed so that a process and all its children load the runtime of tree.
// Each of settings is a NAME=value pair that replaces the one in base.
//
// LD_LIBRARY_PATH alone would lose to a DT_RPATH that names LLVM's folder, so the fronts are preloaded
// too: the loader then finds each libomptarget soname loaded already.
func Environment(tree installation.Tree, base []string, settings ...string) ([]string, error) {
	if err := tree.Check(); err != nil {
		return nil, err
	}
	env := environment(slices.Clone(base))
	env.set("LD_LIBRARY_PATH", joinList(tree.Lib(), env.get("LD_LIBRARY_PATH")))
	// The user's own preloads stay first: sanitizers insist on it.
	env.set("LD_PRELOAD", joinList(append([]string{env.get("LD_PRELOAD")}, preloads(tree)...)...))
	// GCC's AddressSanitizer refuses to follow any preloaded library, though a front replaces nothing of libc's.
	// NVIDIA's driver needs the addresses that the sanitizer would guard. The user's own options override both.
	env.set("ASAN_OPTIONS", joinList("verify_asan_link_order=0:protect_shadow_gap=0", env.get("ASAN_OPTIONS")))
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		env.set(name, value)
	}
	return env, nil
}

// preloads names the fronts. A full path survives a script that resets LD_LIBRARY_PATH, but LD_PRELOAD
// cannot quote a space; the aliases are then found through LD_LIBRARY_PATH.
func preloads(tree installation.Tree) []string {
	var names []string
	for _, llvm := range installation.LLVMVersions {
		name := tree.Front(llvm)
		if strings.Contains(name, " ") {
			name = installation.FrontAlias(llvm)
		}
		names = append(names, name)
	}
	return names
}

// joinList leaves out empty items, which the loader would read as the current folder.
func joinList(items ...string) string {
	return strings.Join(slices.DeleteFunc(items, func(item string) bool { return item == "" }), ":")
}

// environment holds NAME=value pairs.
type environment []string

func (e environment) get(name string) string {
	for _, pair := range e {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

func (e *environment) set(name, value string) {
	others := slices.DeleteFunc(*e, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	*e = append(others, name+"="+value)
}

// StartError says that a program could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string { return fmt.Sprintf("cannot run %s: %v", e.Program, e.Err) }
func (e *StartError) Unwrap() error { return e.Err }

// ExitCode is the status that a shell gives for the same failure.
func (e *StartError) ExitCode() int {
	if errors.Is(e.Err, exec.ErrNotFound) || errors.Is(e.Err, fs.ErrNotExist) {
		return 127
	}
	return 126
}

// Find returns the path that a shell would run for program. Its error is a *StartError.
func Find(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err == nil || errors.Is(err, exec.ErrDot) {
		if _, err := image.Compiler(path, nil); err != nil { // the loader would only say that a library is missing
			return "", &StartError{program, err}
		}
		return path, nil
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	if _, local := exec.LookPath("./" + program); local == nil {
		err = fmt.Errorf("%w; did you mean ./%s?", err, program)
	}
	return "", &StartError{program, err}
}

// Exec replaces this process with argv, which so keeps its streams, signals and exit status.
// It returns only a *StartError.
func Exec(argv, env []string) error {
	path, err := Find(argv[0])
	if err != nil {
		return err
	}
	err = execute(path, argv, env)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("its interpreter: %w; check the script's #! line, and that it does not end in CRLF", err)
	case errors.Is(err, syscall.ENOEXEC):
		err = fmt.Errorf("%w; a script must start with a #! line, and a program must be built for this machine", err)
	}
	return &StartError{argv[0], err}
}

// Prepare returns this process's environment changed as by Environment, for the running ferry's own tree.
func Prepare(settings ...string) ([]string, error) {
	tree, err := installation.Locate()
	if err != nil {
		return nil, err
	}
	return Environment(tree, os.Environ(), settings...)
}
