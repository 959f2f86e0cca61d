package translator

import "sort"

// definition is a function that is declared or defined outside any other.
type definition struct {
	span
	name       string
	class      string
	parameters int // The index of their opening parenthesis.
	hasBody    bool
	inClass    bool
	isLambda   bool       // It initialises a variable outside any function.
	routine    *routine   // From a directive just before it.
	body       *statement // Parsed only if it holds a directive.
}

// overloads is the declarations of a name, by their first tokens. The members of a class are parsed twice.
type overloads map[int]*definition

func (o overloads) with(f *definition) overloads {
	if o == nil {
		o = overloads{}
	}
	o[f.first] = f
	return o
}

func (o overloads) bodies() int {
	count := 0
	for _, f := range o {
		if f.hasBody {
			count++
		}
	}
	return count
}

// holdsDirective reports whether any of the tokens is an OpenACC directive.
func (u *unit) holdsDirective(text span) bool {
	n := sort.SearchInts(u.pragmas, text.first)
	return n < len(u.pragmas) && u.pragmas[n] < text.end
}

// members returns the scope of the class that opens at the given brace. All members are declared
// before any method is parsed, since a method may use those that follow it.
func (u *unit) members(open int, outer *scope) *scope {
	if u.classes[open] == nil {
		u.classes[open] = outer.child(classScope)
		pragmas, definitions := u.pragmas, len(u.definitions)
		u.pragmas = nil
		u.parseDefinitions(u.inside(open), u.classes[open])
		u.pragmas, u.definitions = pragmas, u.definitions[:definitions]
	}
	return u.classes[open]
}

// parseDefinitions parses the contents of a file, a namespace or a class.
func (u *unit) parseDefinitions(text span, in *scope) {
	var routine *directive
	for i := text.first; i < text.end; {
		word := u.at(i)
		switch {
		case u.kind(i) == accPragma:
			if u.holdsDirective(span{i, i + 1}) {
				u.rejectDangling(routine)
				routine = u.parseOuterDirective(i, in)
			}
			i++
		case u.kind(i) == otherPragma || word == ";":
			i++
		case u.options.CPlusPlus && u.at(i+1) == ":" && (word == "public" || word == "private" || word == "protected"):
			i += 2
		case word == "extern" && u.kind(i+1) == literal && u.at(i+2) == "{",
			u.options.CPlusPlus && (word == "namespace" || word == "inline" && u.at(i+1) == "namespace"):
			for i < text.end && u.at(i) != "{" && u.at(i) != ";" {
				i = u.after(i)
			}
			if u.at(i) == "{" && i < text.end {
				u.parseDefinitions(u.inside(i), in)
			}
			i = u.after(i)
		default:
			i = u.parseDefinition(span{i, text.end}, in, routine)
			routine = nil
		}
	}
	u.rejectDangling(routine)
}

func (u *unit) rejectDangling(routine *directive) {
	if routine != nil {
		u.fail(routine, "'routine' without a name must be followed by a function")
	}
}

// parseOuterDirective parses a directive outside any function. It returns a "routine" that applies
// to the next declaration.
func (u *unit) parseOuterDirective(i int, in *scope) *directive {
	switch d := u.claimDirective(i, in); {
	case d == nil:
	case d.name == "routine" && d.subject == "":
		return d
	case d.name == "routine":
		u.addNamedRoutine(d)
	case d.name == "declare":
		u.declareGlobals(d)
	default:
		u.fail(d, "'%s' must be inside a function", d.name)
	}
	return nil
}

// parseDefinition parses the declaration or function that text starts with, and returns the index past it.
func (u *unit) parseDefinition(text span, in *scope, routine *directive) int {
	i := text.first
	if u.at(i) == "extern" && u.kind(i+1) == literal {
		i += 2
	}
	for u.options.CPlusPlus && u.at(i) == "template" {
		in = in.child(templateScope)
		i = u.declareTemplateParameters(i+1, in)
		if u.kind(i) == accPragma && i < text.end { // Some programs put "routine" after the template's parameters.
			if routine == nil && u.holdsDirective(span{i, i + 1}) {
				routine = u.parseOuterDirective(i, in)
			}
			i++
		}
	}
	f := u.scanDefinition(span{i, text.end}, in)
	f.first, f.inClass = text.first, in.owner().kind == classScope
	if f.parameters > 0 && !u.tokens[f.first].file.system {
		u.functions[f.name] = u.functions[f.name].with(f)
	}
	if f.hasBody {
		u.parseFunction(f, in)
	} else {
		var declaration statement
		u.parseSimple(&declaration, span{i, f.end}, in)
		for _, body := range declaration.lambdas {
			lambda := &definition{span: body.span, name: u.at(u.find(f.span, "=") - 1), body: body, isLambda: true}
			u.definitions = append(u.definitions, lambda)
		}
	}
	if f.hasBody {
		u.definitions = append(u.definitions, f)
	}
	if routine != nil && !u.addRoutine(routine, f, in) {
		u.rejectDangling(routine)
	}
	return max(f.end, text.first+1)
}

func (u *unit) declareTemplateParameters(i int, in *scope) int {
	end := u.afterAngles(i)
	for n := i; n < end-1; n = u.after(n) {
		if next := u.at(n + 1); u.kind(n) == identifier && (next == "," || next == ">" || next == "=") && u.at(n-1) != "=" && u.at(n-1) != "::" {
			isType := u.at(n-1) == "typename" || u.at(n-1) == "class" || u.at(n-1) == "..."
			parameter := in.declare(&symbol{name: u.at(n), declared: n, isType: isType, nested: true})
			if parameter.enumerator = !isType; isType && u.at(n-1) != "..." && u.at(n-2) != ">" { // Not a pack, nor a template.
				parameter.parameter = parameter
			} else if scalarTypes[u.at(n-1)] {
				parameter.number = notNumber.with(u.at(n - 1))
			} else if named := in.lookup(u.at(n - 1)); named != nil && parameter.enumerator {
				parameter.number = named.asNumber()
			}
		}
	}
	return end
}

var precedesNoParameters = setOf("noexcept throw requires explicit")

// scanDefinition finds where a declaration ends, and the name and parameters if it is a function's.
func (u *unit) scanDefinition(text span, in *scope) *definition {
	f := &definition{span: text}
	initialized, memberInitializers := false, false
	for i := text.first; i < text.end; i = u.after(i) {
		switch word, before := u.at(i), u.at(i-1); {
		case word == ";":
			f.end = i + 1
			return f
		case word == "operator" && u.options.CPlusPlus && f.parameters == 0 && !initialized:
			f.name, f.class = word, u.classBefore(i)
			if open := u.find(span{u.after(i + 1), text.end}, "("); open < text.end {
				f.parameters, i = open, open
			}
		case word == "<" && u.options.CPlusPlus && !initialized:
			i = min(max(i, u.afterAngles(i)-1), text.end-1)
		case word == "=":
			initialized = true
		case word == ":" && f.parameters > 0:
			memberInitializers = true
		case word == "(" && f.parameters == 0 && !initialized && !attributes[before] && !typeQueries[before] && !precedesNoParameters[before]:
			name := u.beforeAngles(i - 1)
			f.name, f.class, f.parameters = u.at(name), u.classBefore(name), i
		case word == "{" && f.parameters > 0 && !initialized && (!memberInitializers || before == ")" || before == "}" || before == "..."):
			f.end, f.hasBody = u.after(i), true
			return f
		case word == "{" && i == text.first && in.kind == fileScope: // The body after old-style parameters.
			f.end, f.hasBody = u.after(i), true
			return f
		}
	}
	return f
}

// beforeAngles returns the index of the name in "name<arguments>", given that of its last token.
func (u *unit) beforeAngles(i int) int {
	const longestArguments = 256
	if u.at(i) == ">" || u.at(i) == ">>" {
		for open := i - 1; open > max(0, i-longestArguments); open-- {
			if u.kind(open-1) == identifier && u.afterAngles(open) == i+1 && (u.at(i) == ">" || u.afterAngles(u.find(span{open + 1, i}, "<")) == i+1) {
				return open - 1
			}
		}
	}
	return i
}

func (u *unit) classBefore(name int) string {
	if u.at(name-1) == "~" {
		name--
	}
	if u.at(name-1) != "::" {
		return ""
	}
	return u.at(u.beforeAngles(name - 2))
}

func (u *unit) parseFunction(f *definition, in *scope) {
	if known := in.owner().symbols[f.name]; known == nil && f.class == "" && in.owner().kind != classScope {
		in.owner().declare(&symbol{name: f.name, shape: function, declared: f.parameters})
	}
	open := int(u.partner[f.end-1])
	if !u.holdsDirective(u.inside(open)) {
		return
	}
	if class := in.lookup(f.class); class != nil && class.body > 0 {
		in = &scope{parent: in, kind: classScope, symbols: u.members(class.body, in).symbols}
	}
	in = in.child(blockScope)
	if f.parameters > 0 {
		u.declareParameters(f.parameters, in)
	}
	f.body = u.parseStatement(span{open, f.end}, in, 0)
}
