package capture

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/sys/unix"

	"ferry/internal/device/image"
	"ferry/internal/host/settings"
	"ferry/internal/tools/diagnose"
	"ferry/internal/tools/recording"
)

// A recording leaves the program this share of its file system, up to mostSpareBytes.
const (
	spareShare     = 10
	mostSpareBytes = 1 << 30
)

// store is the folder of a process's recordings, and the room that they may take.
type store struct {
	folder      string
	limit, used int64
	images      map[*image.Image]storedImage
}

type storedImage struct {
	recording.File
	folder string
}

func newStore(chosen settings.Record) store {
	folder, _ := filepath.Abs(chosen.Folder) // the program may change its folder later
	return store{folder: cmp.Or(folder, chosen.Folder), limit: int64(chosen.Limit), images: map[*image.Image]storedImage{}}
}

var unsafeInNames = regexp.MustCompile(`[^\pL\pN_.]+`)

// folderOf returns such as DIR/step-13-9f2c41d0.launch-1. The checksum tells a template's instances apart.
func (s *store) folderOf(k recording.Kernel, number uint64) string {
	function, _, _ := strings.Cut(k.Function(), "<")
	function = strings.Trim(unsafeInNames.ReplaceAllString(function, "-"), "-.")
	return filepath.Join(s.folder, fmt.Sprintf("%.48s-%d-%08x.launch-%d", function, k.Line, crc32.ChecksumIEEE([]byte(k.Symbol)), number))
}

// room is what one launch may still write.
type room struct {
	limit, disk, file int64
}

func (s *store) room() (room, error) {
	var disk unix.Statfs_t
	var file unix.Rlimit
	if err := cmp.Or(os.MkdirAll(s.folder, 0o777), unix.Statfs(s.folder, &disk), unix.Getrlimit(unix.RLIMIT_FSIZE, &file)); err != nil {
		return room{}, err
	}
	spare := min(int64(disk.Blocks)*disk.Bsize/spareShare, mostSpareBytes)
	return room{s.limit - s.used, int64(disk.Bavail)*disk.Bsize - spare, int64(min(file.Cur, 1<<62))}, nil
}

// fits is asked before anything is written: a file that outgrows `ulimit -f` would end the program with a signal.
func (r room) fits(total, largestFile int64) error {
	switch need := diagnose.Bytes(total); {
	case total > r.limit:
		return fmt.Errorf("it needs %s or more, and the recording's limit leaves %s; raise --limit, or choose fewer kernels", need, diagnose.Bytes(max(r.limit, 0)))
	case total > r.disk:
		return fmt.Errorf("it needs %s or more, and the disk is too full: it can spare %s beside the program's own files", need, diagnose.Bytes(max(r.disk, 0)))
	case largestFile > r.file:
		return fmt.Errorf("it needs a file of %s or more, and `ulimit -f` allows %s", diagnose.Bytes(largestFile), diagnose.Bytes(r.file))
	}
	return nil
}

// putImage links to an earlier launch's copy where it can, so each launch's folder is whole and yet takes no more room.
func (s *snapshot) putImage(i *image.Image, name string) (recording.File, error) {
	if earlier, is := s.store.images[i]; is && os.Link(filepath.Join(earlier.folder, earlier.Name), filepath.Join(s.folder, name)) == nil {
		earlier.Name = name
		return earlier.File, nil
	}
	if err := s.claim(int64(len(i.Bytes)), int64(len(i.Bytes))); err != nil {
		return recording.File{}, err
	}
	file, err := recording.Write(s.folder, name, i.Bytes)
	if err == nil {
		s.store.images[i] = storedImage{file, s.launch.Folder}
	}
	return file, err
}

// claim reserves room for more bytes, some of which bring a file to that size.
func (s *snapshot) claim(bytes, fileSize int64) error {
	s.claimed += bytes
	return s.room.fits(s.claimed, fileSize)
}

// saveIndex replaces the index in one step, so that the launch can be replayed whenever the program is killed.
func (s *snapshot) saveIndex() error {
	text, err := s.launch.Index()
	if err = cmp.Or(err, s.claim(int64(len(text)), int64(len(text)))); err != nil {
		return err
	}
	path := filepath.Join(s.folder, recording.IndexFile)
	defer os.Remove(path + recording.Partial)
	if _, err := recording.Write(s.folder, recording.IndexFile+recording.Partial, text); err != nil {
		return err
	}
	return os.Rename(path+recording.Partial, path)
}
