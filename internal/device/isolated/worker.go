package isolated

// #include "host.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"ferry/internal/rescue"
)

// Folder holds ferry-worker. If empty, it is the lib folder of the tree that this code was loaded from.
var Folder string

// worker is the program's ends of the pipes that are its worker's standard output and error.
type worker struct {
	output, errors int
}

func workerPath() (string, error) {
	own := C.GoString(C.isolated_own_path())
	if Folder != "" || own != "" {
		return filepath.Join(cmp.Or(Folder, filepath.Dir(own)), "ferry-worker"), nil
	}
	command, err := os.Executable()
	return filepath.Join(command, "..", "..", "lib", "ferry-worker"), err
}

func startWorker(file int) (*worker, error) {
	path, err := workerPath()
	if err != nil {
		return nil, err
	}
	// The worker ends when it gets this lock.
	if err = unix.FcntlFlock(uintptr(file), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
		return nil, err
	}
	var pipes [2][2]int
	for i := range pipes {
		if err = unix.Pipe2(pipes[i][:], unix.O_CLOEXEC); err != nil {
			return nil, err
		}
		defer unix.Close(pipes[i][1])
		if err = unix.SetNonblock(pipes[i][0], true); err != nil {
			return nil, err
		}
	}
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer nothing.Close()
	// A child inherits its thread's processors. OMP_PROC_BIND may have bound the caller to one, but not Go's threads.
	started := make(chan error)
	rescue.Go(func() {
		started <- spawn(path, []uintptr{nothing.Fd(), uintptr(pipes[0][1]), uintptr(pipes[1][1]), C.WORKER_FILE: uintptr(file)})
	})
	return &worker{output: pipes[0][0], errors: pipes[1][0]}, <-started
}

func spawn(path string, files []uintptr) error {
	child, err := syscall.ForkExec(path, []string{path}, &syscall.ProcAttr{Env: workerEnvironment(), Files: files})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	// That process ends at once, and leaves the worker behind. The program may collect it first.
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(child, nil, 0, nil)
	}
	return nil
}

// workerEnvironment leaves out what would load the program's tools, or show its settings, a second time.
func workerEnvironment() []string {
	dropped := []string{"LD_PRELOAD", "OMP_TOOL", "OMP_TOOL_LIBRARIES", "OMP_DISPLAY_ENV", "KMP_SETTINGS"}
	kept := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(dropped, name)
	})
	// The first of two values counts. Idle device threads would otherwise spin for 200 ms beside the host's.
	return append(kept, "OMP_TOOL=disabled", "KMP_BLOCKTIME=1")
}

// usualStackBytes returns the stack that the program's first thread has, within reason.
func usualStackBytes() uintptr {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_STACK, &limit) // fails only for a bad pointer
	return uintptr(min(max(limit.Cur, 8<<20), 1<<30))
}
