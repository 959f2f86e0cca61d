package hostwatch

// #include "marks.h"
import "C"

import (
	"cmp"
	"path/filepath"
	"regexp"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/host/libomp"
	"ferry/internal/host/limit"
	"ferry/internal/host/loader"
	"ferry/internal/host/process"
)

var (
	// underneath matches what the hooks themselves use.
	underneath = regexp.MustCompile(`^(ld-linux|lib(c|dl|pthread|gcc_s|omp|iomp5|omptarget|ferry|clang_rt|asan|tsan|ubsan|LLVM|archer)[.-]|vgpreload)`)
	// systemFile matches the files that are taken to use the program's data only through the C library.
	systemFile = regexp.MustCompile(`^/(usr/)?(lib|lib64|s?bin)/|/lib(m|mvec|stdc\+\+|c\+\+|c\+\+abi|atomic|quadmath|unwind|z|zstd)\.so[^/]*$`)
)

// adopted is guarded by the loader's lock, which the caller of Adopt holds.
var adopted = map[loader.Object]bool{}

// Adopt watches a file that has device code, and every other that is loaded by now. It is called from the file's
// constructor. Its error says why that file's own accesses cannot be seen.
func Adopt(own loader.Object) (unseen error) {
	// Code can be rewritten only while no thread runs it.
	isQuiet := !process.OthersAreAtWork(limit.HasStarted) && !libomp.InParallel()
	hooks := hooksFor(own)
	for _, object := range loader.All() {
		if adopted[object] && object != own || underneath.MatchString(filepath.Base(object.Path)) || object.Bytes() != nil {
			continue
		}
		adopted[object] = true
		err := object.Rebind(hooks)
		if object == own {
			unseen = cmp.Or(err, rewrite(object))
		} else if isQuiet && !systemFile.MatchString(pathOf(object)) {
			_ = rewrite(object) // it is then watched as a system library is
		}
	}
	return unseen
}

// hooksFor leaves out a hook that passes the call on, if the file's libraries have no function to pass it to.
func hooksFor(own loader.Object) map[string]addr.Host {
	hooks, lists := map[string]addr.Host{}, []*C.host_hook{C.host_library_hooks()}
	scope, err := own.Reopen()
	if err == nil {
		defer scope.Close()
	}
	if err == nil && libomp.IsBound() {
		lists = append(lists, C.host_openmp_hooks())
	}
	for _, hook := range lists {
		for ; hook.name != nil; hook = (*C.host_hook)(unsafe.Add(unsafe.Pointer(hook), C.sizeof_host_hook)) {
			name := C.GoString(hook.name)
			if hook.real != nil && *hook.real == nil {
				*hook.real = scope.Symbol(name).Pointer()
			}
			if hook.real == nil || *hook.real != nil {
				hooks[name] = addr.Host(hook.function)
			}
		}
	}
	return hooks
}
