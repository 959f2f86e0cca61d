// Package descriptor keeps files open in a process whose program may close any descriptor, as daemons
// do, and then open files of its own under the same numbers.
package descriptor

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// lowest keeps Ferry's descriptors clear of closed standard streams, and of the numbers that the program
// gets next. Linux stalls a process with threads when its table first grows past 64.
const lowest = 40

// Kept is a file whose descriptor is checked before each use.
type Kept struct {
	identity identity
	path     func() string
	flags    int

	changing sync.Mutex
	number   atomic.Int64
}

type identity struct{ device, inode uint64 }

func identify(number int) identity {
	var status unix.Stat_t
	_ = unix.Fstat(number, &status) // a closed descriptor has no identity
	return identity{status.Dev, status.Ino}
}

// Keep takes over a descriptor. If the program closes it, the file is opened again at path, with flags.
func Keep(number, flags int, path func() string) *Kept {
	k := &Kept{identity: identify(number), path: path, flags: flags}
	k.number.Store(int64(moveAside(number)))
	return k
}

// Open keeps the file at a path.
func Open(path string, flags int) (*Kept, error) {
	number, err := unix.Open(path, flags|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return Keep(number, flags&unix.O_ACCMODE, func() string { return path }), nil
}

func moveAside(number int) int {
	for _, from := range []int{lowest, unix.Stderr + 1} {
		if number >= from {
			break
		}
		if moved, err := unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, from); err == nil {
			_ = unix.Close(number) // the file stays open
			return moved
		}
	}
	return number
}

func (k *Kept) current() (number int, intact bool) {
	number = int(k.number.Load())
	return number, identify(number) == k.identity
}

// Number returns a descriptor of the file, for use at once.
func (k *Kept) Number() (int, error) {
	if number, intact := k.current(); intact {
		return number, nil
	}
	k.changing.Lock()
	defer k.changing.Unlock()
	if number, intact := k.current(); intact {
		return number, nil
	}
	path := k.path()
	number, err := unix.Open(path, k.flags|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	if err == nil && identify(number) != k.identity {
		err = errors.Join(os.ErrNotExist, unix.Close(number))
	}
	if err != nil {
		return -1, fmt.Errorf("the program closed a descriptor of Ferry's, and %s cannot be opened again: %w", path, err)
	}
	number = moveAside(number)
	k.number.Store(int64(number))
	return number, nil
}

// ReadAt makes a regular file an io.ReaderAt.
func (k *Kept) ReadAt(bytes []byte, offset int64) (int, error) {
	return k.transfer(unix.Pread, bytes, offset)
}

// WriteAt makes a regular file an io.WriterAt.
func (k *Kept) WriteAt(bytes []byte, offset int64) (int, error) {
	return k.transfer(unix.Pwrite, bytes, offset)
}

func (k *Kept) transfer(call func(int, []byte, int64) (int, error), bytes []byte, offset int64) (done int, _ error) {
	for done < len(bytes) {
		number, err := k.Number()
		if err != nil {
			return done, err
		}
		switch count, err := call(number, bytes[done:], offset+int64(done)); {
		case errors.Is(err, unix.EBADF) && identify(number) != k.identity: // another thread has just closed it
		case err != nil:
			return done, fmt.Errorf("%s: %w", k.path(), err)
		case count == 0:
			return done, io.EOF
		default:
			done += count
		}
	}
	return done, nil
}

// Close closes the descriptor, unless the program has done so.
func (k *Kept) Close() {
	k.changing.Lock()
	defer k.changing.Unlock()
	if number, intact := k.current(); intact {
		_ = unix.Close(number) // nothing is buffered
	}
	k.number.Store(-1)
}
