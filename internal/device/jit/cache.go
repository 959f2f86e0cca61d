package jit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"ferry/internal/device/image"
	"ferry/internal/host/descriptor"
)

// recipe changes with the steps that compile bitcode, or with the form of an entry.
const recipe = 1

const (
	entrySuffix = ".image"
	sumBytes    = 16
)

// sum is no cryptographic hash, since Go's would add 32 MiB to what the ferry command needs to start.
func sum(parts ...[]byte) []byte {
	hash := fnv.New128a()
	for _, part := range parts {
		hash.Write(part)
	}
	return hash.Sum(nil)
}

// shelf is the cache's folder for one image and processor. It has an entry for each set of tools: the
// native image, and then a sum of that and the shelf's name.
type shelf struct{ cache, name string }

var errNoFolder = errors.New("there is no cache, since neither FERRY_JIT_CACHE nor HOME is set")

func newShelf(cache string, bitcode *image.Image, processor string) shelf {
	return shelf{cache, fmt.Sprintf("%x-%s-%d", sum(bitcode.Bytes), processor, recipe)}
}

func (s shelf) path(file string) string { return filepath.Join(s.cache, s.name, file) }

func (s shelf) create() error {
	if s.cache == "" {
		return errNoFolder
	}
	return os.MkdirAll(s.path(""), 0o777)
}

func (s shelf) isWritable() bool { return unix.Access(s.path(""), unix.W_OK) == nil }

func (s shelf) read(key string) (*image.Image, error) {
	if s.cache == "" {
		return nil, errNoFolder
	}
	path := s.path(key + entrySuffix)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	end := max(len(data)-sumBytes, 0)
	if !bytes.Equal(data[end:], sum([]byte(s.name), data[:end])) {
		return nil, fmt.Errorf("%s is damaged", path)
	}
	return image.Parse(data[:end])
}

// readAny returns the newest compiler's entry that is sound, or says why there is none.
func (s shelf) readAny() (*image.Image, error) {
	if s.cache == "" {
		return nil, errNoFolder
	}
	files, absence := os.ReadDir(s.path(""))
	if errors.Is(absence, fs.ErrNotExist) {
		absence = nil
	}
	for _, file := range slices.Backward(files) {
		if name := file.Name(); filepath.Ext(name) == entrySuffix {
			native, err := s.read(name[:len(name)-len(entrySuffix)])
			if err == nil {
				return native, nil
			}
			absence = err
		}
	}
	return nil, cmp.Or(absence, fmt.Errorf("the cache in %s does not have it", s.cache))
}

// write makes an entry appear whole or not at all. The sum catches one that a crash of the machine has cut.
func (s shelf) write(key string, native *image.Image) error {
	if err := s.create(); err != nil {
		return err
	}
	partial := s.path(fmt.Sprintf("%x.partial", rand.Uint64()))
	defer os.Remove(partial)
	if err := os.WriteFile(partial, slices.Concat(native.Bytes, sum([]byte(s.name), native.Bytes)), 0o666); err != nil {
		return err
	}
	return os.Rename(partial, s.path(key+entrySuffix))
}

// lock only saves work, so a folder that cannot be written or has no locks is no obstacle. The system
// releases the lock of a process that is killed.
func (s shelf) lock() (unlock func()) {
	if s.create() != nil {
		return func() {}
	}
	file, err := descriptor.Open(s.path("lock"), unix.O_RDWR|unix.O_CREAT)
	if err != nil {
		return func() {}
	}
	flock := func(operation int) {
		number, err := file.Number()
		for again := err == nil; again; {
			again = errors.Is(unix.Flock(number, operation), unix.EINTR)
		}
	}
	flock(unix.LOCK_EX)
	return func() {
		flock(unix.LOCK_UN) // a child that the program has forked since would keep it
		file.Close()
	}
}
