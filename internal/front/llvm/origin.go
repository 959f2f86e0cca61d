package llvm

import (
	"errors"
	"fmt"
	"sync"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/device/image"
)

// newer has the constants of each library that holds code from LLVM 23, by its descriptor. Data constructs
// and a kernel language's launches carry no version, so only their library can tell it.
var newer sync.Map

type span struct {
	begin, end addr.Host
	onGuess    func() // for a strided section that may be an earlier clang's
}

// Warn tells the user of something that does not stop the program.
var Warn func(error)

// Identify returns the convention of the library that is loaded from path at base, and notes it until Forget. With
// an error, which names a compiler that Ferry does not know, its images must not be used.
func (d *Descriptor) Identify(path string, base addr.Host) (offload.Convention, error) {
	version, err := image.Compiler(path, d.Images())
	if version < (Convention23{}).Version() {
		return Convention19{}, err
	}
	onGuess := sync.OnceFunc(func() {
		if oldest := image.OldestCompiler(path); oldest != 0 && oldest < version {
			Warn(fmt.Errorf("objects from clang %d and %d are linked together, and describe a strided update differently: one from clang %[1]d "+
				"may move the wrong elements; build all of them with one clang: %[3]w", oldest, version, errors.ErrUnsupported))
		}
	})
	newer.Store(d, span{base, d.entriesEnd, onGuess}) // linkers put what is writable, as the entries are, after the constants
	return Convention23{}, nil
}

// Forget is for a library that is about to be unloaded.
func (d *Descriptor) Forget() { newer.Delete(d) }

// isFromLLVM23 reports whether the constant of a strided section is in a library that holds code from LLVM 23.
func isFromLLVM23(constant addr.Host) bool {
	for _, value := range newer.Range {
		if s := value.(span); s.begin <= constant && constant < s.end {
			s.onGuess()
			return true
		}
	}
	return false
}
