package recording

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"hash/crc64"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"ferry/internal/host/descriptor"
)

// File is a file in a launch's folder.
type File struct {
	Name     string `json:"name"`
	Size     int64  `json:"size"`
	Checksum string `json:"crc64"`
}

// newChecksum avoids Go's crypto packages, which take 32 MiB of address space in every program that loads Ferry.
func newChecksum() hash.Hash { return crc64.New(crc64.MakeTable(crc64.ECMA)) }

// Writer makes a File. Its first failure is returned again by Close.
type Writer struct {
	*bufio.Writer
	name   string
	file   *descriptor.Kept
	offset *io.OffsetWriter
	hash   hash.Hash
}

// Create starts a new file in a folder.
func Create(folder, name string) (*Writer, error) {
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		return nil, err
	}
	file, err := descriptor.Open(path, os.O_WRONLY)
	if err != nil {
		return nil, err
	}
	w := &Writer{name: name, file: file, offset: io.NewOffsetWriter(file, 0), hash: newChecksum()}
	w.Writer = bufio.NewWriterSize(io.MultiWriter(w.offset, w.hash), 1<<16)
	return w, nil
}

// Close ends the file.
func (w *Writer) Close() (File, error) {
	defer w.file.Close()
	err := w.Flush()
	size, _ := w.offset.Seek(0, io.SeekCurrent) // it only counts
	return File{w.name, size, hex.EncodeToString(w.hash.Sum(nil))}, err
}

// Write makes a whole file.
func Write(folder, name string, data []byte) (File, error) {
	w, err := Create(folder, name)
	if err != nil {
		return File{}, err
	}
	_, err = w.Write(data)
	file, closeErr := w.Close()
	return file, cmp.Or(err, closeErr)
}

// checkSize finds a missing or cut file without reading it.
func (f File) checkSize(folder string) error {
	if f.Name != filepath.Base(f.Name) || !filepath.IsLocal(f.Name) {
		return fmt.Errorf("%q is not a file of its folder", f.Name)
	}
	switch info, err := os.Stat(filepath.Join(folder, f.Name)); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is missing", f.Name)
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file", f.Name)
	case info.Size() < f.Size:
		return fmt.Errorf("%s is cut short: it has %d of its %d bytes", f.Name, info.Size(), f.Size)
	case info.Size() > f.Size:
		return fmt.Errorf("%s has %d bytes, and was written with %d", f.Name, info.Size(), f.Size)
	}
	return nil
}

func (f File) checkSum(folder string) error {
	file, err := os.Open(filepath.Join(folder, f.Name))
	if err != nil {
		return err
	}
	defer file.Close()
	sum := newChecksum()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.Checksum {
		return fmt.Errorf("%s has changed since it was written: its checksum is wrong", f.Name)
	}
	return nil
}
