package translator

var (
	scalarTypes = setOf(`void char short int long float double signed unsigned bool _Bool _Complex __complex__ wchar_t
		char8_t char16_t char32_t __int128 __int128_t __uint128_t _Float16 __fp16 __bf16 __float128 __signed__`)
	qualifiers = setOf(`const __const constexpr constinit consteval volatile __volatile__ restrict __restrict __restrict__
		static extern register inline __inline __inline__ virtual explicit friend mutable typedef typename thread_local
		_Thread_local __thread _Noreturn __extension__ _Nonnull _Nullable _Atomic`)
	attributes  = setOf("__attribute__ __attribute __declspec alignas _Alignas __asm__ __asm asm")
	typeQueries = setOf("typeof __typeof __typeof__ typeof_unqual decltype __decltype _BitInt")
	classKeys   = setOf("struct class union enum")
	keywords    = setOf(`return goto break continue if else for while do switch case default sizeof new delete throw
		this try catch operator using namespace template static_assert _Static_assert co_return co_await co_yield
		true false nullptr not and or alignof _Alignof __alignof__ __real__ __imag__ _Generic
		static_cast const_cast reinterpret_cast dynamic_cast`)
)

// declarator is one of the names that a statement declares.
type declarator struct {
	*symbol
	initializer span
}

// specifiers is the part of a declaration that its declarators share.
type specifiers struct {
	symbol
	hasType bool
	certain bool // These tokens cannot start an expression.
}

// skipAttributes returns the index past any attributes at i.
func (u *unit) skipAttributes(i int) int {
	for {
		switch {
		case attributes[u.at(i)] && u.at(i+1) == "(":
			i = u.after(i + 1)
		case u.at(i) == "[" && u.at(i+1) == "[":
			i = u.after(i)
		default:
			return i
		}
	}
}

// qualifiedName passes a name such as "std::vector<int>::iterator". It returns the index of the
// name's last word, and the index past the name.
func (u *unit) qualifiedName(i int) (last, end int) {
	if u.at(i) == "::" {
		i++
	}
	for {
		last, end = i, i+1
		if u.options.CPlusPlus {
			end = u.afterAngles(end)
		}
		if u.at(end) != "::" || u.kind(end+1) != identifier || u.at(end+1) == "operator" {
			return last, end
		}
		if i = end + 1; u.at(i) == "template" {
			i++
		}
	}
}

func (u *unit) parseSpecifiers(first, end int, in *scope) (specifiers, int) {
	s, past := u.readSpecifiers(first, end, in)
	if s.class == nil && u.holdsWord(span{first, past}, changesType) {
		s.valueType = valueType{levels: s.levels}
	}
	return s, past
}

func (u *unit) readSpecifiers(i, end int, in *scope) (specifiers, int) {
	var s specifiers
	for i = u.skipAttributes(i); i < end; i = u.skipAttributes(i) {
		switch word := u.at(i); {
		case (typeQueries[word] || word == "_Atomic") && u.at(i+1) == "(":
			s.hasType, s.certain, s.nested, i = true, true, true, u.after(i+1)
		case qualifiers[word]:
			s.qualify(word)
			s.certain = s.certain || word != "__extension__"
			i++
		case scalarTypes[word]:
			s.shape, s.hasType, s.certain = scalar, true, true
			s.number = s.number.with(word)
			i++
		case word == "auto" || word == "__auto_type":
			s.hasType, s.certain, s.nested, s.deduced = true, true, true, true
			i++
		case s.hasType:
			return s, i
		case classKeys[word] && (word != "class" || u.options.CPlusPlus):
			s.hasType, s.certain = true, true
			i = u.parseClass(i, end, in, &s)
		case word == "::" || u.kind(i) == identifier && !u.isKeyword(i):
			named := in.lookup(word)
			if named != nil && !named.isType && u.at(i+1) != "::" {
				return s, i
			}
			last, past := u.qualifiedName(i)
			if named = in.lookup(u.at(last)); named != nil && named.shape == function && u.at(past) == "(" {
				return s, i
			}
			s.hasType, s.nested = true, true
			if named != nil && named.isType && !u.isInClass(last, in) {
				s.shape, s.nested, s.restricted, s.reference = named.shape, named.nested, named.restricted, named.reference
				if past == last+1 { // A template may have specializations.
					s.valueType = named.valueType
				}
				s.constant = s.constant || named.constant
				s.certain = s.certain || u.at(past) != "("
			}
			i = past
		default:
			return s, i
		}
	}
	return s, i
}

// isInClass reports whether a class qualifies the name at i, which then differs from any name in scope.
func (u *unit) isInClass(i int, in *scope) bool {
	qualifier := in.lookup(u.at(i - 2))
	return u.at(i-1) == "::" && (u.at(i-2) == ">" || u.at(i-2) == ">>" || qualifier != nil && qualifier.isType)
}

// isKeyword allows for the words of C++ that are ordinary names in C.
func (u *unit) isKeyword(i int) bool {
	return keywords[u.at(i)] && (u.options.CPlusPlus || !namesInC[u.at(i)])
}

var namesInC = setOf("new delete throw this try catch operator using namespace template not and or")

func (s *symbol) qualify(word string) {
	switch word {
	case "const", "__const", "constexpr":
		s.constant = true
	case "restrict", "__restrict", "__restrict__":
		s.restricted = true
	case "static", "extern":
		s.static = true
	case "typedef":
		s.isType = true
	}
}

// parseClass parses "struct name : bases {...}" or an enumeration, and returns the index past it.
func (u *unit) parseClass(i, end int, in *scope, s *specifiers) int {
	isEnum := u.at(i) == "enum"
	if s.shape, s.nested = aggregate, true; isEnum {
		s.shape, s.nested, s.number = scalar, false, enumeration
	}
	if i++; isEnum && classKeys[u.at(i)] {
		i++
	}
	named := &symbol{valueType: s.valueType, shape: s.shape, nested: s.nested, isType: true}
	redefined := false // In another namespace.
	if i = u.skipAttributes(i); u.kind(i) == identifier {
		var last int
		last, i = u.qualifiedName(i)
		if named.name = u.at(last); !u.options.CPlusPlus { // In C, tags have names of their own.
			named.name = "tag " + named.name
		}
		if known := in.lookup(named.name); known == nil || u.at(i) == "{" || u.at(i) == ":" || u.at(i) == "final" {
			earlier := in.owner().symbols[named.name]
			redefined = earlier != nil && earlier.body > 0 && earlier.body != i
			in.owner().declare(named)
		} else if i == last+1 {
			s.class = known.class
		}
	}
	if u.at(i) == "final" || u.at(i) == ":" {
		for i < end && u.at(i) != "{" && u.at(i) != ";" {
			i = u.after(i)
		}
	}
	if i >= end || u.at(i) != "{" {
		return i
	}
	if isEnum {
		for _, part := range u.split(u.inside(i), ",") {
			in.owner().declare(&symbol{name: u.at(part.first), declared: part.first, enumerator: true, valueType: s.valueType})
		}
		return u.after(i)
	}
	s.class = &class{i, in}
	if named.body = i; !redefined {
		named.class = s.class
	}
	if u.holdsDirective(u.inside(i)) {
		u.parseDefinitions(u.inside(i), u.members(i, in))
	} else if !u.tokens[i].file.system {
		u.members(i, in) // To learn the names of its functions.
	}
	return u.after(i)
}

// parseDeclarator returns the symbol that the tokens at i declare, if any, and the index past them.
func (u *unit) parseDeclarator(i, end int, base specifiers) (*symbol, int) {
	declared, start := base.symbol, i
	for i = u.skipAttributes(i); i < end; i = u.skipAttributes(i + 1) {
		if word := u.at(i); word == "*" {
			declared.nested = declared.nested || declared.shape != scalar
			declared.shape, declared.constant, declared.restricted = pointer, false, false
			declared.levels++
		} else if word == "&" || word == "&&" {
			declared.reference = true
		} else if qualifiers[word] {
			declared.qualify(word)
		} else {
			break
		}
	}
	switch next := u.at(i + 1); {
	case i >= end:
		return nil, i
	case u.at(i) == "(" && (next == "*" || next == "&"): // As in "(*rows)[n]", but not "call(&x);".
		if suffix := u.at(u.after(i)); !base.certain && suffix != "[" && suffix != "(" {
			return nil, i
		}
		if u.at(u.after(i)) == "[" {
			declared.nested, declared.shape = declared.nested || declared.shape != scalar, array
		}
		inner, _ := u.parseDeclarator(i+1, u.inside(i).end, specifiers{symbol: declared})
		if inner != nil && inner.shape == pointer {
			inner.nested = declared.nested
		}
		for i = u.after(i); u.at(i) == "[" || u.at(i) == "("; i = u.after(i) {
			if inner != nil && u.at(i) == "[" {
				inner.levels++
			}
		}
		return inner, u.skipAttributes(i)
	case u.kind(i) != identifier || u.isKeyword(i):
		return nil, i
	}
	declared.declared, i = u.qualifiedName(i)
	declared.name = u.at(declared.declared)
	if i = u.skipAttributes(i); u.at(i) == "[" {
		declared.nested = declared.nested || declared.shape != scalar
		declared.shape = array
		bound := u.inside(i)
		for ; qualifiers[u.at(bound.first)]; bound.first++ {
			declared.restricted = declared.restricted || u.at(bound.first) != "static" && u.at(bound.first) != "const"
		}
		declared.bound = u.spell(bound)
		for ; u.at(i) == "["; i = u.after(i) {
			declared.levels++
		}
	}
	i = u.skipAttributes(i)
	if u.holdsWord(span{start, i}, changesType) {
		declared.valueType = valueType{levels: declared.levels}
	}
	return &declared, i
}

// changesType holds the words that make a vector or an atomic object of a number.
var changesType = setOf("vector_size __vector_size__ ext_vector_type matrix_type _Atomic")

var endsDeclarator = setOf("= , ; ( { : )")

// parseDeclaration declares the variables of one statement. It returns their initialisers, and
// false if the tokens are no declaration.
func (u *unit) parseDeclaration(s *statement, text span, in *scope) (initializers []span, ok bool) {
	base, i := u.parseSpecifiers(text.first, text.end, in)
	if !base.hasType {
		return nil, false
	}
	owner := in.owner()
	base.member = owner.kind == classScope && !base.static
	base.static = base.static || owner.kind == fileScope
	if open := u.find(span{i, text.end}, "["); open < min(i+2, text.end) && u.find(text, "auto") < i && u.kind(i) == punctuator { // A structured binding.
		i = open
		for _, name := range u.split(u.inside(i), ",") {
			owner.declare(&symbol{name: u.at(name.first), declared: name.first, reference: true, nested: true})
		}
		return []span{{u.after(i), text.end}}, true
	}
	for ok = base.certain; i < text.end; i++ {
		declared, past := u.parseDeclarator(i, text.end, base)
		if declared == nil || past < text.end && !endsDeclarator[u.at(past)] {
			if ok {
				initializers = append(initializers, span{i, text.end})
			}
			break
		}
		if !ok && declared.declared > i && u.at(past) == "(" { // Such as "scale * f(x)".
			break
		}
		ok = true
		initializers = append(initializers, span{declared.declared + 1, past}) // Array bounds.
		if u.at(past) == "(" && u.isParameterList(past, in) {
			declared.shape = function
		}
		declared.bound = ""
		owner.declare(declared)
		i = u.endOfItem(span{past, text.end}, in)
		initializers = append(initializers, span{past, i})
		s.variables = append(s.variables, declarator{declared, span{past, i}})
	}
	return initializers, ok
}

// endOfItem returns the first comma that is outside brackets and template arguments.
func (u *unit) endOfItem(text span, in *scope) int {
	i := text.first
	for i < text.end && u.at(i) != "," {
		if u.options.CPlusPlus && u.at(i) == "<" && u.kind(i-1) == identifier && !in.lookup(u.at(i-1)).isVariable() {
			i = max(i+1, u.afterAngles(i))
		} else {
			i = u.after(i)
		}
	}
	return min(i, text.end)
}

// isParameterList tells "T f(int)" from "T x(1)".
func (u *unit) isParameterList(open int, in *scope) bool {
	word := u.at(open + 1)
	if !u.options.CPlusPlus || in.owner().kind == classScope || word == ")" || scalarTypes[word] || qualifiers[word] || classKeys[word] {
		return true
	}
	if u.kind(open+1) != identifier || u.isKeyword(open+1) {
		return false
	}
	last, past := u.qualifiedName(open + 1)
	named := in.lookup(u.at(last))
	return (named == nil && in.owner().kind == fileScope || named != nil && named.isType) && u.at(past) != "("
}

// declareParameters declares the parameters between the parentheses at open.
func (u *unit) declareParameters(open int, in *scope) {
	for rest := u.inside(open); !rest.empty(); {
		end := u.endOfItem(rest, in)
		base, i := u.parseSpecifiers(rest.first, end, in)
		if declared, _ := u.parseDeclarator(i, end, base); declared != nil {
			if declared.shape == array && !declared.reference {
				declared.shape, declared.constant = pointer, false
			} else {
				declared.bound = ""
			}
			in.declare(declared)
		}
		rest.first = end + 1
	}
}
