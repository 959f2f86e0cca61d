package debuginfo

import (
	"debug/dwarf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Parameter returns the name of a parameter, counted from 0, of the function at an address of the object's file.
func (o *Object) Parameter(function uint64, number int) (name string) {
	o.lock.Lock()
	defer o.lock.Unlock()
	d := o.debug()
	if d == nil || d.unitAt(function) == nil {
		return ""
	}
	scopes := d.scopesAt(d.unitAt(function), function)
	if len(scopes) == 0 {
		return ""
	}
	d.walk(scopes[0].Offset, func(entry *dwarf.Entry, _ int) bool {
		if entry.Tag == dwarf.TagFormalParameter {
			if number--; number == -1 {
				name = inherited[string](d, entry, dwarf.AttrName)
			}
		}
		return false
	})
	return name
}

var assignment = regexp.MustCompile(`([A-Za-z_]\w*)\s*(\([^=]*\)|\[[^=]*\])?\s*([-+*/|&^]?=[^=]|\+\+|--)`)

// Assigned returns the variable that the source assigns to at an instruction, if that source can still be read.
func (o *Object) Assigned(address uint64) string {
	o.lock.Lock()
	defer o.lock.Unlock()
	d := o.debug()
	if d == nil || d.unitAt(address) == nil {
		return ""
	}
	u := d.unitAt(address)
	table, _ := d.LineReader(u.entry)
	if table == nil {
		return ""
	}
	at := lineAt(table, address)
	text, _ := os.ReadFile(sourcePath(u, at.File)) // a source that is gone names nothing
	lines := strings.Split(string(text), "\n")
	if at.Line < 1 || at.Line > len(lines) {
		return ""
	}
	line := lines[at.Line-1]
	for _, found := range assignment.FindAllStringSubmatchIndex(line, -1) {
		if name := line[found[2]:found[3]]; found[1] >= at.Column && !strings.EqualFold(name, "if") {
			return name
		}
	}
	return ""
}

// Source returns the text of one of the object's source files, or "" if it has none such that can still be read.
func (o *Object) Source(file string) string {
	o.lock.Lock()
	defer o.lock.Unlock()
	if d := o.debug(); d != nil && !filepath.IsAbs(file) {
		if at := slices.IndexFunc(d.units, func(u *unit) bool { return d.reads(u, file) }); at >= 0 {
			file = filepath.Join(attribute[string](d.units[at].entry, dwarf.AttrCompDir), file)
		}
	}
	text, _ := os.ReadFile(file)
	return string(text)
}
