package ir

import "strings"

// spelledOut returns a type's definition if it is a name, and else the type.
func (m *Module) spelledOut(kind Operand) string {
	if at := m.Line(string(kind)); at >= 0 {
		_, definition, _ := strings.Cut(m.Outside[at], " = type ")
		return definition
	}
	return string(kind)
}

// IsPacked reports whether a type is a structure with no padding.
func (m *Module) IsPacked(kind Operand) bool { return strings.HasPrefix(m.spelledOut(kind), "<{") }

// Members returns the types in a structure, or the type of an array's elements, or else nil.
func (m *Module) Members(kind Operand) []Operand {
	text := m.spelledOut(kind)
	if m.IsPacked(kind) {
		text = text[1:]
	}
	switch members, _ := list(text); {
	case strings.HasPrefix(text, "{"):
		return members
	case strings.HasPrefix(text, "[") && len(members) == 1:
		_, element, _ := strings.Cut(string(members[0]), " x ")
		return []Operand{Operand(element)}
	}
	return nil
}
