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

	"ferry/internal/host/descriptor"
	"ferry/internal/host/rescue"
)

// Folder holds ferry-worker. If empty, it is the lib folder of the tree that this code was loaded from.
var Folder string

func workerPath() (string, error) {
	own := C.GoString(C.isolated_own_path())
	if Folder != "" || own != "" {
		return filepath.Join(cmp.Or(Folder, filepath.Dir(own)), "ferry-worker"), nil
	}
	command, err := os.Executable()
	return filepath.Join(command, "..", "..", "lib", "ferry-worker"), err
}

// startWorker returns once the worker answers.
func (d *Device) startWorker() error {
	// A child inherits its thread's processors. OMP_PROC_BIND may have bound the caller to one, but not Go's threads.
	started := make(chan error)
	rescue.Go(func() { started <- d.spawnWorker() })
	if err := <-started; err != nil {
		return err
	}
	_, _, err := d.askMain(C.FIND_ROUTINE, 0, 0, "")
	return err
}

func (d *Device) spawnWorker() error {
	path, err := workerPath()
	if err != nil {
		return err
	}
	file, err := d.file.Number()
	if err == nil {
		err = lockForLife(file)
	}
	if err != nil {
		return err
	}
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer nothing.Close()
	files := []uintptr{nothing.Fd(), C.WORKER_FILE: uintptr(file)}
	for i, stream := range []int{unix.Stdout, unix.Stderr} {
		var pipe [2]int
		if err = unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
			return err
		}
		defer unix.Close(pipe[1])
		if err = unix.SetNonblock(pipe[0], true); err != nil {
			return err
		}
		d.streams[i], files[stream] = descriptor.Keep(pipe[0], unix.O_RDONLY|unix.O_NONBLOCK, d.inWorker(stream)), uintptr(pipe[1])
	}
	return spawn(path, files)
}

// lockForLife takes the lock that the worker ends on getting. A mapping holds it, and no descriptor, so
// the program cannot close it and its children do not inherit it.
func lockForLife(file int) error {
	holder, err := os.OpenFile(fmt.Sprint("/proc/thread-self/fd/", file), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer holder.Close()
	if _, err = mapFile(int(holder.Fd()), 0, 0, pageBytes, 0); err != nil {
		return err
	}
	return unix.Flock(int(holder.Fd()), unix.LOCK_EX)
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
