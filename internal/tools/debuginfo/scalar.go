package debuginfo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Encoding is how a scalar's bytes are read.
type Encoding string

// The encodings. Bytes of an unknown type have none.
const (
	Signed   Encoding = "signed"
	Unsigned Encoding = "unsigned"
	Float    Encoding = "float"
	Address  Encoding = "address"
	Padding  Encoding = "padding"
	// complexFloat is two Floats.
	complexFloat Encoding = "complex"
)

// encodings is by DWARF's DW_ATE numbers.
var encodings = map[int64]Encoding{2: Unsigned, 3: complexFloat, 4: Float, 5: Signed, 6: Signed, 7: Unsigned, 8: Unsigned}

// Scalar is the number or pointer that holds a byte. Its offset counts from the layout's origin.
type Scalar struct {
	Encoding     Encoding
	Offset, Size int64
}

// IsTyped reports whether the variable's type is known.
func (l *Layout) IsTyped() bool {
	_, known := l.only()
	return known
}

// IsNamed reports whether the variable's name is known.
func (l *Layout) IsNamed() bool { return l.name != "" }

// only returns the root, unless the instances of a template leave it open which.
func (l *Layout) only() (root, bool) {
	if len(l.roots) == 0 {
		return root{}, false
	} else if len(l.roots) == 1 {
		return l.roots[0], l.roots[0].shape.kind != unknown
	}
	l.object.lock.Lock()
	defer l.object.lock.Unlock()
	first := l.roots[0]
	return first, first.shape.kind != unknown && !slices.ContainsFunc(l.roots[1:], func(r root) bool {
		s, t := r.shape, first.shape
		if l.fortran && s.kind == array && t.kind == array {
			s, t = s.innermost(), t.innermost()
		}
		return s != t && (s.kind != t.kind || s.kind == array || s.name != t.name || s.size != t.size)
	})
}

// ScalarAt returns the scalar at an offset from the origin. It makes no names, so it is quick.
func (l *Layout) ScalarAt(offset int64) Scalar {
	switch s, within := l.leafAt(offset); {
	case s == nil:
		return Scalar{"", offset, 1}
	case s.kind == record:
		return Scalar{Padding, offset, 1}
	case s.kind != scalar:
		return Scalar{Address, offset - within, s.size}
	case s.encoding == complexFloat && s.size > 1:
		return Scalar{Float, offset - within%(s.size/2), s.size / 2}
	default:
		return Scalar{s.encoding, offset - within, s.size}
	}
}

// leafAt returns the innermost shape at an offset, which is a record for its padding, or nil.
func (l *Layout) leafAt(offset int64) (leaf *shape, within int64) {
	r, known := l.only()
	if !known {
		return nil, 0
	}
	l.object.lock.Lock()
	defer l.object.lock.Unlock()
	s, repeats := r.shape, r.pointee
	for range deepestNesting {
		if s.kind == array {
			s, repeats = s.element(), true
			continue
		}
		if repeats && s.size > 0 {
			offset, repeats = (offset%s.size+s.size)%s.size, false
		}
		if s.kind == unknown || offset < 0 || offset >= s.size {
			break
		}
		if s.kind != record {
			return s, offset
		}
		holder, count := s.fieldAt(offset)
		if count == 0 && !s.unplaced {
			return s, offset
		} else if count != 1 {
			break
		}
		s, offset = holder.shape(), offset-holder.offset
	}
	return nil, 0
}

// fieldAt returns a member that holds an offset, and how many do. Empty classes hold nothing.
func (s *shape) fieldAt(offset int64) (holder field, count int) {
	for _, f := range s.fields {
		inner := f.shape()
		isEmpty := inner.kind == record && inner.size == 1 && len(inner.fields) == 0 && !inner.unplaced
		if f.offset <= offset && !isEmpty && (offset-f.offset < inner.size || inner.size == 0 && count == 0) {
			holder, count = f, count+1
		}
	}
	return holder, count
}

// PathAt names what is at an offset from the origin, or returns "".
func (l *Layout) PathAt(offset int64) string {
	r, known := l.only()
	if !known {
		return ""
	}
	l.object.lock.Lock()
	defer l.object.lock.Unlock()
	element := r.shape.innermost()
	switch {
	case !l.fortran:
		return r.at(offset).Path
	case (element == r.shape && !r.pointee) || element.size <= 0 || offset < 0:
		return strings.ReplaceAll(r.at(offset).Path, ".", "%")
	}
	// The bounds of most arrays are known only while the program runs.
	member := strings.ReplaceAll(element.find("", "", offset%element.size, 0).Path, ".", "%")
	return fmt.Sprintf("element %d of %s%s", offset/element.size+1, r.path, member)
}

// innermost returns the element of an array of any rank, and any other shape itself.
func (s *shape) innermost() *shape {
	for depth := 0; s.kind == array && depth < deepestNesting; depth++ {
		s = s.element()
	}
	return s
}

// longestPath keeps the names of a linked list's nodes from growing with its length.
const longestPath = 200

// Pointee returns the layout of what the pointer at an offset points to, or nil if its type is not known.
func (l *Layout) Pointee(offset int64) *Layout {
	s, within := l.leafAt(offset)
	if s == nil || within != 0 || s.kind != pointer && s.kind != reference {
		return nil
	}
	path := l.PathAt(offset)
	if len(path) > longestPath {
		path = "..." + strings.ToValidUTF8(path[len(path)-longestPath/2:], "")
	}
	l.object.lock.Lock()
	defer l.object.lock.Unlock()
	if path == "" || s.element().kind == unknown {
		return nil
	}
	return &Layout{name: path, object: l.object, fortran: l.fortran, roots: []root{{path, s.element(), s.kind == pointer}}}
}

// Origin returns the address that the layout's offsets count from.
func (l *Layout) Origin() uintptr { return uintptr(l.origin) }

var fortranFile = regexp.MustCompile(`(?i)\.(f|for|f90|f95|f03|f08|f18)$`)

// IsFortran goes by a source's name.
func IsFortran(file string) bool { return fortranFile.MatchString(file) }

// IsNumber reports whether the variable is known to be one number, and no pointer.
func (l *Layout) IsNumber() bool {
	r, known := l.only()
	return known && !r.pointee && r.shape.kind == scalar
}

// HasMembers reports whether the variable is known to be a struct, or an array of them.
func (l *Layout) HasMembers() bool {
	r, known := l.only()
	if !known {
		return false
	}
	l.object.lock.Lock()
	defer l.object.lock.Unlock()
	return r.shape.innermost().kind == record
}
