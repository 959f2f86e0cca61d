package eventlog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"

	"ferry/internal/host/descriptor"
	"ferry/internal/host/spin"
)

// windowBytes is how much of the file one mapping covers.
const windowBytes = 256 << 10

// Writer appends to a log through a shared mapping of its end. What it has taken is in the file
// however the process ends, with nothing to flush. A goroutine maps the next windows and unmaps the
// full ones, so the program's threads make no system call and take no page fault.
type Writer struct {
	path  string
	file  *descriptor.Kept
	ready chan window
	full  chan []byte

	lock    spin.Mutex
	current []byte
	used    int
	failed  bool
}

type window struct {
	bytes []byte
	err   error
}

// Create starts a log in a folder, under a name that no other log has.
func Create(folder string) (*Writer, error) {
	name := fmt.Sprintf("%s%d-%016x%s", Prefix, os.Getpid(), rand.Uint64(), Extension)
	path, err := filepath.Abs(filepath.Join(folder, name))
	if err != nil {
		return nil, err
	}
	file, err := descriptor.Open(path, os.O_RDWR|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	w := &Writer{path: path, file: file, ready: make(chan window, 1), full: make(chan []byte, 4)}
	if w.current, err = w.mapWindow(0); err != nil {
		return nil, err
	}
	go w.supply()
	return w, w.Write(append([]byte(magic), Version))
}

// Path returns the log's file.
func (w *Writer) Path() string { return w.path }

// Write adds encoded records, whole or not at all. Any thread may call it. Only the first failure is
// returned: the log ends there, and says so.
func (w *Writer) Write(records []byte) error {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.failed || len(records) == 0 {
		return nil
	}
	first, start := w.current, w.used
	rest := records[1:]
	w.used++
	for crossed := 0; ; crossed++ {
		copied := copy(w.current[w.used:], rest)
		if w.used, rest = w.used+copied, rest[copied:]; w.used < windowBytes {
			first[start] = records[0] // last, since the log ends at this byte while it is zero
			if crossed > 0 {
				w.full <- first
			}
			return nil
		}
		if crossed > 0 {
			w.full <- w.current
		}
		next := <-w.ready
		if w.current, w.used = next.bytes, 0; next.err != nil {
			clear(first[start:])
			w.failed, first[start] = true, byte(cut)
			return next.err
		}
	}
}

func (w *Writer) supply() {
	for offset := int64(windowBytes); ; offset += windowBytes {
		bytes, err := w.mapWindow(offset)
		for taken := false; !taken; {
			select {
			case w.ready <- window{bytes, err}:
				taken = true
			case done := <-w.full:
				_ = syscall.Munmap(done) // it fails only for what is not a mapping
			}
		}
		if err != nil {
			break
		}
	}
	for done := range w.full {
		_ = syscall.Munmap(done)
	}
}

var zeros [windowBytes]byte

func (w *Writer) mapWindow(offset int64) ([]byte, error) {
	// Writing zeros makes a full disk an error here, and not a SIGBUS later.
	if _, err := w.file.WriteAt(zeros[:], offset); err != nil {
		return nil, err
	}
	file, err := w.file.Number()
	if err != nil {
		return nil, err
	}
	bytes, err := syscall.Mmap(file, offset, windowBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	for at := 0; at < len(bytes); at += os.Getpagesize() {
		bytes[at] = 0
	}
	return bytes, err
}
