package translator

import (
	"fmt"
	"strings"

	"ferry/internal/compiler/openacc"
)

// locator finds columns. The preprocessor joins continuation lines and normalises spaces, so it
// looks for a token again in the file that the user wrote.
type locator struct {
	read  func(name string) ([]byte, error)
	lines map[string][]string // For each line of a file, the text from there to the file's end.
}

// locate returns the position of line[index], where line holds the tokens of the preprocessed
// line that start begins. A token that came from a macro gets the position of its line.
func (l *locator) locate(start token, line []token, index int) openacc.Position {
	position := openacc.Position{File: start.file.name, Line: int(start.line), Column: 1}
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
func (u *unit) position(i int) openacc.Position {
	const longestLine = 4096
	first := i
	for first > max(0, i-longestLine) && u.tokens[first-1].line == u.tokens[i].line && u.tokens[first-1].file == u.tokens[i].file {
		first--
	}
	return u.locator.locate(u.tokens[i], u.tokens[first:i+1], i-first)
}

// failAt records an error at a token of the translation unit.
func (u *unit) failAt(i int, format string, arguments ...any) {
	u.report(func() openacc.Position { return u.position(i) }, format, arguments...)
}

// failIn records an error at a token of a directive.
func (u *unit) failIn(d *directive, i int, format string, arguments ...any) {
	u.report(func() openacc.Position { return u.locator.locate(u.tokens[d.index], d.tokens, i) }, format, arguments...)
}

// fail records an error at the name of a directive.
func (u *unit) fail(d *directive, format string, arguments ...any) {
	u.failIn(d, firstWord, format, arguments...)
}

func (u *unit) report(position func() openacc.Position, format string, arguments ...any) {
	if len(u.errors) < openacc.MostErrors {
		u.errors = append(u.errors, &openacc.Error{Position: position(), Message: fmt.Sprintf(format, arguments...)})
	}
}

func (u *unit) remark(i int, format string, arguments ...any) {
	if u.options.Remarks {
		u.remarks = append(u.remarks, openacc.Remark{Position: u.position(i), Message: fmt.Sprintf(format, arguments...)})
	}
}
