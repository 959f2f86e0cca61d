package translator

import (
	"slices"
	"strings"
)

// variable is an item in a clause's list, such as "x", "s.values[0:n]" or "rows[0:n][0:m]".
type variable struct {
	text       string
	base       string // What the dimensions apply to: all of text, if there are none.
	dimensions []dimension
	root       string // The first name: "s" in "s.values[0:n]".
	symbol     *symbol
	arrow      bool // The root is followed by "->".
	temporary  bool // The base is a value, and has no address.
	storage    bool // It is a private section of a pointer, for which the runtime provides memory.
	perThread  bool
	copies     string // The generated pointer to that memory.
	clause     *clause
	at         int
	ranges     string // The generated array that holds the evaluated dimensions.
}

// dimension is "[lower:length]". An empty length reaches the end of an array.
type dimension struct{ lower, length string }

// isPlain reports whether the variable is a name, with or without dimensions.
func (v *variable) isPlain() bool { return v.base == v.root }

func (v *variable) isWhole() bool { return v.isPlain() && len(v.dimensions) == 0 }

// owner returns the object that the variable is a direct part of: "s" for "s.p[0:n]", "*s" for
// "s->p[0:n]". It returns "" if there is none, or if more pointers lie between.
func (v *variable) owner() string {
	path := strings.TrimSpace(strings.TrimPrefix(v.base, v.root))
	switch {
	case v.temporary || !strings.HasPrefix(v.base, v.root) || strings.ContainsAny(strings.TrimPrefix(path, "->"), ">[("):
		return ""
	case v.arrow:
		return "*" + v.root
	case v.symbol.member:
		return "*this"
	case path != "":
		return v.root
	}
	return ""
}

func (u *unit) parseVariable(d *directive, c *clause, text span) *variable {
	i := text.first
	for d.at(i) == "*" || d.at(i) == "(" {
		i++
	}
	name := span{i, i}
	if d.at(i) == "::" {
		i++
	}
	if i >= text.end || d.kind(i) != identifier {
		u.failIn(d, min(i, text.end), "expected a variable in '%s'", c.name)
		return nil
	}
	for d.at(i+1) == "::" && d.kind(i+2) == identifier {
		i += 2
	}
	name.end = i + 1
	v := &variable{text: d.spell(text), root: d.spell(name), arrow: d.at(name.end) == "->", clause: c, at: i}

	subscripts, ok := u.trailingSubscripts(d, text, name)
	if !ok {
		return nil
	}
	// In "rows[i][0:n]" the section belongs to rows[i].
	if first := slices.IndexFunc(subscripts, d.isSection); first > 0 {
		subscripts = subscripts[first:]
	}
	base := text
	if len(subscripts) > 0 {
		base.end = subscripts[0]
	}
	v.base = d.spell(base)
	v.temporary = v.base == "this" || d.at(base.end-1) == ")" && int(d.partner[base.end-1]) > base.first
	for _, open := range subscripts {
		bounds := d.inside(open)
		colon := d.findColon(bounds)
		dim := dimension{d.spell(span{bounds.first, colon}), d.spell(span{colon + 1, bounds.end})}
		switch {
		case bounds.empty():
			u.failIn(d, open, "expected a subscript or 'lower:length'")
		case colon == bounds.end:
			dim.length = "1"
		case dim.lower == "":
			dim.lower = "0"
		}
		v.dimensions = append(v.dimensions, dim)
	}
	return v
}

// trailingSubscripts checks what follows a variable's name, and returns its last run of "[".
func (u *unit) trailingSubscripts(d *directive, text, name span) (subscripts []int, ok bool) {
	i := text.first
	for d.at(i) == "*" {
		i++
	}
	for i = max(d.after(i), name.end); i < text.end; i = d.after(i) {
		member := (d.at(i) == "." || d.at(i) == "->") && d.kind(i+1) == identifier
		switch {
		case d.at(i) == "[":
			subscripts = append(subscripts, i)
		case !member && d.at(i) != "(":
			u.failIn(d, i, "expected ',' or ')' before '%s'", d.at(i))
			return nil, false
		case slices.ContainsFunc(subscripts, d.isSection):
			u.failIn(d, i, "a member of an array section is not supported; name each element in a loop")
			return nil, false
		default:
			if subscripts = nil; member {
				i++
			}
		}
	}
	return subscripts, true
}

func (d *directive) isSection(open int) bool {
	return d.findColon(d.inside(open)) < d.inside(open).end
}
