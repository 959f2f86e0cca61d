// Package diagnose words the runtime's errors, crashes and hangs in the user's own names. It does no work
// until something has gone wrong, except that a watchdog looks at the running operations now and then.
//
// A suspect is a pointer that a failed kernel could reach, and that is not valid on its device.
package diagnose

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"ferry/internal/host/rank"
)

// Report is one thing that went wrong: what, where, and what to do.
type Report struct {
	Kind    string
	What    string
	Details []string
	Fix     string
}

// Error lets a tool fail with a report of its own.
func (r Report) Error() string { return r.What }

// Text returns the report as it is printed. The severity is "error", "warning" or "note".
func (r Report) Text(severity string) string {
	lines := append([]string{"ferry: " + severity + ": " + r.Kind + ": " + r.What}, r.Details...)
	if number, found, _ := rank.Global(os.Getenv); found {
		host, _ := os.Hostname()
		lines = append(lines, fmt.Sprintf("in rank %d on %s", number, host))
	}
	if r.Fix != "" {
		lines = append(lines, "fix: "+r.Fix)
	}
	return Printable(strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ")) + "\n"
}

// Printable keeps a file's name from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func (r *Report) add(format string, values ...any) {
	r.Details = append(r.Details, fmt.Sprintf(format, values...))
}

// addSome adds the first of some lines, and says how many it has left out.
func (r *Report) addSome(lines []string, most int, indent string) {
	for i, line := range lines {
		if i == most && len(lines) > most+1 {
			r.add("%sand %d more", indent, len(lines)-most)
			return
		}
		r.add("%s%s", indent, line)
	}
}
