package llvm

import (
	"sync"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/device/image"
)

// newer has the constants of each library that holds code from LLVM 23, by its descriptor. Data constructs
// and a kernel language's launches carry no version, so only their library can tell it.
var newer sync.Map

type span struct{ begin, end addr.Host }

// Identify returns the convention of the library that is loaded from path at base, and notes it until Forget. With
// an error, which names a compiler that Ferry does not know, its images must not be used.
func (d *Descriptor) Identify(path string, base addr.Host) (offload.Convention, error) {
	version, err := image.Compiler(path, d.Images())
	if version < (Convention23{}).Version() {
		return Convention19{}, err
	}
	newer.Store(d, span{base, d.entriesEnd}) // linkers put what is writable, as the entries are, after the constants
	return Convention23{}, nil
}

// Forget is for a library that is about to be unloaded.
func (d *Descriptor) Forget() { newer.Delete(d) }

// isFromLLVM23 reports whether a constant is in a library that holds code from LLVM 23.
func isFromLLVM23(constant addr.Host) bool {
	for _, value := range newer.Range {
		if s := value.(span); s.begin <= constant && constant < s.end {
			return true
		}
	}
	return false
}
