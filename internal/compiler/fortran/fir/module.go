package fir

import (
	"fmt"
	"strings"

	"ferry/internal/compiler/fortran/mlir"
)

// Module is a translation unit, with its symbols.
type Module struct {
	*Op
	symbols map[string]*Op
	strings map[string]string
}

// Parse reads flang's output. The initial values of globals, which can be most of it, stay text.
func Parse(text string) (*Module, error) {
	top, err := mlir.Parse(text, "fir.global")
	if err != nil {
		return nil, fmt.Errorf("reading flang's MLIR: %w", err)
	}
	m := &Module{Op: top, symbols: map[string]*Op{}, strings: map[string]string{}}
	for _, op := range top.Body().Ops() {
		m.symbols[op.Text("sym_name")] = op
	}
	return m, nil
}

// Symbol returns the function, global or recipe of a name, or nil.
func (m *Module) Symbol(name string) *Op { return m.symbols[name] }

// Functions returns those that the module defines.
func (m *Module) Functions() (defined []*Op) {
	for _, op := range m.Body().Ops() {
		if IsDefinition(op) {
			defined = append(defined, op)
		}
	}
	return defined
}

// IsDefinition reports whether op is a function with a body.
func IsDefinition(op *Op) bool { return op.Is("func.func") && op.Regions[0].Blocks != nil }

// Add puts a symbol in the module, at the given location.
func (m *Module) Add(kind, name, location string) *Op {
	op := &Op{Name: kind, Location: location}
	m.Body().Insert(nil, op.Set("sym_name", mlir.Quote(name)))
	m.symbols[name] = op
	return op
}

// Call adds a call of a function outside the module. result is "" if it has none.
func (m *Module) Call(b *Builder, name, result string, arguments ...*Value) *Op {
	if m.symbols[name] == nil {
		signature := fmt.Sprintf("(%s) -> (%s)", strings.Join(Types(arguments), ", "), result)
		m.Add("func.func", name, m.Location).Set("function_type", signature).Set("sym_visibility", `"private"`).AddRegion()
	}
	for i, t := range mlir.Split(mlir.Inside(m.symbols[name].Attribute("function_type"))) {
		arguments[i] = b.Convert(t, arguments[i])
	}
	return b.Results("fir.call", mlir.Split(result), arguments...).Set("callee", "@"+name)
}

// Constant returns the address, as a number, of a new constant whose value is built by initialize.
func (m *Module) Constant(b *Builder, initialize func(*Builder) *Value) *Value {
	return b.Convert(Long, m.AddressOf(b, m.global(initialize)))
}

func (m *Module) global(initialize func(*Builder) *Value) string {
	name := fmt.Sprint("_QQferry.", len(m.symbols))
	global := m.Add("fir.global", name, m.Location).Set("symref", "@"+name).Set("constant", "").Set("linkName", `"internal"`)
	inner, _ := Inside(global)
	value := initialize(inner)
	inner.Op("fir.has_value", value)
	global.Set("type", value.Type)
	return name
}

// AddressOf returns the address of a global.
func (m *Module) AddressOf(b *Builder, name string) *Value {
	return b.Value("fir.address_of", Reference(m.symbols[name].Attribute("type"))).Op.Set("symbol", "@"+name).Result()
}

// Text returns the address of a C string.
func (m *Module) Text(b *Builder, text string) *Value {
	if m.strings[text] == "" {
		m.strings[text] = m.global(func(b *Builder) *Value {
			literal := b.Value("fir.string_lit", fmt.Sprintf("!fir.char<1,%d>", len(text)+1)).Op
			return literal.Mark("value", mlir.Quote(text+"\x00")).Mark("size", fmt.Sprint(len(text)+1, " : i64")).Result()
		})
	}
	return m.AddressOf(b, m.strings[text])
}

// Require ends the program with a message and b's line unless the condition holds.
func (m *Module) Require(b *Builder, condition *Value, message string) {
	b.If(b.Compare(condition, Equal, b.Constant(Bool, 0)), func(b *Builder) {
		file, line, _ := (&Op{Location: b.Location}).Position()
		text := func(s string) *Value { return b.Convert(Reference("i8"), m.Text(b, s)) }
		m.Call(b, "_FortranAReportFatalUserError", "", text(message), text(file), b.Constant(Int, line))
	})
}
