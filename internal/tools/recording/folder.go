package recording

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ferry/internal/tools/diagnose"
)

// Version is the format's. A change that an older Ferry would misread needs a new one.
const Version = 1

const (
	// IndexFile holds a folder's Launch.
	IndexFile = "launch.json"
	// Partial ends the name of a file or folder that is still being written.
	Partial        = ".partial"
	mostIndexBytes = 512 << 20
)

// index has a checksum of the launch's JSON without its white space.
type index struct {
	Version  int             `json:"version"`
	Checksum string          `json:"crc64"`
	Launch   json.RawMessage `json:"launch"`
}

func checksum(launch []byte) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, launch) // bad JSON leaves it empty, and so has a wrong sum
	sum := newChecksum()
	_, _ = compact.WriteTo(sum) // a hash never fails
	return hex.EncodeToString(sum.Sum(nil))
}

// Index returns the contents of the launch's IndexFile.
func (l *Launch) Index() ([]byte, error) {
	launch, err := json.Marshal(l)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(index{Version, checksum(launch), launch}, "", " ")
}

// Refuse says why the launch in a folder cannot be used.
func Refuse(folder string, cause error) error {
	return diagnose.Report{Kind: "recording", What: fmt.Sprintf("%s cannot be replayed: %v", folder, cause)}
}

// Folders returns the folders of the launches at a path: its own, or those in it and in its ranks' folders.
func Folders(path string) (folders []string, err error) {
	entries, err := os.ReadDir(path)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == IndexFile || e.Name() == beforeMemory }) {
		return []string{path}, nil
	}
	for _, entry := range entries {
		inside := filepath.Join(path, entry.Name())
		if isLaunch := strings.Contains(entry.Name(), ".launch-"); err == nil && entry.IsDir() && isLaunch {
			folders = append(folders, inside)
		} else if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), "rank-") {
			var more []string
			more, err = Folders(inside)
			folders = append(folders, more...)
		}
	}
	return folders, err
}

const beforeMemory = "before.memory"

// Find returns the launches at a path whose kernels match. They are in the order of their recording, but those whose
// kernels did not end come last, since a fault ends a replay. Unfinished are the folders whose writing was cut off.
func Find(path, kernel string) (launches []*Launch, unfinished []string, err error) {
	folders, err := Folders(path)
	if err != nil {
		return nil, nil, err
	}
	for _, folder := range folders {
		if strings.HasSuffix(folder, Partial) && folder != path {
			unfinished = append(unfinished, folder)
			continue
		}
		l, err := Open(folder)
		if err != nil {
			return nil, nil, Refuse(folder, err)
		}
		if l.Kernel.Matches(kernel) {
			launches = append(launches, l)
		}
	}
	unended := func(l *Launch) int { return len(l.states()) % 2 }
	slices.SortStableFunc(launches, func(x, y *Launch) int {
		return cmp.Or(cmp.Compare(unended(x), unended(y)), x.Recorded.Compare(y.Recorded))
	})
	return launches, unfinished, nil
}

// Open reads one launch's index, and checks that its files are there and of the right size.
func Open(folder string) (*Launch, error) {
	path := filepath.Join(folder, IndexFile)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is missing, as it is when a recording was cut off", IndexFile)
	case err == nil && info.Size() > mostIndexBytes:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", IndexFile, mostIndexBytes>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	l, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", IndexFile, err)
	}
	l.Folder = folder
	for _, file := range l.files() {
		err = cmp.Or(err, file.checkSize(folder))
	}
	return l, err
}

func parse(text []byte) (*Launch, error) {
	var stored index
	switch err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &stored); {
	case err != nil:
		return nil, fmt.Errorf("is cut short or damaged: %w", err)
	case stored.Version > Version:
		return nil, fmt.Errorf("has version %d of the format, and this Ferry reads up to %d; use a newer one", stored.Version, Version)
	case stored.Version < 1:
		return nil, errors.New("is not a recording of Ferry's: it has no version")
	case stored.Checksum != checksum(stored.Launch):
		return nil, errors.New("has changed since it was written: its checksum is wrong")
	}
	l := new(Launch)
	err := json.Unmarshal(stored.Launch, l)
	if err = cmp.Or(err, l.check()); err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	return l, nil
}

// mostBlockBytes keeps sums of sizes from overflowing.
const mostBlockBytes = 1 << 42

func (l *Launch) check() error {
	isBlock := func(number int) bool { return 0 <= number && number < len(l.Blocks) }
	switch {
	case len(l.Libraries) == 0:
		return errors.New("it has no library")
	case len(l.Blocks) > MostBlocks:
		return fmt.Errorf("it has more than %d blocks", MostBlocks)
	case slices.ContainsFunc(l.Blocks, func(b Block) bool { return b.Size < 1 || b.Size > mostBlockBytes || b.Skew < 0 || b.Skew >= Alignment }):
		return errors.New("a block has an impossible size or address")
	case slices.ContainsFunc(l.states(), func(s State) bool { return s.Memory.Size != l.Bytes() }):
		return errors.New("its memory is not the size of its blocks")
	case slices.ContainsFunc(l.Arguments, func(a Argument) bool { return a.Block != nil && !isBlock(*a.Block) }):
		return errors.New("an argument points to no block")
	}
	for _, library := range l.Libraries {
		if slices.ContainsFunc(library.Globals, func(g Global) bool { return !isBlock(g.Block) }) {
			return errors.New("a global variable has no block")
		}
	}
	return nil
}

func (l *Launch) states() []State {
	if l.After == nil {
		return []State{l.Before}
	}
	return []State{l.Before, *l.After}
}

func (l *Launch) files() (files []File) {
	for _, state := range l.states() {
		files = append(files, state.Memory, state.Pointers)
	}
	for _, library := range l.Libraries {
		files = append(files, library.Images...)
	}
	return files
}

// Verify reads all the launch's files, and checks their sums.
func (l *Launch) Verify() error {
	for _, file := range l.files() {
		if err := file.checkSum(l.Folder); err != nil {
			return err
		}
	}
	return nil
}

// Path returns where one of the launch's files is.
func (l *Launch) Path(f File) string { return filepath.Join(l.Folder, f.Name) }

// PointerBytes is the size of a stored Pointer.
const PointerBytes = 16

// Append appends the pointer as it is stored.
func (p Pointer) Append(to []byte) []byte {
	order := binary.LittleEndian
	return order.AppendUint64(order.AppendUint32(order.AppendUint32(to, p.Holder), p.Target), uint64(p.Offset))
}

// PointersOf returns a state's pointers.
func (l *Launch) PointersOf(s *State) ([]Pointer, error) {
	data, err := os.ReadFile(l.Path(s.Pointers))
	if err != nil {
		return nil, err
	}
	return l.parsePointers(data)
}

func (l *Launch) parsePointers(data []byte) ([]Pointer, error) {
	pointers, order, count := make([]Pointer, 0, len(data)/PointerBytes), binary.LittleEndian, uint32(len(l.Blocks))
	for last := uint32(0); len(data) > 0; data = data[PointerBytes:] {
		if len(data) < PointerBytes {
			return nil, errors.New("its list of pointers is cut short")
		}
		p := Pointer{order.Uint32(data), order.Uint32(data[4:]), int64(order.Uint64(data[8:]))}
		if p.Holder < last || p.Holder >= count || p.Target >= count || p.Offset < 0 || p.Offset > l.Blocks[p.Holder].Stored()-8 {
			return nil, fmt.Errorf("pointer %d of its list is outside its blocks", len(pointers)+1)
		}
		pointers, last = append(pointers, p), p.Holder
	}
	return pointers, nil
}
