package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/loader"
	"ferry/internal/host/process"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/recording"
)

// snapshot is one launch while it is recorded.
type snapshot struct {
	launch recording.Launch
	device *offload.Device
	queue  device.Queue

	store   *store
	folder  string // where its files are now
	room    room
	claimed int64

	memory    *memory
	reached   []*block // by number
	stored    int64    // their bytes
	describer debuginfo.Describer
}

// before stores all but the result, so that a kernel which never ends can be replayed too.
func (r *recorder) before(step *step, e *event.Event) (*snapshot, error) {
	op, d := e.Operation, r.runtime.Devices()[e.Device]
	if r.runtime.NeedsUnifiedMemory() && d.Info.ReachesHost {
		return nil, errors.New("the program requires unified_shared_memory, so a kernel can reach all of the host's memory")
	}
	s := &snapshot{device: d, queue: e.Queue, store: &r.store, launch: recording.Launch{
		Kernel: step.kernel.Kernel, Number: step.number, Recorded: time.Now(), Folder: r.store.folderOf(step.kernel.Kernel, step.number),
		Device: recording.Device{Kind: d.Info.Kind, Name: d.Info.Name}, Settings: kernelSettings(),
		Grid: recording.Grid{Teams: e.Launch.Teams, Threads: e.Launch.Threads}, Packed: e.Launch.Packed,
		Clauses: recording.Clauses{
			Grid:    recording.Grid{Teams: op.Asked.Teams, Threads: op.Asked.Threads},
			OneTeam: op.Asked.OneTeam, SharedBytes: op.Asked.SharedBytes, TripCount: op.Asked.TripCount,
		},
	}}
	var err error
	if s.room, err = r.store.room(); err != nil {
		return nil, err
	}
	s.folder = s.launch.Folder + recording.Partial
	if _, err := os.Lstat(s.launch.Folder); err == nil || errors.Is(os.Mkdir(s.folder, 0o777), fs.ErrExist) {
		return nil, fmt.Errorf("%s is there already, from another process or an earlier run", s.launch.Folder)
	}
	if err = s.fill(r.runtime, e); err == nil {
		err = os.Rename(s.folder, s.launch.Folder)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.folder))
	}
	s.folder, r.store.used = s.launch.Folder, r.store.used+s.claimed
	return s, nil
}

func (s *snapshot) fill(runtime *offload.Runtime, e *event.Event) (err error) {
	s.memory = survey(s.device, e.Operation)
	if err := s.addArguments(e.Operation, e.Launch); err != nil {
		return err
	}
	for i, l := range librariesOf(runtime.Libraries(), &e.Operation.Asked) {
		if err := s.addLibrary(l, i); err != nil {
			return err
		}
	}
	if own := e.Operation.Asked.Convention; own != 0 { // a library can hold the kernels of several compilers
		s.launch.Libraries[0].Convention = own
	}
	if s.launch.Before, err = s.saveState("before", true); err != nil {
		return err
	}
	for _, b := range s.reached {
		s.launch.Blocks = append(s.launch.Blocks, b.describe(&s.describer))
	}
	s.launch.Types = s.describer.Types
	return s.saveIndex()
}

// after adds the result. A kernel's fault is the runtime's to report.
func (s *snapshot) after(g *gate) error {
	if failure := device.Await(s.queue); failure != nil {
		return nil
	}
	s.launch.Took = g.ran()
	claimed := s.claimed
	state, err := s.saveState("after", false)
	if g.disturbed.Load() {
		s.launch.Doubts = append(s.launch.Doubts, "other threads used the device while it was recorded")
	}
	if s.launch.After = &state; err == nil {
		err = s.saveIndex()
	}
	if s.store.used += s.claimed - claimed; err != nil {
		for _, name := range []string{"after.memory", "after.pointers"} {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.folder, name)))
		}
	}
	return err
}

func kernelSettings() map[string]string {
	set := map[string]string{}
	for _, name := range recording.KernelSettings {
		if value := process.Getenv(name); value != "" {
			set[name] = value
		}
	}
	return set
}

// librariesOf returns the kernel's library, and then those whose images its own may call.
func librariesOf(all []*offload.Library, asked *request.Launch) (needed []*offload.Library) {
	for _, l := range all {
		if slices.ContainsFunc(l.Entries, func(e request.Entry) bool { return e.Kind == request.KernelEntry && e.Address == asked.Region }) {
			needed = []*offload.Library{l}
		}
	}
	for next := 0; next < len(needed); next++ {
		for _, l := range all {
			if !slices.Contains(needed, l) && provides(l, needed[next]) {
				needed = append(needed, l)
			}
		}
	}
	return needed
}

func provides(provider, user *offload.Library) bool {
	return slices.ContainsFunc(user.WithCompiled(), func(i *image.Image) bool {
		return slices.ContainsFunc(i.References(), func(r image.Reference) bool {
			return slices.ContainsFunc(provider.WithCompiled(), func(p *image.Image) bool { return p.Target == i.Target && p.Exports(r.Name) })
		})
	})
}

func (s *snapshot) addLibrary(l *offload.Library, number int) error {
	stored := recording.Library{Path: l.Path, Convention: l.Convention().Version()}
	for place, i := range l.WithCompiled() {
		file, err := s.putImage(i, fmt.Sprintf("%d-%d-%s.image", number, place, unsafeInNames.ReplaceAllString(i.String(), "-")))
		if err != nil {
			return err
		}
		stored.Images = append(stored.Images, file)
		s.addNeeds(i)
		s.noteStatics(i)
	}
	for _, entry := range l.Entries {
		if entry.Kind == request.TableEntry {
			words := uint16(min(entry.Size/addr.PointerSize, math.MaxUint16))
			stored.Tables = append(stored.Tables, recording.Table{Name: entry.Name, Address: uint64(entry.Address), Words: words})
		}
		b := s.memory.globals[entry.Address]
		if b == nil || entry.Kind != request.GlobalEntry && entry.Kind != request.IndirectEntry {
			continue
		}
		global := recording.Global{Name: entry.Name}
		if entry.Kind == request.IndirectEntry {
			global.Indirect = uint64(entry.Address)
		}
		if err := s.reach(b); err != nil {
			return err
		}
		global.Block = b.number
		stored.Globals = append(stored.Globals, global)
	}
	s.launch.Libraries = append(s.launch.Libraries, stored)
	return nil
}

// addNeeds notes where the program found an x86-64 image's libraries, since a replay lacks its search paths.
func (s *snapshot) addNeeds(i *image.Image) {
	if i.Target != image.X86 {
		return
	}
	names, _ := i.ELF.ImportedLibraries() // the loader reports an image that it cannot read
	for _, object := range loader.All() {
		path, _ := filepath.Abs(object.Path)
		need := recording.Need{Name: filepath.Base(object.Path), Path: cmp.Or(path, object.Path)}
		if slices.Contains(names, need.Name) && !slices.Contains(s.launch.Needs, need) {
			s.launch.Needs = append(s.launch.Needs, need)
		}
	}
}

// localStatic matches the symbols that clang gives a function's static variables, in C++ and in C.
var localStatic = regexp.MustCompile(`^(_ZZ|[A-Za-z]\w*\.[A-Za-z_]\w*$)`)

// noteStatics names one of the variables that have no entry, and so no block. GPU images have the runtime's too.
func (s *snapshot) noteStatics(i *image.Image) {
	for name := range i.Symbols() {
		if i.Target == image.X86 && i.IsVariable(name) && localStatic.MatchString(name) {
			s.launch.Static = max(s.launch.Static, name)
		}
	}
}
