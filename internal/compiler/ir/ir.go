// Package ir reads and edits LLVM's textual IR by lines. It knows functions, calls and the names of values,
// and leaves all other text as it is.
package ir

import (
	"iter"
	"slices"
	"strings"
)

// Module is one file of IR, as LLVM prints it.
type Module struct {
	Outside   []string // the lines that are in no function's definition
	Functions []*Function
	byName    map[string]*Function
	lines     map[string]int
	firstAt   int // where in Outside the first function stood, after the types that it may need
}

// Function is a definition.
type Function struct {
	Name   string // with its @, and its quotes if it has any
	Header string // the "define" line
	Body   []string
}

// Parse splits a module into its functions and the rest.
func Parse(text string) *Module {
	m := &Module{byName: map[string]*Function{}, lines: map[string]int{}}
	var open *Function
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		switch {
		case open != nil && line == "}":
			open = nil
		case open != nil:
			open.Body = append(open.Body, line)
		case strings.HasPrefix(line, "define "):
			if len(m.Functions) == 0 {
				m.firstAt = len(m.Outside)
			}
			open = m.Define(line)
		default:
			m.Add(line)
		}
	}
	return m
}

// Define adds a function.
func (m *Module) Define(header string, body ...string) *Function {
	f := &Function{Name: First(header, '@'), Header: header, Body: body}
	m.Functions, m.byName[f.Name] = append(m.Functions, f), f
	return f
}

// Function returns the definition of a name, or nil.
func (m *Module) Function(name string) *Function { return m.byName[name] }

// Declare adds a "declare" line, unless the module has that function.
func (m *Module) Declare(declaration string) {
	if name := First(declaration, '@'); m.byName[name] == nil && m.Line(name) < 0 {
		m.Add(declaration)
	}
}

// Add appends a line to Outside.
func (m *Module) Add(line string) {
	switch {
	case strings.HasPrefix(line, "@"), strings.HasPrefix(line, "declare "):
		m.lines[First(line, '@')] = len(m.Outside)
	case strings.HasPrefix(line, "%"):
		m.lines[First(line, '%')] = len(m.Outside)
	case strings.HasPrefix(line, "attributes "):
		m.lines[First(line, '#')] = len(m.Outside)
	}
	m.Outside = append(m.Outside, line)
}

// Line returns the index in Outside of a global, a type, a declared function or a group of attributes such as #3, or -1.
func (m *Module) Line(name string) int {
	if at, has := m.lines[name]; has {
		return at
	}
	return -1
}

func (m *Module) String() string {
	var text strings.Builder
	write := func(lines ...string) {
		for _, line := range lines {
			text.WriteString(line)
			text.WriteByte('\n')
		}
	}
	write(m.Outside[:m.firstAt]...)
	for _, f := range m.Functions {
		write(f.Header)
		write(f.Body...)
		write("}")
	}
	write(m.Outside[m.firstAt:]...)
	return text.String()
}

// Parameters returns the function's parameters.
func (f *Function) Parameters() []Operand {
	_, rest, _ := strings.Cut(f.Header, f.Name)
	parameters, _ := list(rest)
	return parameters
}

// Calls yields each direct call whose callee's name starts with a prefix, and its line's index.
func (f *Function) Calls(prefix string) iter.Seq2[int, Call] {
	return func(yield func(int, Call) bool) {
		for i := 0; i < len(f.Body); i++ {
			if !strings.Contains(f.Body[i], prefix) {
				continue
			}
			if call, is := ParseCall(f.Body[i]); is && strings.HasPrefix(call.Callee, prefix) && !yield(i, call) {
				return
			}
		}
	}
}

// FirstCall returns the first of Calls, or an index of -1.
func (f *Function) FirstCall(prefix string) (int, Call) {
	for i, call := range f.Calls(prefix) {
		return i, call
	}
	return -1, Call{}
}

// After returns the index of the first line after another that starts with a prefix, indent aside, or -1.
func (f *Function) After(index int, prefix string) int {
	for i := index + 1; i < len(f.Body); i++ {
		if strings.HasPrefix(strings.TrimLeft(f.Body[i], " "), prefix) {
			return i
		}
	}
	return -1
}

// Definition returns the instruction that gives a value, without the value's name, or "".
func (f *Function) Definition(value string) string {
	if i := f.After(-1, value+" = "); i >= 0 {
		_, instruction := Result(f.Body[i])
		return instruction
	}
	return ""
}

// Insert puts lines before the one at an index.
func (f *Function) Insert(index int, lines ...string) {
	f.Body = slices.Insert(f.Body, index, lines...)
}

// Prepend puts lines at the start of the function's first block.
func (f *Function) Prepend(lines ...string) {
	f.Insert(max(slices.IndexFunc(f.Body, IsInstruction), 0), lines...)
}

// Rename gives values other names, everywhere in the body.
func (f *Function) Rename(renamed map[string]string) {
	for i, line := range f.Body {
		f.Body[i] = Renamed(line, '%', renamed)
	}
}
