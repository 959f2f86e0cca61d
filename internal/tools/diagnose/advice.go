package diagnose

import (
	"fmt"
	"strings"

	"ferry/internal/core/request"
)

// describe returns what is wrong with a suspect, in one line or two, and what would mend it.
func (s *search) describe(p *suspect) (lines []string, fix string) {
	path := p.member.Path
	switch {
	case p.trouble == isNull || p.value == 0:
		return []string{path + " is null"}, "allocate what " + path + " points to before it is mapped or passed"
	case p.trouble == pointsToFreed:
		return []string{fmt.Sprintf("%s holds %v, which is device memory that has been unmapped or freed", path, p.value)},
			"keep the mapping or the allocation until the kernel has run"
	case p.trouble == pointsNowhere:
		return []string{fmt.Sprintf("%s holds %v, which is in no live mapping or allocation", path, p.value)},
			"check that " + path + " has been set, and that its memory has not been unmapped or freed"
	case p.member.Virtual:
		return []string{path + " has virtual functions, and its table of them is the host's"},
			"construct the object on the device, or call its functions by their qualified names"
	}
	lines = []string{fmt.Sprintf("%s holds %v, a host address", path, p.value)}
	fix = fmt.Sprintf("add map(%s[0:<length>])", path)
	pointee := hostMapping(s.scene.Mappings, p.value)
	switch {
	case p.holder == nil && p.kernel.Items[p.argument].Type.Has(request.Literal):
		lines = append(lines, path+" is passed as it is, as is_device_ptr and firstprivate do")
		fix = "pass a device address, or map what it points to in place of that clause"
	case p.holder == nil:
		lines = append(lines, "nothing has mapped what "+path+" points to")
	case p.holder.Declared && pointee == nil:
		lines = append(lines, s.layoutOf(p).Name()+" is declared on the device, but nothing has mapped what "+path+" points to")
	case pointee != nil:
		lines = append(lines, fmt.Sprintf("what it points to is on the device (%s, %s), but %s was never attached to it",
			nameOf(pointee.Name, pointee.Begin), provenance(&pointee.Mapping), path))
	case p.member.Reference:
		lines = append(lines, fmt.Sprintf("%s was %s, but what %s refers to was not", s.layoutOf(p).Name(), provenance(&p.holder.Mapping), path))
		fix = "map the variable that " + path + " refers to"
	default:
		lines = append(lines, fmt.Sprintf("%s was %s, but the array that %s points to was not",
			s.layoutOf(p).Name(), provenance(&p.holder.Mapping), pointerOrIt(p)))
	}
	switch {
	case !p.member.Known:
		fix = "map what it points to, as in map(p[0:<length>]) or map(s.p[0:<length>])"
	case p.member.Container != "" && !strings.HasSuffix(path, "()"):
		fix = fmt.Sprintf("mapping a %s leaves behind what it points to: give the kernel a plain pointer p, and add map(p[0:<length>])", p.member.Container)
	case p.member.Container != "":
		fix = fmt.Sprintf("mapping a %s leaves its contents behind: put %s in a pointer p, use p in the kernel, and add map(p[0:<length>])",
			p.member.Container, path)
	case p.member.Captured && strings.HasSuffix(path, ".this"):
		fix = "add map(this[0:1]), and pass the lambda to the region itself, not inside another object"
	case p.member.Captured && p.member.Reference:
		fix = "the lambda captures a host variable by reference: capture it by value, as [=] does"
	case p.member.Captured:
		fix = "a lambda's copy of a pointer stays a host address: capture a device address, from use_device_ptr or omp_get_mapped_ptr"
	}
	return lines, fix
}

func pointerOrIt(p *suspect) string {
	if p.member.Known {
		return p.member.Path
	}
	return "it"
}
