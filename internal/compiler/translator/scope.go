package translator

// shape is as much of a type as data attributes depend on.
type shape uint8

const (
	unknown shape = iota // Such as "auto" or a template parameter.
	scalar
	pointer
	array
	aggregate
	function
)

type symbol struct {
	valueType
	name       string
	shape      shape
	declared   int // The index of its name, or -1 when the declaration was not seen.
	isType     bool
	constant   bool // The variable itself is const.
	enumerator bool
	static     bool // It lives for the whole run.
	member     bool // It is reached through "this".
	reference  bool
	restricted bool
	deduced    bool     // It is declared with "auto".
	nested     bool     // Its elements may be pointers.
	bound      string   // The N of a parameter "a[N]".
	inClause   bool     // A data clause names it.
	onDevice   string   // The clause of a file-scope "declare" that names it.
	body       int      // For a class, the index of the brace that opens it.
	call       *routine // For a lambda with a routine directive.
	uses       []int
	confinedTo map[*statement]bool // See confine. Nil until asked for.
}

// scope maps names to symbols. Namespaces share the file's scope.
type scope struct {
	parent  *scope
	symbols map[string]*symbol
	kind    scopeKind
}

type scopeKind uint8

const (
	blockScope scopeKind = iota
	fileScope
	classScope
	templateScope
)

func (s *scope) child(kind scopeKind) *scope { return &scope{parent: s, kind: kind} }

func (s *scope) lookup(name string) *symbol {
	for ; s != nil; s = s.parent {
		if found := s.symbols[name]; found != nil {
			return found
		}
	}
	return nil
}

// declare adds a symbol. A variable declared again at file scope stays the same variable.
func (s *scope) declare(added *symbol) *symbol {
	if earlier := s.symbols[added.name]; earlier != nil && s.kind == fileScope {
		if earlier.isVariable() && added.isVariable() {
			earlier.keepWhatAgrees(added)
			return earlier
		}
		if earlier.isType && added.isType {
			added.keepWhatAgrees(earlier)
		}
	}
	if s.symbols == nil {
		s.symbols = map[string]*symbol{}
	}
	s.symbols[added.name] = added
	return added
}

// keepWhatAgrees forgets what differs between two declarations of a name, which may be in two namespaces.
func (s *symbol) keepWhatAgrees(other *symbol) {
	if s.shape != other.shape {
		s.shape = unknown
	}
	if s.valueType != other.valueType && (other.valueType != valueType{} || s.shape != aggregate) { // Not a class that was only announced.
		s.valueType = valueType{}
	}
	s.constant, s.restricted = s.constant && other.constant, s.restricted && other.restricted
	s.reference, s.nested = s.reference || other.reference, s.nested || other.nested
}

// owner returns the scope that receives a declaration made in s.
func (s *scope) owner() *scope {
	for s.kind == templateScope {
		s = s.parent
	}
	return s
}

func (s *scope) inClass() bool {
	for ; s != nil; s = s.parent {
		if s.kind == classScope {
			return true
		}
	}
	return false
}

func (s *symbol) String() string { return s.name }

func (s *symbol) isVariable() bool {
	return s != nil && !s.isType && !s.enumerator && s.shape != function
}

// outside reports whether the symbol is declared before the given tokens.
func (s *symbol) outside(region span) bool { return !region.contains(s.declared) }
