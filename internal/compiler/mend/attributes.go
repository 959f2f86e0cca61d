package mend

import (
	"fmt"
	"regexp"
	"strings"

	"ferry/internal/compiler/ir"
)

// firstAddedGroup is past the number of any group of attributes that a compiler makes.
const firstAddedGroup = 1 << 24

var groupInHeader = regexp.MustCompile(` #\d+\b`)

// withAttribute adds a function attribute to a "define" or "declare" line.
func withAttribute(line, attribute string) string {
	name := ir.First(line, '@')
	before, _, _ := strings.Cut(line, name+"(")
	header, _ := ir.ParseCall("call " + line[len(before):])
	rest := header.After
	for _, earlier := range []string{" unnamed_addr", " local_unnamed_addr"} {
		rest = strings.TrimPrefix(rest, earlier)
	}
	return line[:len(line)-len(rest)] + " " + attribute + rest
}

// changeAttributes gives a function its own changed copy of its group of attributes, which others may share.
func (m *module) changeAttributes(f *ir.Function, change func(string) string) {
	group := groupInHeader.FindString(f.Header)
	at := m.Line(strings.TrimSpace(group))
	if at < 0 {
		return
	}
	old := strings.TrimPrefix(m.Outside[at], "attributes"+group)
	if changed := change(old); changed != old {
		own := fmt.Sprintf(" #%d", firstAddedGroup+len(m.Outside))
		m.Add("attributes" + own + changed)
		f.Header = strings.Replace(f.Header, group, own, 1)
	}
}
