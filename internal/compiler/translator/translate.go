// Package translator translates the OpenACC directives of preprocessed C and C++.
//
// Compute constructs and loops become OpenMP directives. Data clauses and queues become calls to
// the runtime (openacc.Interface), since their rules differ from OpenMP's. The parser follows
// declarations and statements only as far as data attributes need, and enters only the functions
// that hold a directive; clang checks everything else, at the user's own lines.
//
// A unit is one preprocessed file. A region is a compute construct, and a kernel is a part of it that becomes
// one target region. To rehearse a construct is to translate it on trial and discard the edits.
package translator

import (
	"cmp"
	_ "embed"
	"errors"
	"slices"

	"ferry/internal/compiler/openacc"
)

//go:embed include/ferry_acc.hpp
var templatePrelude string

// Options says what a translation unit is compiled for.
type Options struct {
	Name              string // The file, until a line marker names another.
	CPlusPlus         bool
	BeforeCPlusPlus11 bool // The language has no "constexpr".
	FiniteMath        bool // The optimizer assumes that no number is infinite.
	Synchronous       bool // The host waits for each async directive, so the program may end the life of its data at once.
	// DevicePass is set when the result is compiled for a device, and not for the host.
	DevicePass bool
	ForGPU     bool // That device is a GPU.
	// DeviceType selects among device_type clauses. It must be the same in all passes over a file.
	DeviceType string
	Remarks    bool
	// ReadFile gives the user's source, for exact columns. It may be nil.
	ReadFile func(name string) ([]byte, error)
}

// Result is a translated unit.
type Result struct {
	Text       string
	Directives int
	Remarks    []openacc.Remark
}

// unit is a translation unit, and all that is known about it.
type unit struct {
	stream
	source      string
	options     Options
	locator     locator
	errors      []error
	remarks     []openacc.Remark
	edits       edits
	repetitions map[string]repetition
	names       int // Generated so far.

	pragmas         []int // The OpenACC directives.
	claimed         map[int]bool
	chained         int // The length of the "else if" chain being parsed.
	resolved        []*symbol
	nonVariables    map[int]*symbol      // What the other names in expressions stand for. Nil if that is unknown.
	functions       map[string]overloads // All that are declared outside system headers.
	classes         map[int]*scope
	openFor         *statement         // The innermost loop being parsed.
	innermostFor    map[int]*statement // For each use of a variable.
	presence        map[*symbol]bool
	definitions     []*definition
	current         *definition // The function being translated.
	routines        map[string][]*routine
	hasGangRoutines bool        // Declared or defined, with or without a routine directive.
	globals         []*variable // Those of file-scope declare directives.
}

// Translate rewrites the OpenACC directives of preprocessed source. Its error joins *Error values.
func Translate(source string, options Options) (Result, error) {
	options.DeviceType = cmp.Or(options.DeviceType, "cpu")
	u := &unit{
		source: source, options: options, locator: locator{read: options.ReadFile, lines: map[string][]string{}}, edits: edits{},
		claimed: map[int]bool{}, classes: map[int]*scope{}, innermostFor: map[int]*statement{}, presence: map[*symbol]bool{},
		routines: map[string][]*routine{}, nonVariables: map[int]*symbol{}, functions: map[string]overloads{},
		repetitions: map[string]repetition{},
	}
	tokens := lexFile(options.Name, source)
	for i, t := range tokens {
		if t.kind == accPragma {
			u.pragmas = append(u.pragmas, i)
		}
	}
	if len(u.pragmas) == 0 {
		return Result{Text: source}, nil
	}
	var faulty int
	var err error
	if u.stream, faulty, err = pairBrackets(tokens); err != nil {
		u.failAt(faulty, "%v", err)
	} else {
		u.translate()
	}
	if len(u.errors) > 0 {
		return Result{}, errors.Join(u.errors...)
	}
	slices.SortStableFunc(u.remarks, func(a, b openacc.Remark) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return Result{Text: u.rewrite(), Directives: len(u.pragmas), Remarks: u.remarks}, nil
}

func (u *unit) translate() {
	u.resolved = make([]*symbol, len(u.tokens))
	u.parseDefinitions(span{0, len(u.tokens) - 1}, &scope{kind: fileScope})
	for _, i := range u.pragmas {
		if !u.claimed[i] {
			u.failAt(i, "an OpenACC directive cannot stand inside an expression or a declaration")
		}
	}
	if len(u.errors) > 0 {
		return
	}
	u.hasGangRoutines = u.hasGangRoutines || slices.ContainsFunc(u.definitions, func(f *definition) bool {
		return f.body != nil && holdsOrphanedGangLoop(f.body, false)
	})
	for _, f := range u.definitions {
		u.nameLocalTypes(f)
		u.translateFunction(f)
	}
}
