package translator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ferry/internal/compiler/openacc"
)

// edit is what changes at one token. Generated lines are attributed to the directive that they come
// from, and a line marker after them returns to the token's own place.
type edit struct {
	before         []generated
	prefix, suffix string // On the token's own line.
	replaced       bool
	replacement    string
	closers        string // Ends the blocks that wrap opened, the innermost first.
	after          []generated
}

type generated struct {
	from     int // The token whose line it gets.
	text     string
	verbatim bool // It has line markers of its own.
}

type edits map[int]*edit

func (e edits) at(i int) *edit {
	if e[i] == nil {
		e[i] = &edit{}
	}
	return e[i]
}

func (e edits) replace(i int, text string) { e.at(i).replaced, e.at(i).replacement = true, text }

// insert puts a line before token i, after those already put there.
func (e edits) insert(i int, format string, arguments ...any) {
	e.at(i).before = append(e.at(i).before, generated{from: i, text: fmt.Sprintf(format, arguments...)})
}

func (e edits) insertVerbatim(i int, text string) {
	e.at(i).before = append(e.at(i).before, generated{i, text, true})
}

// enclose puts words around an expression.
func (e edits) enclose(text span, prefix, suffix string) {
	e.at(text.first).prefix += prefix
	e.at(text.end - 1).suffix += suffix
}

// wrap opens a block before text, with the given declarations, and closes it after text.
func (e edits) wrap(text span, declarations string) { e.surround(text, declarations, "") }

// surround is wrap with statements at the end of the block too.
func (e edits) surround(text span, declarations, statements string) {
	e.insert(text.first, "{ %s", declarations)
	last := e.at(text.end - 1)
	last.closers = statements + "}" + last.closers
}

// newName returns an identifier that no program uses.
func (u *unit) newName(purpose string) string {
	u.names++
	return fmt.Sprintf("__acc_%s%d", purpose, u.names)
}

func (u *unit) rewrite() string {
	var out strings.Builder
	out.Grow(len(u.source) + len(openacc.Interface))
	u.writeEdited(&out, u.writePrelude(&out, u.source), len(u.source))
	return u.writeRepetitions(out.String())
}

// writeEdited writes the source between two offsets, which hold all the edits.
func (u *unit) writeEdited(out *strings.Builder, done, end int) {
	source := u.source
	for _, i := range slices.Sorted(maps.Keys(u.edits)) {
		e, t := u.edits[i], u.tokens[i]
		out.WriteString(source[done:t.offset])
		done = t.end()
		u.writeLines(out, e.before, t, source[:t.offset])
		out.WriteString(e.prefix)
		if e.replaced {
			out.WriteString(e.replacement + strings.Repeat("\n", strings.Count(t.text, "\n")))
		} else {
			out.WriteString(t.text)
		}
		out.WriteString(e.suffix)
		if e.closers != "" && t.kind == otherPragma {
			e.after = append([]generated{{from: i, text: e.closers}}, e.after...)
		} else {
			out.WriteString(e.closers)
		}
		u.writeLines(out, e.after, t, source[:done])
	}
	out.WriteString(source[done:end])
}

// writePrelude writes the runtime's declarations, and returns how much of source it passed on the way.
func (u *unit) writePrelude(out *strings.Builder, source string) int {
	// Clang takes the name of a preprocessed file from the marker on its first line.
	first, done := fmt.Sprintf("# 1 %s\n", cString(u.options.Name)), 0
	if strings.HasPrefix(source, byteOrderMark) {
		done = len(byteOrderMark)
	} else if line := source[:lengthThrough(source, 0, "\n")]; strings.HasPrefix(line, `# 1 "`) {
		first, done = line, len(line)
	}
	declarations := openacc.Interface
	if u.options.CPlusPlus {
		declarations = "extern \"C\" {\n" + openacc.Interface + "}\n" + templatePrelude
	}
	out.WriteString(first + "# 1 \"ferry_acc.h\" 3\n" + declarations + first)
	return done
}

// writeLines writes generated lines, then returns to the line of t and the column at which earlier ends.
// The lines count as a system header's, so that the user's warning options do not apply to them.
func (u *unit) writeLines(out *strings.Builder, lines []generated, t token, earlier string) {
	const widestIndent = 256
	if len(lines) == 0 {
		return
	}
	for _, line := range lines {
		if line.verbatim {
			out.WriteString(line.text)
			continue
		}
		from := u.tokens[line.from]
		for text := range strings.SplitSeq(line.text, "\n") {
			fmt.Fprintf(out, "\n# %d %s 3\n%s", from.line, from.file.quoted, text)
		}
	}
	fmt.Fprintf(out, "\n# %d %s", t.line, t.file.quoted)
	if t.file.system {
		out.WriteString(" 3")
	}
	earlier = earlier[max(0, len(earlier)-widestIndent):]
	out.WriteString("\n" + strings.Repeat(" ", len(earlier)-strings.LastIndexByte(earlier, '\n')-1))
}
