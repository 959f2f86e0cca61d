package findings

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"ferry/internal/host/rank"
)

// Outcome is one run of the checker, as --json writes it.
type Outcome struct {
	Command    []string  `json:"command"`
	ExitStatus int       `json:"exit_status"` // the program's own
	Checked    bool      `json:"checked"`     // it has an x86-64 image
	Errors     int       `json:"errors"`
	Notes      int       `json:"notes"`
	Suppressed int       `json:"suppressed"`
	Findings   []Finding `json:"findings"`
}

// Summarize counts the findings of a log.
func Summarize(command []string, status int, log []Finding) *Outcome {
	o := &Outcome{Command: command, ExitStatus: status, Findings: []Finding{}}
	for _, f := range log {
		switch f.Severity {
		case Started:
			o.Checked = true
			continue
		case Suppressed:
			o.Suppressed++
			continue
		case Error:
			o.Errors++
		case Note:
			o.Notes++
		}
		o.Findings = append(o.Findings, f)
	}
	return o
}

// WriteJSON writes the outcome as one object.
func (o *Outcome) WriteJSON(to io.Writer) error {
	encoder := json.NewEncoder(to)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(o)
}

// String returns such as "2 errors, 1 note".
func (o *Outcome) String() string {
	count := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprint(n, " ", noun)
	}
	parts := []string{count(o.Errors, "error")}
	if o.Notes > 0 {
		parts = append(parts, count(o.Notes, "note"))
	}
	if o.Suppressed > 0 {
		parts = append(parts, fmt.Sprint(o.Suppressed, " suppressed"))
	}
	if number, found, _ := rank.Global(os.Getenv); found {
		host, _ := os.Hostname()
		return fmt.Sprintf("%s in rank %d on %s", strings.Join(parts, ", "), number, host)
	}
	return strings.Join(parts, ", ")
}
