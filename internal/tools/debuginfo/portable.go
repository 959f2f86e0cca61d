package debuginfo

import (
	"fmt"
	"slices"
)

// Type is a shape that can be stored. It names other types by their place in the same Types, counted from 1, and
// only earlier ones. It leaves out what pointers point to.
type Type struct {
	Kind     string   `json:"kind"`
	Name     string   `json:"name,omitempty"`
	Size     int64    `json:"size"`
	Encoding Encoding `json:"encoding,omitempty"`
	Element  int      `json:"element,omitempty"`
	Fields   []Field  `json:"fields,omitempty"`
	Unplaced bool     `json:"unplaced,omitempty"`
}

// Field is a member of a Type.
type Field struct {
	Name   string `json:"name,omitempty"`
	Offset int64  `json:"offset"`
	Type   int    `json:"type"`
}

var kindNames = []string{unknown: "unknown", scalar: "scalar", pointer: "pointer", reference: "reference", array: "array", record: "record"}

// Description is a Layout that can be stored beside its Types. Type is 0 if it is not known.
type Description struct {
	Name    string `json:"name,omitempty"`
	Path    string `json:"path,omitempty"`
	Type    int    `json:"type,omitempty"`
	Pointee bool   `json:"pointee,omitempty"`
	Fortran bool   `json:"fortran,omitempty"`
}

// Describer gathers the types of layouts.
type Describer struct {
	Types   []Type
	numbers map[*shape]int
}

// Describe returns a layout's description, and adds the types that it needs.
func (d *Describer) Describe(l *Layout) Description {
	description := Description{Name: l.name, Fortran: l.fortran}
	if r, known := l.only(); known {
		l.object.lock.Lock()
		defer l.object.lock.Unlock()
		description.Path, description.Pointee, description.Type = r.path, r.pointee, d.number(r.shape, 0)
	}
	return description
}

func (d *Describer) number(s *shape, depth int) int {
	if number, known := d.numbers[s]; known {
		return number
	}
	t := Type{Kind: kindNames[s.kind], Name: s.name, Size: s.size, Encoding: s.encoding, Unplaced: s.unplaced}
	switch {
	case depth > deepestNesting:
		t.Kind = kindNames[unknown]
	case s.kind == array:
		t.Element = d.number(s.element(), depth+1)
	default:
		for _, f := range s.fields {
			t.Fields = append(t.Fields, Field{f.name, f.offset, d.number(f.shape(), depth+1)})
		}
	}
	if d.Types = append(d.Types, t); d.numbers == nil {
		d.numbers = map[*shape]int{}
	}
	d.numbers[s] = len(d.Types)
	return len(d.Types)
}

// Layouts returns the layouts of descriptions, with no need of the program that they came from.
func Layouts(types []Type, descriptions []Description) ([]*Layout, error) {
	shapes, object := []*shape{{}}, &Object{}
	var bad error
	earlier := func(number int) func() *shape {
		if number < 0 || number >= len(shapes) {
			number, bad = 0, fmt.Errorf("type %d is used before it is described", number)
		}
		s := shapes[number]
		return func() *shape { return s }
	}
	for _, t := range types {
		kind := shapeKind(max(slices.Index(kindNames, t.Kind), 0))
		s := &shape{kind: kind, name: t.Name, size: t.Size, encoding: t.Encoding, unplaced: t.Unplaced, element: earlier(t.Element)}
		for _, f := range t.Fields {
			s.fields = append(s.fields, field{f.Name, f.Offset, earlier(f.Type)})
		}
		shapes = append(shapes, s)
	}
	layouts := make([]*Layout, len(descriptions))
	for i, d := range descriptions {
		if layouts[i] = (&Layout{name: d.Name, object: object, fortran: d.Fortran}); d.Type != 0 {
			layouts[i].roots = []root{{d.Path, earlier(d.Type)(), d.Pointee}}
		}
	}
	return layouts, bad
}
