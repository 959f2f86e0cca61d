package ir

import (
	"iter"
	"strings"
)

// IsInstruction reports whether a line of a body is neither a label nor empty.
func IsInstruction(line string) bool { return strings.HasPrefix(line, "  ") }

// Result splits a line of a body into the value that it defines, or "", and its instruction.
func Result(line string) (value, instruction string) {
	line = strings.TrimLeft(line, " ")
	if end := nameEnd(line, 0); strings.HasPrefix(line, "%") && strings.HasPrefix(line[end:], " = ") {
		return line[:end], line[end+len(" = "):]
	}
	return "", line
}

// nameEnd returns the index after the name whose sigil is at start.
func nameEnd(text string, start int) int {
	end := min(start+1, len(text))
	if strings.HasPrefix(text[end:], `"`) {
		return quoteEnd(text, end)
	}
	for end < len(text) && isNameByte(text[end]) {
		end++
	}
	return end
}

func isNameByte(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || b == '.' || b == '_' || b == '$' || b == '-'
}

// quoteEnd returns the index after the string that starts at start. LLVM writes a quote inside one as \22.
func quoteEnd(text string, start int) int {
	if length := strings.IndexByte(text[start+1:], '"'); length >= 0 {
		return start + length + 2
	}
	return len(text)
}

// Names yields where each name with a sigil starts, and the name: '%' for locals and types, '@' for globals.
func Names(text string, sigil byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(text); {
			switch text[i] {
			case '"':
				i = quoteEnd(text, i)
			case sigil:
				end := nameEnd(text, i)
				if !yield(i, text[i:end]) {
					return
				}
				i = end
			default:
				i++
			}
		}
	}
}

// First returns the first of Names, or "".
func First(text string, sigil byte) string {
	for _, name := range Names(text, sigil) {
		return name
	}
	return ""
}

// Renamed returns a line with some of its Names replaced.
func Renamed(line string, sigil byte, renamed map[string]string) string {
	var text strings.Builder
	copied := 0
	for at, name := range Names(line, sigil) {
		if other, has := renamed[name]; has {
			text.WriteString(line[copied:at])
			text.WriteString(other)
			copied = at + len(name)
		}
	}
	if copied == 0 {
		return line
	}
	return text.String() + line[copied:]
}

// Operand is a type, any attributes, and a value.
type Operand string

// Type returns the first word of its type.
func (o Operand) Type() string {
	kind, _, _ := strings.Cut(string(o), " ")
	return kind
}

// Value returns its name, or the last word of a constant.
func (o Operand) Value() string {
	for _, sigil := range []byte("%@") {
		for at, name := range Names(string(o), sigil) {
			if at+len(name) == len(o) {
				return name
			}
		}
	}
	return string(o[strings.LastIndexByte(string(o), ' ')+1:])
}

// Operands splits text at its outermost commas.
func Operands(text string) []Operand {
	operands, _ := list("(" + text + ")")
	return operands
}

// list reads the operands in the parentheses that start text, and returns what follows.
func list(text string) (operands []Operand, rest string) {
	depth, start := 0, 1
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = quoteEnd(text, i) - 1
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		}
		if depth < 1 || depth == 1 && text[i] == ',' {
			if operand := strings.TrimSpace(text[min(start, i):i]); operand != "" {
				operands = append(operands, Operand(operand))
			}
			if start = i + 1; depth < 1 {
				return operands, text[start:]
			}
		}
	}
	return operands, ""
}

// Call is a line that calls a function by name.
type Call struct {
	Before    string // from the start of the line
	Callee    string
	Arguments []Operand
	After     string // attributes and metadata
}

// ParseCall reports whether a line is a direct call.
func ParseCall(line string) (Call, bool) {
	_, instruction := Result(line)
	if !strings.HasPrefix(strings.TrimPrefix(instruction, "tail "), "call ") {
		return Call{}, false
	}
	for at, name := range Names(line, '@') {
		if rest := line[at+len(name):]; strings.HasPrefix(rest, "(") {
			arguments, after := list(rest)
			return Call{line[:at], name, arguments, after}, true
		}
	}
	return Call{}, false
}

func (c Call) String() string { return c.Before + c.Callee + "(" + Join(c.Arguments) + ")" + c.After }

// Join puts commas between operands.
func Join(operands []Operand) string {
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = string(operand)
	}
	return strings.Join(texts, ", ")
}
