package debuginfo

import (
	"strings"
	"unicode"
)

// step is one part of a list item after its variable: a member, or else a subscript or a star.
type step struct {
	member string
	arrow  bool
	before string // the expression that the step applies to
}

// parseItem reads a list item as clang prints it, such as (*s).rows[i]->cells[0:n]. The variable is
// "" for anything else.
func parseItem(text string, depth int) (variable string, steps []step) {
	var rest string
	switch {
	case depth > deepestNesting:
		return "", nil
	case strings.HasPrefix(text, "*"):
		variable, steps = parseItem(text[1:], depth+1)
		return variable, append(steps, step{before: text[1:]})
	case strings.HasPrefix(text, "("):
		inside, after := cutBracket(text)
		variable, steps = parseItem(inside, depth+1)
		rest = after
	default:
		for variable, rest = cutIdentifier(text); strings.HasPrefix(rest, "::"); {
			variable, rest = cutIdentifier(rest[2:])
		}
	}
	for rest != "" {
		s := step{before: text[:len(text)-len(rest)], arrow: strings.HasPrefix(rest, "->")}
		switch {
		case rest[0] == '[':
			_, rest = cutBracket(rest)
		case s.arrow:
			s.member, rest = cutIdentifier(rest[2:])
		case rest[0] == '.':
			s.member, rest = cutIdentifier(rest[1:])
		default:
			return "", nil
		}
		steps = append(steps, s)
	}
	return variable, steps
}

func cutIdentifier(text string) (identifier, rest string) {
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	return text[:len(text)-len(rest)], rest
}

// cutBracket splits text at the bracket that closes its first byte.
func cutBracket(text string) (inside, rest string) {
	depth := 0
	for i, r := range text {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			if depth--; depth == 0 {
				return text[1:i], text[i+1:]
			}
		}
	}
	return "", ""
}

// root is the object at a mapping's origin.
type root struct {
	path    string
	shape   *shape
	pointee bool // path is a pointer, and the origin is the first of the shapes that it points to
}

// rootOf follows a list item to its last pointer, which is where clang puts the item's origin.
// Clang names a struct's members together by their variable, so a bare pointer means its pointee.
// In Fortran the origin is the array that the item ends with.
func rootOf(text string, variable *shape, steps []step, isFortran bool) (root, bool) {
	s := variable.referent()
	r := root{path: text, shape: s}
	if len(steps) > 0 {
		r.path = steps[0].before
	} else if s.kind == pointer {
		return root{text, s.element(), true}, true
	}
	for _, next := range steps {
		if next.member == "" || next.arrow {
			if s.element == nil {
				return root{}, false
			}
			if s.kind == pointer {
				r = root{next.before, s.element(), true}
			}
			s = s.element()
		}
		if next.member != "" {
			if s = s.member(next.member, 0); s == nil {
				return root{}, false
			}
			s = s.referent()
		}
	}
	if isFortran && s.kind == array {
		return root{path: text, shape: s}, true
	}
	return r, true
}
