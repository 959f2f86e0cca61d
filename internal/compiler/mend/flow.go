package mend

import (
	"slices"
	"strings"

	"ferry/internal/compiler/ir"
)

// flow is where a function's values come from and go to. Unoptimized code keeps each pointer that has a
// name in a slot on the stack, so following one means following it through slots.
type flow struct {
	definitions map[string]string   // instructions, by value
	uses        map[string][]string // lines, by value
}

func (m *module) flowOf(f *ir.Function) *flow {
	if m.flows[f] == nil {
		found := &flow{map[string]string{}, map[string][]string{}}
		for _, line := range f.Body {
			result, instruction := ir.Result(line)
			if result != "" {
				found.definitions[result] = instruction
			}
			for _, name := range ir.Names(instruction, '%') {
				if ir.IsInstruction(line) {
					found.uses[name] = append(found.uses[name], line)
				}
			}
		}
		m.flows[f] = found
	}
	return m.flows[f]
}

// access returns the address of a load or store, and what a store puts there.
func access(instruction string) (address, value string) {
	operands := ir.Operands(instruction)
	if len(operands) < 2 || !strings.HasPrefix(instruction, "load ") && !strings.HasPrefix(instruction, "store ") {
		return "", ""
	}
	if strings.HasPrefix(instruction, "store ") {
		value = operands[0].Value()
	}
	return ir.First(string(operands[1]), '%'), value
}

// isSlot reports whether an address is that of a variable that holds a pointer.
func (f *flow) isSlot(address string) bool {
	if strings.HasPrefix(f.definitions[address], "addrspacecast ") {
		address = ir.First(f.definitions[address], '%')
	}
	return strings.HasPrefix(f.definitions[address], "alloca ptr")
}

// stores returns what is stored at an address.
func (f *flow) stores(address string) (values []string) {
	for _, line := range f.uses[address] {
		if at, value := access(strings.TrimSpace(line)); at == address && value != "" {
			values = append(values, value)
		}
	}
	return values
}

// origin returns the value that a pointer is a copy, a cast or a part of.
func (f *flow) origin(pointer string) string {
	for range len(f.definitions) { // bounded, whatever the text is
		definition := f.definitions[pointer]
		operands := ir.Operands(definition)
		switch slot, _ := access(definition); {
		case strings.HasPrefix(definition, "addrspacecast "):
			pointer = ir.First(definition, '%')
		case strings.HasPrefix(definition, "getelementptr ") && len(operands) > 1:
			pointer = operands[1].Value()
		case f.isSlot(slot) && len(f.stores(slot)) == 1:
			pointer = f.stores(slot)[0]
		default:
			return pointer
		}
	}
	return pointer
}

// listed returns the origins of the pointers that are stored in a list, in their order.
func (f *flow) listed(list string) (pointers []string) {
	uses := f.uses[list]
	if strings.HasPrefix(f.definitions[list], "addrspacecast ") { // on AMD, clang 23 fills the list before it casts it
		uses = slices.Concat(f.uses[ir.First(f.definitions[list], '%')], uses)
	}
	for _, line := range uses {
		if element, instruction := ir.Result(line); strings.HasPrefix(instruction, "getelementptr ") {
			for _, value := range f.stores(element) {
				pointers = append(pointers, f.origin(value))
			}
		}
	}
	return pointers
}

// use is a set of things that code does with the memory behind a pointer, other than read it.
type use uint8

const (
	written use = 1 << iota
	stored      // the pointer is put in memory, from where anything may use it
	passed      // to code that the module does not define
)

type parameter struct {
	of    *ir.Function
	index int
}

func (m *module) useOfParameter(f *ir.Function, index int) use {
	key, parameters := parameter{f, index}, f.Parameters()
	if index >= len(parameters) {
		return passed
	}
	if _, seen := m.parameterUses[key]; !seen {
		m.parameterUses[key] = 0 // for a function that calls itself
		m.parameterUses[key] = m.useOf(f, parameters[index].Value())
	}
	return m.parameterUses[key]
}

// useOf follows a pointer through a function, and through those that it calls.
func (m *module) useOf(f *ir.Function, pointer string) use {
	t := trace{module: m, flow: m.flowOf(f), seen: map[string]bool{}}
	t.follow(pointer)
	return t.found
}

type trace struct {
	*module
	*flow
	seen  map[string]bool
	found use
}

func (t *trace) follow(pointer string) {
	if t.seen[pointer] || pointer == "" {
		return
	}
	t.seen[pointer] = true
	for _, line := range t.uses[pointer] {
		result, instruction := ir.Result(line)
		opcode, _, _ := strings.Cut(instruction, " ")
		address, value := access(instruction)
		switch call, isDirect := ir.ParseCall(line); {
		case isDirect:
			t.followCall(call, pointer)
		case opcode == "load", opcode == "icmp", describesLocal(instruction):
		case opcode == "store" && value == pointer && t.isSlot(address):
			t.followSlot(address)
		case opcode == "store" && value == pointer:
			t.found |= stored
		case opcode == "store", opcode == "atomicrmw", opcode == "cmpxchg":
			t.found |= written
		case slices.Contains([]string{"getelementptr", "addrspacecast", "bitcast", "select", "phi"}, opcode):
			t.follow(result)
		case opcode == "ptrtoint", opcode == "insertvalue", opcode == "ret":
			t.found |= stored
		default:
			t.found |= passed
		}
	}
}

func (t *trace) followSlot(slot string) {
	for _, line := range t.uses[slot] {
		result, instruction := ir.Result(line)
		if address, _ := access(instruction); address == slot {
			t.follow(result)
		} else if !describesLocal(instruction) {
			t.found |= stored
		}
	}
}

func (t *trace) followCall(call ir.Call, pointer string) {
	for i, argument := range call.Arguments {
		switch callee := t.Function(call.Callee); {
		case argument.Value() != pointer:
		case callee != nil:
			t.found |= t.useOfParameter(callee, i)
		case strings.HasPrefix(call.Callee, "@llvm.mem") && i == 0:
			t.found |= written
		case !isRuntime(call.Callee):
			t.found |= passed
		}
	}
}
