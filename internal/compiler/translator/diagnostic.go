package translator

import (
	"fmt"
	"strings"
)

// mostErrors is how many errors a translation reports.
const mostErrors = 20

// Position is a place in the user's source.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Error is a directive that is wrong, or that cannot be translated faithfully.
type Error struct {
	Position
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: error: %s", e.Position, e.Message) }

// Remark says what was done with a loop or a hint.
type Remark struct {
	Position
	Message string
}

func (r Remark) String() string { return fmt.Sprintf("%s: remark: %s", r.Position, r.Message) }

// locator finds columns. The preprocessor joins continuation lines and normalises spaces, so it
// looks for a token again in the file that the user wrote.
type locator struct {
	read  func(name string) ([]byte, error)
	lines map[string][]string // For each line of a file, the text from there to the file's end.
}

// locate returns the position of line[index], where line holds the tokens of the preprocessed
// line that start begins. A token that came from a macro gets the position of its line.
func (l *locator) locate(start token, line []token, index int) Position {
	position := Position{start.file.name, int(start.line), 1}
	text := l.textFrom(position.File, position.Line)
	written := lexLine(text)
	if len(written) == 0 {
		return position
	}
	offset := written[0].offset
	if index < len(line) {
		earlier := 0
		for _, t := range line[:index] {
			if t.text == line[index].text {
				earlier++
			}
		}
		for _, t := range written {
			if t.text == line[index].text {
				if earlier--; earlier == -1 {
					offset = t.offset
				}
			}
		}
	}
	position.Line += strings.Count(text[:offset], "\n")
	position.Column = offset - strings.LastIndexByte(text[:offset], '\n')
	return position
}

func (l *locator) textFrom(name string, line int) string {
	lines, known := l.lines[name]
	if !known && l.read != nil {
		content, _ := l.read(name) // Without the file, the line alone is still right.
		for text := strings.TrimPrefix(string(content), byteOrderMark); text != ""; _, text, _ = strings.Cut(text, "\n") {
			lines = append(lines, text)
		}
		l.lines[name] = lines
	}
	if line < 1 || line > len(lines) {
		return ""
	}
	return lines[line-1]
}

// position returns where the user wrote token i of the translation unit.
func (u *unit) position(i int) Position {
	const longestLine = 4096
	first := i
	for first > max(0, i-longestLine) && u.tokens[first-1].line == u.tokens[i].line && u.tokens[first-1].file == u.tokens[i].file {
		first--
	}
	return u.locator.locate(u.tokens[i], u.tokens[first:i+1], i-first)
}

// failAt records an error at a token of the translation unit.
func (u *unit) failAt(i int, format string, arguments ...any) {
	u.report(func() Position { return u.position(i) }, format, arguments...)
}

// failIn records an error at a token of a directive.
func (u *unit) failIn(d *directive, i int, format string, arguments ...any) {
	u.report(func() Position { return u.locator.locate(u.tokens[d.index], d.tokens, i) }, format, arguments...)
}

// fail records an error at the name of a directive.
func (u *unit) fail(d *directive, format string, arguments ...any) {
	u.failIn(d, firstWord, format, arguments...)
}

func (u *unit) report(position func() Position, format string, arguments ...any) {
	if len(u.errors) < mostErrors {
		u.errors = append(u.errors, &Error{position(), fmt.Sprintf(format, arguments...)})
	}
}

func (u *unit) remark(i int, format string, arguments ...any) {
	if u.options.Remarks {
		u.remarks = append(u.remarks, Remark{u.position(i), fmt.Sprintf(format, arguments...)})
	}
}
