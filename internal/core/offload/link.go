package offload

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/host/loader"
)

// hostSymbol is what a name in a library's images means to the library's host code. Device code is
// linked as the host's was, so visibility and the scopes of dlopen hold on the device too.
type hostSymbol struct {
	address addr.Host
	file    string // the one that holds it, as in Library.Path
}

// ProgramPath stands for the path of the program itself.
const ProgramPath = "the program"

// findHostSymbols takes the loader's lock, which a library's constructor holds already.
func (l *Library) findHostSymbols() {
	var own []string
	l.foreign = map[string]bool{}
	for _, i := range l.Images {
		variables, foreign := i.Names()
		for _, name := range foreign {
			l.foreign[name] = true
		}
		// C++ has variables with no entry: the statics of inline functions, and guards of constructors.
		for _, name := range variables {
			if strings.HasPrefix(name, "_Z") {
				own = append(own, name)
			}
		}
	}
	object, found := loader.ObjectAt(l.Key)
	if !found || len(own)+len(l.foreign) == 0 {
		return
	}
	l.hostSymbols = map[string]hostSymbol{}
	for name, address := range object.Bindings(own, slices.Collect(maps.Keys(l.foreign))) {
		holder, _ := loader.Holder(address) // only thread-local data is in no file
		if holder.Path == "" {
			holder.Path = ProgramPath
		}
		l.hostSymbols[name] = hostSymbol{address, holder.Path}
	}
}

// languageRuntime matches the libraries that serve a CPU device as they serve the host.
var languageRuntime = regexp.MustCompile(`^(ld-linux|linux-vdso|lib(c|m|mvec|dl|rt|pthread|gcc_s|atomic|quadmath|unwind|stdc\+\+|c\+\+|c\+\+abi|` +
	`omp|iomp5|gomp|omptarget|ferry|flang_rt|FortranRuntime|FortranDecimal|clang_rt|asan|tsan|ubsan)[.-])`)

// isFromRuntime includes the allocation functions, which any file may replace, and the variables that
// the linker moves into a program.
func (s hostSymbol) isFromRuntime(name string) bool {
	return languageRuntime.MatchString(filepath.Base(s.file)) || replaceable.MatchString(name)
}

var replaceable = regexp.MustCompile(`^(_Z(nw|na|dl|da)|_ZN?K?St|_ZT[IS]|_ZTVN?(St|10__cxxabiv1)|__(asan|tsan|ubsan|gxx)_|` +
	`(malloc|calloc|realloc|free|aligned_alloc|posix_memalign|stdin|stdout|stderr|_*environ|_*signgam)$)`)

// findProviders decides which library's image gives m each symbol that it lacks. The caller holds d.lock.
func (d *Device) findProviders(m *module, libraries []*Library) {
	m.providers = map[string]*module{}
	for _, reference := range m.image.References() {
		name := reference.Name
		host, onHost := m.library.hostSymbols[name]
		if languageRuntime.MatchString(filepath.Base(host.file)) {
			continue
		}
		exporters := slices.DeleteFunc(slices.Clone(libraries), func(l *Library) bool {
			i := d.imageOf(l)
			return i == nil || !i.Exports(name) || l.gone.Load()
		})
		at := slices.IndexFunc(exporters, func(l *Library) bool { return l.Path == host.file || l.declares(host.address) })
		if at < 0 && len(exporters) > 0 && !onHost && !reference.Optional {
			at = 0 // it is for the device alone
		}
		if at >= 0 {
			m.providers[name] = d.moduleOf(exporters[at], libraries)
		}
	}
}

func (l *Library) declares(address addr.Host) bool {
	return slices.ContainsFunc(l.Entries, func(e request.Entry) bool { return e.Kind == request.GlobalEntry && e.Address == address })
}

// linkedModules returns the modules whose code m can call, with each after those that it needs, and m last.
func (m *module) linkedModules() (ordered []*module) {
	met := map[*module]bool{}
	var visit func(*module)
	visit = func(m *module) {
		if met[m] {
			return
		}
		met[m] = true
		for _, name := range slices.Sorted(maps.Keys(m.providers)) {
			visit(m.providers[name])
		}
		ordered = append(ordered, m)
	}
	visit(m)
	return ordered
}

// link points m's references at its providers, which are loaded.
func (m *module) link() error {
	slots, is := m.backEnd.(device.Linkable)
	if !is {
		return nil
	}
	hostOnly := map[string][]string{}
	for _, reference := range m.image.References() {
		name := reference.Name
		host, onHost := m.library.hostSymbols[name]
		switch provider := m.providers[name]; {
		case provider != nil:
			address, err := provider.addressOf(name)
			if err == nil {
				err = slots.SetSlot(reference.Slot, address+addr.Device(reference.Addend))
			}
			if err != nil {
				return err
			}
		case reference.Optional:
		case slots.Slot(reference.Slot) == addr.Device(reference.Addend):
			return fmt.Errorf("it uses %s, which no library defines for the device", name)
		case !onHost || host.isFromRuntime(name):
		case !loader.IsConstant(host.address): // a function or a constant may well be the same on both sides
			return &HostSymbolError{User: m.library.Path, Holder: host.file, Names: []string{name}}
		case !slices.Contains(hostOnly[host.file], name):
			hostOnly[host.file] = append(hostOnly[host.file], name)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(hostOnly)) {
		if _, told := m.library.toldHostOnly.LoadOrStore(file, true); !told {
			m.device.runtime.host.Warn(&HostSymbolError{User: m.library.Path, Holder: file, Names: hostOnly[file]})
		}
	}
	return nil
}

// HostSymbolError says that device code uses functions or variables that have only a host version.
type HostSymbolError struct {
	User, Holder string
	Names        []string
}

func (e *HostSymbolError) Error() string {
	return fmt.Sprintf("%s has no device version of %s", e.Holder, strings.Join(e.Names, ", "))
}
