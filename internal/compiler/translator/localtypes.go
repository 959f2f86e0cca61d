package translator

import "fmt"

// nameLocalTypes names the unnamed types of a function's variables. A kernel in a template is named after the
// template's arguments, and clang numbers such types in an order that differs between the host and a device.
func (u *unit) nameLocalTypes(f *definition) {
	if !u.options.CPlusPlus || !f.hasBody || u.tokens[f.first].file.system {
		return
	}
	onLine := map[int]int{} // A count for the whole function would depend on what each pass's preprocessor keeps.
	for i := int(u.partner[f.end-1]); i < f.end; i++ {
		if !classKeys[u.at(i)] || u.at(i+1) != "{" && u.at(i+1) != ":" {
			continue
		}
		// With no variable after it, a union or struct lends its members to the scope, and a name would end that.
		next := u.after(u.find(span{i, f.end}, "{"))
		for attributes[u.at(next)] {
			next = u.after(next + 1)
		}
		if next < f.end && u.at(next) != ";" {
			line := int(u.tokens[i].line)
			onLine[line]++
			u.edits.replace(i, fmt.Sprintf("%s __unnamed%d_on_line_%d", u.at(i), onLine[line], line))
		}
	}
}
