package mend

import (
	"regexp"
	"strings"
)

var writesOnlyArguments = regexp.MustCompile(` memory\(argmem: (read)?write(, inaccessiblemem: \w+)?\)`)

// Optimized returns the text of a module that is ready for the link, with the one change that it needs.
//
// The OpenMP optimizer of LLVM 19 to 22 deletes the calls of a function that is known to write only through its
// parameters, if those can only be globals or variables that a team shares. So the link must not know that of
// a function, and must inline it before it finds out again.
func Optimized(text string) string {
	m := newModule(text, Options{})
	for _, f := range m.Functions {
		m.changeAttributes(f, func(attributes string) string {
			if !writesOnlyArguments.MatchString(attributes) || strings.Contains(attributes, " optnone ") {
				return attributes
			}
			return writesOnlyArguments.ReplaceAllString(strings.Replace(attributes, " noinline ", " ", 1), " alwaysinline")
		})
	}
	return m.String()
}
