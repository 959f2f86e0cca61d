package toolchain

import (
	"os"
	"slices"
	"strings"
)

// expandResponseFiles replaces each "@file" that holds an option of Ferry's own with its arguments.
// Other files stay as they are, since they may be longer than a command line can be.
func expandResponseFiles(args []string, depth int) []string {
	const deepest = 4 // Past it, the compiler reads the file, and reports one that includes itself.
	var expanded []string
	for _, arg := range args {
		var inner []string
		if name, ok := strings.CutPrefix(arg, "@"); ok && depth < deepest {
			text, _ := os.ReadFile(name) // The compiler reports a file that cannot be read.
			inner = expandResponseFiles(splitResponse(string(text)), depth+1)
		}
		if slices.ContainsFunc(inner, isFerryOption) {
			expanded = append(expanded, inner...)
		} else {
			expanded = append(expanded, arg)
		}
	}
	return expanded
}

func isFerryOption(arg string) bool {
	return strings.HasPrefix(arg, "-fopenacc") || arg == "-fno-openacc" || isClaccOption(arg) || strings.HasPrefix(arg, "--offload-arch")
}

// splitResponse splits a response file as GCC and clang do: at white space outside quotes, with backslash escapes.
func splitResponse(text string) []string {
	var args []string
	var arg []byte
	var quote byte
	text = strings.TrimPrefix(text, "\ufeff") + "\n"
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+2 < len(text):
			i++
			arg = append(arg, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || !strings.ContainsRune(" \t\r\n", rune(c)):
			arg = append(arg, c)
		case arg != nil:
			args, arg = append(args, string(arg)), nil
		}
	}
	return args
}
