package replay

import (
	"fmt"
	"os"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device/image"
	"ferry/internal/host/libomp"
	"ferry/internal/host/loader"
	"ferry/internal/tools/diagnose"
	"ferry/internal/tools/recording"
)

func (s *stage) keyOf(library int) addr.Host { return s.region + 1 + addr.Host(library) }

// register gives the runtime the launch's libraries, and finds the device that runs them.
func (s *stage) register(conventionOf func(version int) offload.Convention) (err error) {
	runtime := s.thread.Runtime()
	for i, stored := range s.Libraries {
		convention := conventionOf(stored.Convention)
		if convention == nil {
			return recording.Refuse(s.Folder, fmt.Errorf("its kernel is from LLVM %d, which this Ferry does not know", stored.Convention))
		}
		images := make([][]byte, len(stored.Images))
		for place, file := range stored.Images {
			if images[place], err = os.ReadFile(s.Path(file)); err != nil {
				return err
			}
		}
		library := offload.NewLibrary(s.keyOf(i), stored.Path, images, s.entriesOf(i), convention)
		initializeGlobals(library)
		if runtime.Register(library); i == 0 {
			s.own = library
		}
	}
	if s.device, err = s.thread.Device(0); err != nil {
		return err
	}
	if s.device == nil || !s.device.CanRun(s.own) {
		return s.lacksImage()
	}
	if !s.device.Info.IsGPU() {
		return s.openNeeds()
	}
	return nil
}

func (s *stage) entriesOf(library int) (entries []request.Entry) {
	if library == 0 {
		entries = append(entries, request.Entry{Kind: request.KernelEntry, Address: s.region, Name: s.Kernel.Symbol})
	}
	for _, global := range s.Libraries[library].Globals {
		block := &s.blocks[global.Block]
		entry := request.Entry{Kind: request.GlobalEntry, Address: block.Begin, Name: global.Name, Size: block.Size}
		if global.Indirect != 0 {
			block.Base, block.Begin = addr.Host(global.Indirect), addr.Host(global.Indirect)
			entry.Kind, entry.Address, entry.Size = request.IndirectEntry, block.Begin, addr.PointerSize
		}
		entries = append(entries, entry)
	}
	for _, table := range s.Libraries[library].Tables {
		size := uintptr(table.Words) * addr.PointerSize
		entries = append(entries, request.Entry{Kind: request.TableEntry, Address: addr.Host(table.Address), Name: table.Name, Size: size})
	}
	return entries
}

// initializeGlobals gives the host's side of each variable its first value, as a program has it and the checker expects.
func initializeGlobals(l *offload.Library) {
	for _, i := range l.Images {
		for _, entry := range l.Entries {
			if contents, has := i.Contents(entry.Name); has && entry.Kind == request.GlobalEntry && i.Target == image.X86 {
				copy(entry.Address.Bytes(entry.Size), contents)
			}
		}
	}
}

// openNeeds loads the host's libraries that an x86-64 image calls: the recorded program's own, or on another machine
// those of the same names. The image may do without some, and says so itself if it cannot.
func (s *stage) openNeeds() error {
	for _, need := range s.Needs {
		if strings.HasPrefix(need.Name, "libomptarget") { // this process has Ferry's
			continue
		}
		library, err := loader.Open(need.Path)
		if err != nil {
			library, err = loader.Open(need.Name)
		}
		if err != nil {
			continue
		}
		if err := libomp.Bind(library.Object()); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) lacksImage() error {
	var images []string
	for _, i := range s.own.Images {
		images = append(images, i.String())
	}
	return diagnose.Report{
		Kind: "no-device", What: fmt.Sprintf("no chosen device can run the kernel at %v", s.Kernel),
		Details: []string{"its program has images for " + strings.Join(images, ", ")},
		Fix:     "choose another kind with --device, or record a program that was built for both",
	}
}
