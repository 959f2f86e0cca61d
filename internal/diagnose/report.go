// Package diagnose words the runtime's errors in the user's own names.
package diagnose

import (
	"strings"
)

// Report is one thing that went wrong: what, where, and what to do.
type Report struct {
	Kind    string
	What    string
	Details []string
	Fix     string
}

// Text returns the report as it is printed. The severity is "error", "warning" or "note".
func (r Report) Text(severity string) string {
	lines := append([]string{"ferry: " + severity + ": " + r.Kind + ": " + r.What}, r.Details...)
	if r.Fix != "" {
		lines = append(lines, "fix: "+r.Fix)
	}
	return strings.Join(lines, "\n  ") + "\n"
}
