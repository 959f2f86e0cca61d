package translator

import (
	"fmt"
	"strings"
)

// translateHostData makes the variables of use_device stand for their device copies.
func (u *unit) translateHostData(s *statement) {
	d := s.directive
	site, address := u.site(d)
	enabled, flags := u.newName("if"), "0"
	if d.has("if_present") {
		flags = "__ferry_acc_if_present"
	}
	condition := "1"
	if d.has("if") {
		condition = d.clause("if").value()
	}
	outer, inner := []string{site, fmt.Sprintf("const int %s = (%s) ? 1 : 0;", enabled, condition)}, []string{}
	for _, v := range d.variables("use_device") {
		onDevice, host, replacement := u.newName("device"), "&("+v.base+")[0]", "%s"
		if len(v.dimensions) == 0 && !u.isIndexable(s.body(), v) {
			host, replacement = "&("+v.base+")", "(*%s)"
		}
		lower := "0"
		if len(v.dimensions) > 0 {
			lower = v.dimensions[0].lower
		}
		outer = append(outer, fmt.Sprintf("__typeof__(%[1]s) %[2]s = %[3]s ? (__typeof__(%[1]s))__ferry_acc_use_device(%[4]s, %[5]s, %[1]s + (%[6]s), %[7]s) - (%[6]s) : %[1]s;",
			host, onDevice, enabled, address, u.describe(d, v.text), lower, flags))
		if v.isPlain() && replacement == "%s" && !strings.Contains(v.root, "::") {
			// A variable of the same name also serves the directives inside the construct.
			inner = append(inner, fmt.Sprintf("__typeof__(%[1]s) %[2]s = %[1]s;", onDevice, v.root))
		} else {
			u.replaceMentions(s.body().span, v, fmt.Sprintf(replacement, onDevice))
		}
	}
	u.edits.wrap(s.span, strings.Join(append(outer, inner...), " "))
}

// isIndexable tells a pointer or an array from an object whose address the construct takes.
func (u *unit) isIndexable(body *statement, v *variable) bool {
	if v.isPlain() && v.symbol.shape != unknown {
		return v.symbol.shape == pointer || v.symbol.shape == array
	}
	for _, text := range u.spellings(body.span, v) {
		if u.at(text.first-1) == "&" && u.at(text.end) != "[" && u.at(text.end) != "->" || u.at(text.end) == "." {
			return false
		}
	}
	return true
}

// spellings returns the places in text that repeat the base of v.
func (u *unit) spellings(text span, v *variable) []span {
	var found []span
	wanted := lexLine(v.base)
	for i := text.first; i+len(wanted) <= text.end; i++ {
		matches := u.at(i-1) != "." && u.at(i-1) != "->"
		for n := 0; matches && n < len(wanted); n++ {
			named := u.resolved[i+n]
			matches = u.at(i+n) == wanted[n].text && (named == nil || named.name != v.symbol.name || named == v.symbol)
		}
		if matches {
			found = append(found, span{i, i + len(wanted)})
		}
	}
	return found
}

func (u *unit) replaceMentions(text span, v *variable, replacement string) {
	for _, mention := range u.spellings(text, v) {
		for i := mention.first; i < mention.end; i++ {
			u.edits.replace(i, "")
		}
		u.edits.replace(mention.first, replacement)
	}
}
