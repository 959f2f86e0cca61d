package translator

import (
	"fmt"
	"strconv"
	"strings"
)

// repetition is a statement that the translation holds twice, after two different directives.
type repetition struct{ condition, directive, otherwise string }

// repeat runs text under one OpenMP directive if the condition holds, and under another if not.
func (u *unit) repeat(code *statement, condition, directive, otherwise string) {
	text := code.span
	u.markLabels(code)
	from := u.tokens[text.first]
	start := fmt.Sprintf("\n# %d %s 3\n", from.line, from.file.quoted)
	number := strconv.Itoa(len(u.repetitions))
	u.repetitions[number] = repetition{condition, start + directive, start + otherwise}
	u.edits.surround(text, repeatMark+number+" ", " "+repeatMark+number+" ")
}

// markLabels gives the labels in code a suffix, which differs in the second copy.
func (u *unit) markLabels(code *statement) {
	labels := map[string]bool{}
	code.walk(func(s *statement) bool {
		if u.isLabel(s) {
			labels[u.at(s.first)] = true
			u.edits.enclose(span{s.first, s.first + 1}, "", labelMark)
		}
		return true
	})
	for i := code.first; i < code.end; i++ {
		if u.at(i-1) == "goto" && labels[u.at(i)] {
			u.edits.enclose(span{i, i + 1}, "", labelMark)
		}
	}
}

const repeatMark, labelMark = "__acc_repeat", "__acc_label"

// writeRepetitions expands the marks that repeat left in a translation.
func (u *unit) writeRepetitions(text string) string {
	var out strings.Builder
	for len(u.repetitions) > 0 {
		before, rest, _ := strings.Cut(text, repeatMark)
		number, rest, _ := strings.Cut(rest, " ")
		r, found := u.repetitions[number]
		if !found {
			break
		}
		statement, after, _ := strings.Cut(rest, repeatMark+number+" ")
		statement, text = u.writeRepetitions(statement), after
		fmt.Fprintf(&out, "%sif (%s) { %s%s } else { %s%s }", before, r.condition, r.directive, statement, r.otherwise,
			strings.ReplaceAll(statement, labelMark, labelMark+"_again"))
	}
	return out.String() + text
}
