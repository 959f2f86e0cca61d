package translator

import (
	"fmt"
	"strings"
)

// maxNesting bounds the depth of brackets, and that of statements.
const maxNesting = 1024

// span is the tokens from first up to, but not including, end.
type span struct{ first, end int }

func (s span) empty() bool         { return s.end <= s.first }
func (s span) length() int         { return s.end - s.first }
func (s span) contains(i int) bool { return s.first <= i && i < s.end }

// stream is a list of tokens whose brackets are paired.
type stream struct {
	tokens  []token
	partner []int32 // For each bracket, the index of the other one.
}

var closerOf = map[string]string{"(": ")", "[": "]", "{": "}"}

// pairBrackets returns the index of a faulty bracket along with an error.
func pairBrackets(tokens []token) (stream, int, error) {
	s := stream{tokens, make([]int32, len(tokens))}
	var open []int
	for i, t := range tokens {
		switch t.text {
		case "(", "[", "{":
			if open = append(open, i); len(open) > maxNesting {
				return s, i, fmt.Errorf("brackets nest more than %d deep", maxNesting)
			}
		case ")", "]", "}":
			if len(open) == 0 || closerOf[tokens[open[len(open)-1]].text] != t.text {
				return s, i, fmt.Errorf("unmatched '%s'", t.text)
			}
			first := open[len(open)-1]
			s.partner[first], s.partner[i] = int32(i), int32(first)
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		last := open[len(open)-1]
		return s, last, fmt.Errorf("'%s' is never closed", tokens[last].text)
	}
	return s, 0, nil
}

// at returns the text of a token, or "" outside the stream.
func (s *stream) at(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].text
}

func (s *stream) kind(i int) tokenKind {
	if i < 0 || i >= len(s.tokens) {
		return endOfInput
	}
	return s.tokens[i].kind
}

func (s *stream) opens(i int) bool { return i < len(s.partner) && int(s.partner[i]) > i }

// after returns the index past token i, or past the group that it opens.
func (s *stream) after(i int) int {
	if s.opens(i) {
		return int(s.partner[i]) + 1
	}
	return i + 1
}

// inside returns the contents of the group that token i opens.
func (s *stream) inside(i int) span { return span{i + 1, int(s.partner[i])} }

// find returns the first token outside brackets with the given text, or within.end.
func (s *stream) find(within span, text string) int {
	for i := within.first; i < within.end; i = s.after(i) {
		if s.at(i) == text {
			return i
		}
	}
	return within.end
}

// findColon returns the first colon that belongs to no conditional operator, or within.end.
func (s *stream) findColon(within span) int {
	conditionals := 0
	for i := within.first; i < within.end; i = s.after(i) {
		switch s.at(i) {
		case "?":
			conditionals++
		case ":":
			if conditionals--; conditionals < 0 {
				return i
			}
		}
	}
	return within.end
}

func (s *stream) split(within span, separator string) []span {
	var parts []span
	for first := within.first; first <= within.end; {
		end := s.find(span{first, within.end}, separator)
		parts = append(parts, span{first, end})
		first = end + 1
	}
	return parts
}

// spell returns source text for the tokens, on one line.
func (s *stream) spell(within span) string {
	var text strings.Builder
	for i := within.first; i < within.end; i++ {
		if i > within.first && s.tokens[i].offset > s.tokens[i-1].end() {
			text.WriteByte(' ')
		}
		text.WriteString(s.at(i))
	}
	return text.String()
}

// same reports whether two spans hold the same tokens.
func (s *stream) same(a, b span) bool {
	if a.length() != b.length() {
		return false
	}
	for n := range a.length() {
		if s.at(a.first+n) != s.at(b.first+n) {
			return false
		}
	}
	return true
}

// afterAngles returns the index past the template arguments that start at i, or i if there are none.
func (s *stream) afterAngles(i int) int {
	const longestArguments = 2048
	if s.at(i) != "<" {
		return i
	}
	depth := 0
	for n := i; n < i+longestArguments; n = s.after(n) {
		switch s.at(n) {
		case "<":
			if n == i || s.kind(n-1) == identifier {
				depth++
			}
		case ">", ">>":
			if depth -= len(s.at(n)); depth <= 0 {
				return n + 1
			}
		case ";", ")", "]", "}", "":
			return i
		}
	}
	return i
}

// cString quotes text as a C string literal.
func cString(text string) string {
	var quoted strings.Builder
	quoted.WriteByte('"')
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			quoted.Write([]byte{'\\', c})
		case c < ' ' || c > '~' || c == '?': // Two question marks could start a trigraph.
			fmt.Fprintf(&quoted, `\%03o`, c)
		default:
			quoted.WriteByte(c)
		}
	}
	return quoted.String() + `"`
}

// holdsWord reports whether one of the words stands anywhere in text.
func (s *stream) holdsWord(text span, words map[string]bool) bool {
	for i := text.first; i < text.end; i++ {
		if words[s.at(i)] {
			return true
		}
	}
	return false
}
