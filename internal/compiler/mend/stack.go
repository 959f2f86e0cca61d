package mend

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/compiler/ir"
)

const (
	takeShared = "@__kmpc_alloc_shared"
	giveShared = "@__kmpc_free_shared"
)

var onStack = regexp.MustCompile(`ptr addrspace\(5\) %[\w.$-]+`)

// storage returns the type and the count of what an alloca makes.
func storage(alloca string) (kind, count ir.Operand) {
	operands := append(ir.Operands(strings.TrimPrefix(alloca, "alloca ")), "", "")
	if strings.HasPrefix(operands[1].Type(), "i") {
		return operands[0], operands[1]
	}
	return operands[0], "i64 1"
}

// describesLocal reports whether an instruction only tells the optimizer or a debugger about a variable.
func describesLocal(instruction string) bool {
	return strings.HasPrefix(instruction, "#dbg_") || strings.Contains(instruction, "@llvm.lifetime.") || strings.Contains(instruction, "@llvm.dbg.")
}

// canMove reports whether a value is a variable of a fixed size, whose uses do not need it on the stack.
func (f *flow) canMove(local string) bool {
	definition := f.definitions[local]
	if _, count := storage(definition); !strings.HasPrefix(definition, "alloca ") || strings.HasPrefix(count.Value(), "%") {
		return false
	}
	return !strings.Contains(definition, "addrspace(5)") || f.canBeFlat(local, deepestPart)
}

// deepestPart bounds the chain of addresses that is followed into a variable.
const deepestPart = 8

// canBeFlat reports whether the uses of a pointer to AMD's stack, and of its parts, would take an ordinary pointer.
func (f *flow) canBeFlat(pointer string, depth int) bool {
	return !slices.ContainsFunc(f.uses[pointer], func(line string) bool {
		result, instruction := ir.Result(line)
		opcode, _, _ := strings.Cut(instruction, " ")
		if opcode == "getelementptr" {
			return depth == 0 || !f.canBeFlat(result, depth-1)
		}
		return !describesLocal(instruction) && !slices.Contains([]string{"addrspacecast", "load", "store"}, opcode)
	})
}

func mentions(instruction string, values map[string]bool) bool {
	for _, name := range ir.Names(instruction, '%') {
		if values[name] {
			return true
		}
	}
	return false
}

// moveOffStack has the runtime hold variables for as long as their function runs. The optimizer moves them on
// to the team's own memory, or back to the stack if no other thread can reach them.
func (m *module) moveOffStack(f *ir.Function, locals []string) {
	if len(locals) == 0 {
		return
	}
	m.Declare("declare noalias ptr " + takeShared + "(i64) nosync nounwind allocsize(0)")
	m.Declare("declare void " + giveShared + "(ptr allocptr, i64) nosync nounwind")
	var taking, giving []string
	isMoved, renamed := map[string]bool{}, map[string]string{}
	for _, local := range locals {
		m.movedLocals++
		kind, count := storage(m.flowOf(f).definitions[local])
		name := fmt.Sprintf("%%ferry.shared.%d", m.movedLocals)
		taking = append(taking,
			fmt.Sprintf("  %s.size = ptrtoint ptr getelementptr (%s, ptr null, %s) to i64", name, kind, count),
			fmt.Sprintf("  %s = call align 16 ptr %s(i64 %[1]s.size)", name, takeShared))
		giving = slices.Insert(giving, 0, fmt.Sprintf("  call void %s(ptr %s, i64 %[2]s.size)", giveShared, name))
		isMoved[name], renamed[local] = true, name
	}
	f.Rename(renamed)
	delete(m.flows, f)
	var body []string
	for _, line := range f.Body {
		result, instruction := ir.Result(line)
		switch isUse := mentions(instruction, isMoved); {
		case isMoved[result], isUse && describesLocal(instruction):
		case isUse && strings.HasPrefix(instruction, "addrspacecast ptr addrspace(5) "):
			body = append(body, fmt.Sprintf("  %s = getelementptr i8, ptr %s, i64 0", result, ir.First(instruction, '%')))
		default:
			flat := onStack.ReplaceAllStringFunc(line, func(pointer string) string {
				if name := ir.First(pointer, '%'); isMoved[name] {
					return "ptr " + name
				}
				return pointer
			})
			if body = append(body, flat); flat != line && strings.HasPrefix(instruction, "getelementptr ") {
				isMoved[result] = true
			}
		}
	}
	f.Body = body

	end := "ret "
	if at, _ := f.FirstCall(kernelStart); at >= 0 {
		end = "call void " + kernelEnd
		f.Insert(startKernelFirst(f), taking...)
	} else {
		f.Prepend(taking...)
	}
	for at := f.After(-1, end); at >= 0; at = f.After(at+len(giving), end) {
		f.Insert(at, giving...)
	}
}

// startKernelFirst moves what a kernel does before kernelStart to where only the main thread goes on, and
// returns the index of that place.
func startKernelFirst(f *ir.Function) int {
	start, _ := f.FirstCall(kernelStart)
	var kept, moved []string
	renamed := map[string]string{} // LLVM wants numbered values in their order
	for _, line := range f.Body[:start] {
		result, instruction := ir.Result(line)
		if !ir.IsInstruction(line) || strings.HasPrefix(instruction, "alloca ") {
			kept = append(kept, line)
			continue
		}
		if moved = append(moved, line); result != "" && strings.Trim(result, "%0123456789") == "" {
			renamed[result] = "%ferry.early." + result[1:]
		}
	}
	userCode := f.After(start, "user_code.entry:") + 1
	if userCode == 0 {
		return start + 1
	}
	f.Body = slices.Concat(kept, f.Body[start:userCode], moved, f.Body[userCode:])
	f.Rename(renamed)
	return userCode - len(moved)
}

// moveSizedLocals puts on the heap the variables whose size is known only at run time, such as automatic arrays.
// On AMD, LLVM 19 refuses them and 22 gives them wrong addresses. One in a loop lasts until it is made again.
func (m *module) moveSizedLocals(f *ir.Function) {
	var body, slots []string
	isMoved := map[string]bool{}
	for _, line := range f.Body {
		result, instruction := ir.Result(line)
		switch kind, count := storage(instruction); {
		case strings.HasPrefix(instruction, "alloca ") && strings.HasPrefix(string(count), "i64 %"):
			slot := "%ferry.sized." + result[1:]
			slots, isMoved[result] = append(slots, slot), true
			line = fmt.Sprintf("  %s = call ptr @__ferry_renew_local(ptr %s, %s, %s)", result, slot, count, sizeOf(string(kind), "i64"))
		case strings.HasPrefix(instruction, "addrspacecast ptr addrspace(5) ") && isMoved[ir.First(instruction, '%')]:
			line = fmt.Sprintf("  %s = getelementptr i8, ptr %s, i64 0", result, ir.First(instruction, '%'))
		case describesLocal(instruction) && mentions(instruction, isMoved):
			continue
		}
		body = append(body, line)
	}
	f.Body = body
	end := "ret "
	if at, _ := f.FirstCall(kernelStart); at >= 0 {
		end = "call void " + kernelEnd
	}
	for _, slot := range slots {
		m.Declare("declare ptr @__ferry_renew_local(ptr, i64, i64)")
		m.Declare("declare void @__ferry_end_local(ptr)")
		f.Prepend("  "+slot+".stack = "+m.alloca("ptr"), "  "+slot+" = "+m.flat(slot+".stack"), "  store ptr null, ptr "+slot)
		for at := f.After(-1, end); at >= 0; at = f.After(at+1, end) {
			f.Insert(at, "  call void @__ferry_end_local(ptr "+slot+")")
		}
	}
}

var privateSlot = regexp.MustCompile(`ptr addrspace\(5\) %\.(first|last)?priv\.ptr\.addr[\w.]*`)

// castTaskSlots corrects the call that finds a task's private variables. On AMD, clang 23 passes it addresses on the
// stack, where it takes ordinary pointers.
func (m *module) castTaskSlots(f *ir.Function) {
	for at := 0; at < len(f.Body); at++ {
		if !strings.HasPrefix(f.Body[at], "  call void %") {
			continue
		}
		var casts []string
		f.Body[at] = privateSlot.ReplaceAllStringFunc(f.Body[at], func(slot string) string {
			name := fmt.Sprintf("%%ferry.slot.%d.%d", at, len(casts))
			casts = append(casts, "  "+name+" = "+m.flat(ir.First(slot, '%')))
			return "ptr " + name
		})
		f.Insert(at, casts...)
	}
}
