package mlir

import (
	"fmt"
	"strconv"
	"strings"
)

// afterToken returns the index past the character, string or bracketed group at i, or the text's length if it never ends.
func afterToken(text string, i int) int {
	for depth := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		case '-':
			if strings.HasPrefix(text[i:], "->") {
				i++
			}
		}
		if depth <= 0 {
			break
		}
	}
	return min(i+1, len(text))
}

// Split divides a list at the commas that no bracket or string holds.
func Split(list string) (parts []string) {
	start := 0
	for i := 0; i < len(list); i = afterToken(list, i) {
		if list[i] == ',' {
			parts, start = append(parts, strings.TrimSpace(list[start:i])), i+1
		}
	}
	if last := strings.TrimSpace(list[start:]); last != "" {
		parts = append(parts, last)
	}
	return parts
}

// Inside returns what the first brackets of a text hold: "f32" for "!fir.ref<f32>".
func Inside(text string) string {
	open := strings.IndexAny(text, "([{<")
	if open < 0 {
		return ""
	}
	return text[open+1 : max(open+1, afterToken(text, open)-1)]
}

// Integers returns the numbers of a text such as "array<i32: 1, 0>", "[2]" or "3 : i64".
func Integers(text string) (numbers []int) {
	if strings.HasPrefix(text, "array<") {
		_, text, _ = strings.Cut(Inside(text), ":")
	}
	for _, part := range Split(strings.Trim(text, "[]")) {
		digits, _, _ := strings.Cut(part, " ")
		if n, err := strconv.Atoi(digits); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// Quote returns a string as MLIR writes one.
func Quote(text string) string {
	var quoted strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, `\%02X`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	return `"` + quoted.String() + `"`
}

// Unquote undoes Quote. A text with no quotes is returned as it is.
func Unquote(quoted string) string {
	if len(quoted) < 2 || quoted[0] != '"' {
		return quoted
	}
	var text []byte
	for i, end := 1, len(quoted)-1; i < end; i++ {
		c := quoted[i]
		if c == '\\' && i+1 < end {
			if code, err := strconv.ParseUint(quoted[i+1:min(i+3, end)], 16, 8); err == nil {
				c, i = byte(code), i+2
			} else {
				c, i = quoted[i+1], i+1
			}
		}
		text = append(text, c)
	}
	return string(text)
}

// Position returns the first place in a source file that the operation's location names.
func (op *Op) Position() (file string, line, column int) {
	text := op.Location
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			end := afterToken(text, i)
			if n, _ := fmt.Sscanf(text[end:], ":%d:%d", &line, &column); n == 2 {
				return Unquote(text[i:end]), line, column
			}
			i = end - 1
		}
	}
	return "", 0, 0
}
