package translator

import (
	"maps"
	"slices"
	"strings"

	"ferry/internal/compiler/openacc"
)

// firstWord is the index of a directive's name, after "#", "pragma" and "acc".
const firstWord = 3

type directive struct {
	stream
	index   int // Of the pragma in the translation unit.
	name    string
	subject string // The function that "routine(name)" names.
	clauses []*clause
	counter *symbol // The private copy of a loop variable that is declared before the loop.
	scope   *scope
}

type clause struct {
	name      string
	at        int
	modifier  string // "zero", or the operator of a reduction.
	arguments []argument
	variables []*variable
	device    string // The "devnum" of a wait.
}

type argument struct{ label, text string }

// value returns the only argument of a clause, or "" if it has none.
func (c *clause) value() string {
	if c == nil || len(c.arguments) == 0 {
		return ""
	}
	return c.arguments[0].text
}

// clause returns the first clause with one of the names, or nil. A nil directive has no clauses.
func (d *directive) clause(names ...string) *clause {
	if d != nil {
		for _, c := range d.clauses {
			if slices.Contains(names, c.name) {
				return c
			}
		}
	}
	return nil
}

func (d *directive) has(names ...string) bool { return d.clause(names...) != nil }

// variables returns all that the clauses with the given names list.
func (d *directive) variables(names ...string) []*variable {
	var all []*variable
	if d != nil {
		for _, c := range d.clauses {
			if slices.Contains(names, c.name) {
				all = append(all, c.variables...)
			}
		}
	}
	return all
}

// parseDirective parses the pragma at token index. It returns nil after recording an error.
func (u *unit) parseDirective(index int) *directive {
	tokens, faulty, err := pairBrackets(lexLine(u.at(index)))
	d := &directive{stream: tokens, index: index}
	if err != nil {
		u.failIn(d, faulty, "%v", err)
		return nil
	}
	next := firstWord + 2
	if d.name = d.at(firstWord) + " " + d.at(firstWord+1); clausesOf[d.name] == nil {
		d.name, next = d.at(firstWord), firstWord+1
	}
	if clausesOf[d.name] == nil {
		u.fail(d, "unknown OpenACC directive '%s'", d.name)
		return nil
	}
	errors := len(u.errors)
	switch hasArgument := d.at(next) == "("; {
	case d.name == "routine" && hasArgument:
		if d.subject = d.spell(d.inside(next)); d.subject == "" {
			u.failIn(d, next, "expected the name of a function")
		}
		next = d.after(next)
	case d.name == "wait" || d.name == "cache": // These read like the clause of the same name.
		next = u.parseClause(d, d.name, firstWord)
	}
	for next < len(d.tokens) && len(u.errors) == errors {
		name := d.at(next)
		if newer, ok := olderSpellings[name]; ok {
			name = newer
		} else if name == "host" && d.name == "update" {
			name = "self"
		}
		if name == "," {
			next++
		} else if clausesOf[d.name][name] {
			next = u.parseClause(d, name, next)
		} else {
			u.failIn(d, next, "'%s' is not a clause of '%s'", d.at(next), d.name)
			return nil
		}
	}
	if len(u.errors) == errors {
		u.selectDeviceType(d)
		u.checkClauses(d)
	}
	if len(u.errors) > errors || len(u.errors) == openacc.MostErrors {
		return nil
	}
	return d
}

// parseClause adds the clause at token i to d, and returns the index past it.
func (u *unit) parseClause(d *directive, name string, i int) int {
	c := &clause{name: name, at: i}
	d.clauses = append(d.clauses, c)
	listsVariables := takesVariables[name] || name == "self" && d.name == "update"
	if d.at(i+1) != "(" {
		if listsVariables || !takesNothing[name] && !mayTakeNothing[name] {
			u.failIn(d, i, "expected '(' after '%s'", d.at(i))
		}
		return i + 1
	}
	switch contents := d.inside(i + 1); {
	case takesNothing[name]:
		u.failIn(d, i+1, "'%s' takes no argument", name)
	case listsVariables:
		u.parseVariables(d, c, contents)
	default:
		u.parseArguments(d, c, contents)
	}
	return d.after(i + 1)
}

// cutModifier splits "word: rest" in the argument of a clause.
func (u *unit) cutModifier(d *directive, c *clause, contents span) (string, span) {
	if d.at(contents.first+1) != ":" || contents.length() < 2 {
		return "", contents
	}
	modifier := d.at(contents.first)
	if !modifiersOf[c.name][modifier] {
		u.failIn(d, contents.first, "'%s' is not valid before ':' in '%s'", modifier, c.name)
	}
	return modifier, span{contents.first + 2, contents.end}
}

func (u *unit) parseVariables(d *directive, c *clause, contents span) {
	if c.modifier, contents = u.cutModifier(d, c, contents); c.name == "reduction" && c.modifier == "" {
		u.failIn(d, contents.first, "expected an operator and ':' in 'reduction'")
		return
	}
	for _, part := range d.split(contents, ",") {
		if v := u.parseVariable(d, c, part); v != nil {
			c.variables = append(c.variables, v)
		}
	}
}

func (u *unit) parseArguments(d *directive, c *clause, contents span) {
	if c.name == "wait" && d.at(contents.first) == "devnum" && d.at(contents.first+1) == ":" {
		colon := d.findColon(span{contents.first + 2, contents.end})
		if c.device = d.spell(span{contents.first + 2, colon}); c.device == "" {
			u.failIn(d, colon, "expected a device number after 'devnum:'")
		}
		if colon == contents.end {
			return
		}
		contents.first = colon + 1
	}
	parts := d.split(contents, ",")
	if takesOneValue[c.name] { // Any comma belongs to template arguments or to a comma operator.
		parts = []span{contents}
	}
	for _, part := range parts {
		label, value := u.cutModifier(d, c, part)
		if value.empty() {
			u.failIn(d, value.end, "expected an argument in '%s'", c.name)
		}
		c.arguments = append(c.arguments, argument{label, d.spell(value)})
	}
}

// selectDeviceType keeps, of the clauses after each device_type, those for the device being built
// for. They replace the defaults of the same name (OpenACC 2.7, section 2.4).
func (u *unit) selectDeviceType(d *directive) {
	if d.isControl() || !d.has("device_type") {
		return
	}
	groups := map[string][]*clause{}
	group := "default"
	for _, c := range d.clauses {
		if c.name == "device_type" {
			group = "other"
			for _, a := range c.arguments {
				if openacc.DeviceType(a.text) == openacc.DeviceType(u.options.DeviceType) {
					group = "named"
				} else if a.text == "*" && group != "named" {
					group = "any"
				}
			}
			groups[group] = append(groups[group], c)
			continue
		}
		if group != "default" && !perDeviceType[c.name] {
			u.failIn(d, c.at, "'%s' cannot follow 'device_type'", c.name)
		}
		groups[group] = append(groups[group], c)
	}
	chosen := groups["named"]
	if chosen == nil {
		chosen = groups["any"]
	}
	d.clauses = append(slices.DeleteFunc(groups["default"], func(c *clause) bool {
		return slices.ContainsFunc(chosen, func(own *clause) bool { return openacc.Replaces(own.name, c.name) })
	}), chosen...)
}

func (u *unit) checkClauses(d *directive) {
	seen := map[string]*clause{}
	for _, c := range d.clauses {
		if seen[c.name] != nil && c.variables == nil && c.name != "wait" && c.name != "device_type" {
			u.failIn(d, c.at, "'%s' appears twice", c.name)
		}
		seen[c.name] = c
	}
	for _, group := range exclusive {
		names := strings.Fields(group)
		for _, name := range slices.Sorted(maps.Keys(seen)) {
			if first := d.clause(names...); slices.Contains(names, name) && first.name != name {
				u.failIn(d, seen[name].at, "'%s' cannot be combined with '%s'", name, first.name)
			}
		}
	}
	if needed := strings.Fields(needsOneOf[d.name]); len(needed) > 0 && !d.has(needed...) {
		u.fail(d, "'%s' needs one of these clauses: %s", d.name, strings.Join(needed, ", "))
	}
	if c := seen["default"]; c != nil && c.value() != "none" && c.value() != "present" {
		u.failIn(d, c.at+2, "'default' takes 'none' or 'present'")
	}
}
