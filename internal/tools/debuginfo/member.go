package debuginfo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ferry/internal/core/addr"
	"ferry/internal/core/mapping"
)

// Member is the part of a mapped variable that holds an address.
type Member struct {
	// Path is such as grid.cells, rows[3].values.data() or samples[100]. When the member is not
	// Known, it is such as "the member at offset 8 of grid".
	Path      string
	Known     bool
	Pointer   bool // a pointer or a reference
	Reference bool
	Padding   bool // no member is there, and Path is the struct around the gap
	// Container is the standard class, such as std::vector, whose own member this is.
	Container string
	// Virtual says that the member is the pointer to a class's virtual functions.
	Virtual bool
	// Captured says that the member is inside a lambda.
	Captured bool
	Size     uintptr
}

// Layout names the addresses of one mapping.
type Layout struct {
	name   string
	origin addr.Host
	object *Object
	roots  []root

	fortran bool
}

// LayoutOf looks up a mapping's variable. Caller, if not 0, is a return address in the function that
// names the variable: it tells a template's instances apart.
func LayoutOf(m *mapping.Mapping, caller addr.Host) *Layout {
	item, site := VariableOf(m.Name), Locate(m.Site)
	l := &Layout{name: item.Expression, origin: cmp.Or(m.Origin, m.Begin), fortran: IsFortran(item.Declared.File)}
	if l.object, _ = objectAt(m.Name.Address()); l.object == nil {
		return globalLayout(m)
	}
	variable, steps := parseItem(strings.ReplaceAll(cmp.Or(item.Member, l.name), "%", "."), 0)
	w := wanted{name: variable, declared: item.Declared, site: site}
	if o, address := objectAt(caller - 1); o == l.object {
		w.caller = address
	}
	l.object.lock.Lock()
	defer l.object.lock.Unlock()
	if d := l.object.debug(); d != nil && variable != "" {
		for _, s := range d.candidates(w) {
			if r, fits := rootOf(l.name, s, steps, l.fortran); fits && r.holds(m) {
				l.roots = append(l.roots, r)
			}
		}
	}
	return l
}

// globalLayout looks up a mapping that no clause has named, such as a declare target variable.
func globalLayout(m *mapping.Mapping) *Layout {
	l := &Layout{origin: cmp.Or(m.Origin, m.Begin)}
	o, address := objectAt(l.origin)
	if o == nil {
		return l
	}
	symbol, found := o.symbolAt(address)
	if !found {
		return l
	}
	l.object, l.name, l.origin = o, Demangle(symbol.Name), l.origin-addr.Host(address-symbol.Value)
	_, l.fortran = fortranName(symbol.Name)
	o.lock.Lock()
	defer o.lock.Unlock()
	if d := o.debug(); d != nil {
		for _, s := range d.globals(l.name[strings.LastIndexByte(l.name, ':')+1:]) {
			if s.size == int64(symbol.Size) {
				l.roots = append(l.roots, root{path: l.name, shape: s})
			}
		}
	}
	return l
}

// Name returns the mapping as the user wrote it.
func (l *Layout) Name() string { return cmp.Or(l.name, "the variable at "+l.origin.String()) }

// holds rules out a template's instances that are smaller than the mapping.
func (r root) holds(m *mapping.Mapping) bool {
	return r.pointee || r.shape.kind != record || int64(m.End-cmp.Or(m.Origin, m.Begin)) <= r.shape.size
}

// MayHoldPointers is false when the variable's type is known to have no pointer in it.
func (l *Layout) MayHoldPointers() bool {
	if len(l.roots) == 0 {
		return true
	}
	l.object.lock.Lock()
	defer l.object.lock.Unlock()
	seen := map[*shape]bool{}
	return slices.ContainsFunc(l.roots, func(r root) bool { return r.shape.mayHoldPointers(seen) })
}

func (s *shape) mayHoldPointers(seen map[*shape]bool) bool {
	if seen[s] {
		return false
	}
	switch seen[s] = true; s.kind {
	case array:
		return s.element().mayHoldPointers(seen)
	case record:
		return slices.ContainsFunc(s.fields, func(f field) bool { return f.shape().mayHoldPointers(seen) })
	}
	return s.kind != scalar
}

// At returns the member at a host address. An array's address may lie outside the mapping.
func (l *Layout) At(address addr.Host) Member {
	offset := int64(address - l.origin)
	if len(l.roots) > 0 {
		l.object.lock.Lock()
		defer l.object.lock.Unlock()
		first := l.roots[0].at(offset)
		if first.Known && !slices.ContainsFunc(l.roots[1:], func(r root) bool { return r.at(offset) != first }) {
			return first
		}
	}
	return Member{Path: fmt.Sprintf("the member at offset %d of %s", offset, l.Name())}
}

func (r root) at(offset int64) Member {
	if !r.pointee {
		return r.shape.find(r.path, "", offset, 0)
	}
	if r.shape.kind == record && 0 <= offset && offset < r.shape.size {
		m := r.shape.find("(*"+r.path+")", "", offset, 0)
		m.Path = strings.Replace(m.Path, "(*"+r.path+").", r.path+"->", 1)
		if m.Path == "(*"+r.path+")" {
			m.Path = "*" + r.path
		}
		return m
	}
	return (&shape{kind: array, element: func() *shape { return r.shape }}).find(r.path, "", offset, 0)
}

// find descends to the member at an offset. Class is the outermost type at path, when s is a base.
func (s *shape) find(path, class string, offset int64, depth int) Member {
	switch {
	case depth > deepestNesting || s.kind == unknown:
		return Member{}
	case s.kind == array:
		element := s.element()
		if element.size <= 0 {
			return Member{}
		}
		within := (offset%element.size + element.size) % element.size
		return element.find(fmt.Sprintf("%s[%d]", path, (offset-within)/element.size), "", within, depth+1)
	case offset < 0 || offset >= s.size:
		return Member{}
	case s.kind != record:
		return Member{Path: path, Known: true, Pointer: s.kind != scalar, Reference: s.kind == reference, Size: uintptr(s.size)}
	}
	// A user's class is named by its standard base, and a standard class never by its own bases.
	if _, standard := accessor(class); !standard && (class == "" || !isReserved(s.name)) {
		class, _, _ = strings.Cut(s.name, "<")
	}
	best := Member{Path: path, Known: true, Padding: true}
	for _, f := range s.fields {
		inner := f.shape()
		if offset < f.offset || offset-f.offset >= inner.size && inner.size > 0 {
			continue
		}
		// Empty bases and a union's members overlap others.
		if m := f.find(path, class, offset-f.offset, depth+1); !m.Padding && (best.Padding || !best.Known || m.Pointer && !best.Pointer) {
			best = m
		}
	}
	best.Captured = best.Captured || s.lambda
	return best
}

func (f *field) find(path, class string, offset int64, depth int) Member {
	switch {
	case f.name == "":
		return f.shape().find(path, class, offset, depth)
	case strings.HasPrefix(f.name, "_vptr"):
		return Member{Path: path, Known: true, Pointer: true, Virtual: true, Size: addr.PointerSize}
	case !isReserved(f.name) || class == "":
		return f.shape().find(path+"."+strings.TrimPrefix(f.name, "__"), "", offset, depth) // a lambda's __this
	}
	m := f.shape().find(path, "", offset, depth)
	if class == "array" || !m.Known || m.Padding {
		return m
	}
	m.Path, m.Container = path, "std::"+strings.TrimPrefix(class, "basic_")
	if method, _ := accessor(class); m.Pointer {
		m.Path += method
	}
	return m
}

// isReserved reports whether a name is one of those that standard libraries keep for themselves.
func isReserved(name string) bool {
	return len(name) > 1 && name[0] == '_' && (name[1] == '_' || 'A' <= name[1] && name[1] <= 'Z')
}

// accessor returns how the user gets at the pointer in a standard class.
func accessor(class string) (method string, standard bool) {
	switch class {
	case "vector", "basic_string", "basic_string_view", "span":
		return ".data()", true
	case "unique_ptr", "shared_ptr", "reference_wrapper":
		return ".get()", true
	}
	return "", false
}
