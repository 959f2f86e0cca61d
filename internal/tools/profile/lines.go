package profile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/profile/eventlog"
)

// lineOf finds a site's line: in the construct itself, in the debug information around its call, or
// in its kernel's name.
func (p *Profile) lineOf(site *eventlog.Record) *Line {
	construct, kernel, object := site.Text(0), site.Text(3), site.Text(4)
	var at debuginfo.Place
	at.File, at.Function, at.Line = site.Text(1), site.Text(2), int(site.Count)
	function, line, isRegion := debuginfo.ParseKernel(kernel)
	if at.File == "" && isRegion {
		p.note("some code has no debug information; build with -g to get its files and variables")
	}
	if at.File == "" && object != "" && !isRegion {
		at = p.object(object).Code(site.Address - 1)
		at.Object, at.Offset = filepath.Base(object), site.Address-1
	}
	place, short := at.String(), at.String()
	switch {
	case at.File != "":
		short = filepath.Base(place)
	case isRegion:
		at.Function = debuginfo.Demangle(function)
		place = fmt.Sprintf("%s, line %d", at.Function, line)
		short = place
	}
	key := lineKey{Place: printable(place), Construct: printable(construct)}
	// Only a kernel's name has the arguments of a function template.
	if isRegion && strings.Contains(debuginfo.Demangle(function), "<") {
		key.instance = function
	} else if strings.Contains(at.Function, "<") {
		key.instance = at.Function
	}
	if p.lines[key] == nil {
		p.addLine(&Line{lineKey: key, ID: len(p.lines) + 1, Function: printable(at.Function), Short: printable(short)})
	}
	return p.lines[key]
}

// addLine names the instantiations of a line as soon as it has two.
func (p *Profile) addLine(added *Line) {
	place := lineKey{Place: added.Place, Construct: added.Construct}
	all := append(p.instances[place], added)
	p.lines[added.lineKey], p.instances[place] = added, all
	if len(all) == 1 {
		return
	}
	for _, line := range all[len(all)-2:] {
		if !line.sharedPlace && !strings.HasPrefix(line.Place, line.Function+",") {
			line.Function = printable(debuginfo.Demangle(cmp.Or(line.instance, line.Function)))
			line.sharedPlace, line.Short = true, line.Function+" at "+line.Short
		}
	}
}

func (p *Profile) object(path string) *debuginfo.Object {
	if p.objects[path] == nil {
		var data []byte
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			data, _ = os.ReadFile(path) // a file that cannot be read knows no names
		}
		p.objects[path] = debuginfo.Image(data)
	}
	return p.objects[path]
}
