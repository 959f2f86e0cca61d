package eventlog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"

	"ferry/internal/spin"
)

// windowBytes is how much of the file is in the process's memory at once.
const windowBytes = 256 << 10

// Writer appends to a log through a shared mapping of its end. What it has taken is in the file
// however the process ends, with no system call for each record and nothing to flush.
type Writer struct {
	lock   spin.Mutex
	file   *os.File
	window []byte
	offset int64 // of the window in the file
	used   int   // bytes of the window
	failed bool
}

// Create starts a log in a folder, under a name that no other log has.
func Create(folder string) (*Writer, error) {
	name := fmt.Sprintf("%s%d-%016x%s", Prefix, os.Getpid(), rand.Uint64(), Extension)
	file, err := os.OpenFile(filepath.Join(folder, name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file}
	return w, w.Write(append([]byte(magic), Version))
}

// Path returns the log's file.
func (w *Writer) Path() string { return w.file.Name() }

// Write adds encoded records, whole or not at all. Any thread may call it. Only the first failure is
// returned: the log ends there.
func (w *Writer) Write(records []byte) error {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.failed || len(records) == 0 {
		return nil
	}
	if w.used+len(records) > len(w.window) {
		if err := w.slide(len(records)); err != nil {
			w.failed = true
			return err
		}
	}
	copy(w.window[w.used+1:], records[1:])
	w.window[w.used] = records[0] // last, since the log ends at this byte while it is zero
	w.used += len(records)
	return nil
}

var zeros [windowBytes]byte

// slide moves the window on so that it has room for size bytes.
func (w *Writer) slide(size int) error {
	passed := w.used &^ (os.Getpagesize() - 1)
	length := len(w.window) - passed
	// Writing zeros makes a full disk an error here, and not a SIGBUS later.
	for ; length < w.used-passed+size; length += windowBytes {
		if _, err := w.file.WriteAt(zeros[:], w.offset+int64(passed+length)); err != nil {
			return err
		}
	}
	window, err := syscall.Mmap(int(w.file.Fd()), w.offset+int64(passed), length,
		syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED|syscall.MAP_POPULATE)
	if err == nil && w.window != nil {
		err = syscall.Munmap(w.window)
	}
	w.window, w.offset, w.used = window, w.offset+int64(passed), w.used-passed
	return err
}
