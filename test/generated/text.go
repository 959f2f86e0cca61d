package generated

import (
	"fmt"
	"strings"
)

// text is indented source code.
type text struct {
	strings.Builder
	depth int
}

func (t *text) line(format string, args ...any) {
	fmt.Fprintf(t, "%s%s\n", strings.Repeat("  ", t.depth), fmt.Sprintf(format, args...))
}

// block writes a heading, which may be empty, and braces around what inside writes.
func (t *text) block(heading string, inside func()) {
	t.line("%s", strings.TrimSpace(heading+" {"))
	t.indent(inside)
	t.line("}")
}

func (t *text) indent(inside func()) {
	t.depth++
	inside()
	t.depth--
}
