// Package libomp reaches the host's OpenMP runtime, whichever copy the program has loaded. Ferry
// does not link to it, so that one build serves every LLVM version. C code uses libomp.h.
package libomp

/*
#include "libomp.h"

const char *libomp_names(void);
static int offload_policy(void) { return libomp.__kmpc_get_target_offload(); }
static int level(void) { return libomp.omp_get_level(); }
static int default_device(void) { return libomp.omp_get_default_device(); }
static int teams(void) { return libomp.omp_get_max_teams(); }
static int team_threads(void) { return libomp.omp_get_teams_thread_limit(); }

static void set_teams(int teams, int threads) {
  if (teams) libomp.omp_set_num_teams(teams);
  if (threads) libomp.omp_set_teams_thread_limit(threads);
}

static void wait_for(int32_t count, uintptr_t list) {
  libomp.__kmpc_omp_wait_deps(NULL, libomp.__kmpc_global_thread_num(NULL), count, (kmp_dependence *)list, 0, NULL);
}
*/
import "C"

import (
	"fmt"
	"strings"
	"sync/atomic"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/host/loader"
	"ferry/internal/host/settings"
)

var (
	bound atomic.Bool
	// shared is libomp, if it is a library of its own.
	shared atomic.Pointer[loader.Object]
)

// Imports, if set before Bind, are C functions that libomp calls in place of those that it names.
var Imports map[string]addr.Host

// Bind finds libomp among the libraries that an object needs. The first one found is kept, and
// stays loaded. An object that does not use libomp is no error.
func Bind(object loader.Object) error {
	if bound.Load() {
		return nil
	}
	scope, err := object.Reopen()
	if err != nil {
		return err
	}
	defer scope.Close()
	runtime, found := loader.ObjectAt(scope.Symbol("__kmpc_global_thread_num"))
	if !found {
		return nil
	}
	library, err := runtime.Reopen()
	if err != nil {
		return err
	}
	names := strings.Fields(C.GoString(C.libomp_names()))
	table := unsafe.Slice((*addr.Host)(unsafe.Pointer(&C.libomp)), len(names))
	for i, name := range names {
		if table[i] = library.Symbol(name); table[i] == 0 {
			return fmt.Errorf("%s lacks %s; Ferry needs the libomp of LLVM 19 or later", runtime.Path, name)
		}
	}
	bound.Store(true)
	if runtime.Path == object.Path || !shared.CompareAndSwap(nil, &runtime) {
		return nil
	}
	return runtime.Rebind(Imports)
}

// KeepToTheEnd keeps libomp's destructor from running at exit.
func KeepToTheEnd() error {
	if runtime := shared.Load(); runtime != nil {
		return runtime.SkipDestructors()
	}
	return nil
}

// Holds reports whether an address is in libomp.
func Holds(address addr.Host) bool {
	holder, found := loader.Holder(address)
	runtime := shared.Load()
	return found && runtime != nil && holder.Bias == runtime.Bias
}

// IsBound reports whether the program has a libomp.
func IsBound() bool { return bound.Load() }

// Policy is the value of OMP_TARGET_OFFLOAD.
type Policy int

// The policies, numbered as libomp numbers them.
const (
	Disabled Policy = iota
	Default
	Mandatory
)

// OffloadPolicy returns what OMP_TARGET_OFFLOAD says.
func OffloadPolicy() Policy {
	if !bound.Load() {
		return Default
	}
	return Policy(C.offload_policy())
}

// DefaultDevice returns the calling task's default device.
func DefaultDevice() int {
	if !bound.Load() {
		return 0
	}
	return int(C.default_device())
}

// Teams returns what the host gives a teams construct that has no clause.
func Teams() settings.Teams {
	if !bound.Load() {
		return settings.Teams{}
	}
	return settings.Teams{Count: uint32(C.teams()), Threads: uint32(C.team_threads())}
}

// SetTeams changes those of Teams that are not zero.
func SetTeams(teams settings.Teams) {
	if bound.Load() {
		C.set_teams(C.int(teams.Count), C.int(teams.Threads))
	}
}

// WaitFor returns when the calling task's siblings that a list of dependences names are complete.
func WaitFor(count int, dependences addr.Host) {
	if count > 0 {
		C.wait_for(C.int32_t(count), C.uintptr_t(dependences))
	}
}

// InParallel reports whether the calling thread is in a parallel region.
func InParallel() bool { return bound.Load() && C.level() > 0 }
