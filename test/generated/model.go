// Package generated writes whole OpenMP and OpenACC programs, in C, C++ and Fortran, from a seed. Its test compiles
// each one twice, with and without its directives, and compares what the two print. It also plants faults
// in them, for ferry check to find.
//
// A program is a list of independent cases. A Case says what is computed, and how it would like the data to be
// named. The updates and waits that make it right are worked out as it is written, so any case that
// passes the rules in rules.go is a valid program. That is what lets a case be drawn at random and shrunk.
//
// In every type of the model, the zero value is the plainest choice.
package generated

// Case is one function of a program.
type Case struct {
	Length    int // of every loop and array section
	Variables []Variable
	Steps     []Step
	Wrapper   Wrapper
	Fault     Fault // which makes it invalid
}

// Wrapper is what a case's steps are written inside.
type Wrapper int

const (
	inFunction Wrapper = iota
	inTemplate         // the types of local variables are its parameters
	inLambda
	inTeam // one thread of a parallel region on the host
)

// Variable is a scalar or an array.
type Variable struct {
	Type     Type
	Role     Role
	Operator Operator // of an accumulator
	Value    int      // chooses its first values among those of its type and role
	Array    bool
	Section  bool // clauses name only the elements that loops reach
	Lower    int  // the first element that loops reach
	Storage  Storage
	Path     Path
	Const    bool
	Auto     bool // declared with auto
	Restrict bool
	Holder   bool // OpenMP maps the whole struct that points to it, and not only the members that are used
}

// Role limits a variable's values, so that reductions neither overflow nor round.
type Role int

const (
	anyValues   Role = iota // edge values; regions may store in it
	addends                 // small values that regions only read
	factors                 // the same, and all but two have a magnitude of 1
	accumulator             // regions change it only with its Operator
)

// Operator is a reduction's operator.
type Operator int

const (
	sum Operator = iota
	product
	maximum
	minimum
	bitAnd
	bitOr
	bitXor
	logicalAnd
	logicalOr
)

func (o Operator) String() string {
	return [...]string{"+", "*", "max", "min", "&", "|", "^", "&&", "||"}[o]
}

// Storage is where a variable's bytes are.
type Storage int

const (
	onStack Storage = iota
	staticLocal
	onHeap
	threadLocal
	nowhere // a null pointer
	global
	declared // a global with a copy on the device: declare target, or acc declare
	inLibrary
	declaredInLibrary
)

func (s Storage) atFileScope() bool { return s >= global }
func (s Storage) isDeclared() bool  { return s == declared || s == declaredInLibrary }
func (s Storage) isInLibrary() bool { return s == inLibrary || s == declaredInLibrary }

// Path is how the code reaches a variable's bytes.
type Path int

const (
	byName Path = iota
	byPointer
	byReference
	byMember        // they are in a struct
	byMemberPointer // a struct points to them
)

func (p Path) isPointer() bool { return p == byPointer || p == byMemberPointer }
func (p Path) isMember() bool  { return p == byMember || p == byMemberPointer }

// Step is one of a region, a hold and an edit.
type Step struct {
	Region *Region
	Hold   *Hold
	Edit   *Edit
}

// Region is a compute construct with one loop, or one nest of two.
type Region struct {
	Form       int // an index into the dialect's forms
	Tuning     int // chooses one of the form's tunings, or none
	Collapse   bool
	Condition  Condition
	Queue      int // above zero, the host does not wait for the region
	Repeats    int // how many more times it runs
	Statements []Statement
}

// Condition is a region's if clause.
type Condition int

const (
	noCondition Condition = iota
	trueCondition
	falseCondition
)

// Statement stores in its target, or accumulates into it if that is the target's role.
type Statement struct {
	Target   Use
	Sources  []Use
	Route    Route
	Atomic   bool // in place of a reduction
	Longhand bool // x = x + y for x += y
	Mixed    bool // the term keeps its own type, so the result can depend on the order
}

// Route is what a statement's value passes through.
type Route int

const (
	directly Route = iota
	throughTemporary
	throughRoutine
	throughLambda
	throughHostLambda // one that is made outside the region

	// Only a planted fault takes these.
	throughSharedTemporary // one that is declared outside the region, and has no private clause
	unreduced              // straight into an accumulator that has no reduction clause
)

// Use is a variable in a statement. A region's first use of a variable decides its clause.
type Use struct {
	Variable int
	Naming   Naming
	Reversed bool // reads the array from its far end
}

// Naming is the clause that a region would like for a variable. Where that would be wrong, it gets the tightest.
type Naming int

const (
	tightest Naming = iota // copies only what must be copied
	unnamed
	bothWays
	firstprivate
	asPresent
	alwaysCopied
)

// Hold keeps variables on the device for the next Span steps, or until the hold around it ends.
type Hold struct {
	Items        []Held
	Span         int
	Unstructured bool // enter data and exit data
}

// Held is an item of a hold.
type Held struct {
	Variable int
	Transfer Transfer
}

// Transfer is a map type.
type Transfer int

const (
	copyBoth Transfer = iota
	copyIn
	copyOut
	allocate
	mustBePresent
	alwaysIn
	alwaysBoth
	release
)

func (t Transfer) copiesIn() bool  { return t == copyBoth || t == copyIn }
func (t Transfer) copiesOut() bool { return t == copyBoth || t == copyOut }

// Edit prints a variable on the host, and then changes one element.
type Edit struct {
	Variable int
	Value    int
}

// uses returns the region's uses in order.
func (r *Region) uses() []Use {
	var uses []Use
	for _, s := range r.Statements {
		uses = append(append(uses, s.Target), s.Sources...)
	}
	return uses
}

// accesses counts the statements that write a variable, and the sources that read it.
func (r *Region) accesses(variable int) (writes, reads int) {
	for _, s := range r.Statements {
		if s.Target.Variable == variable {
			writes++
		}
		for _, source := range s.Sources {
			if source.Variable == variable {
				reads++
			}
		}
	}
	return writes, reads
}

// mentions returns the variables that the step names.
func (s Step) mentions() []int {
	var variables []int
	switch {
	case s.Region != nil:
		for _, use := range s.Region.uses() {
			variables = append(variables, use.Variable)
		}
	case s.Hold != nil:
		for _, item := range s.Hold.Items {
			variables = append(variables, item.Variable)
		}
	default:
		variables = append(variables, s.Edit.Variable)
	}
	return variables
}
