package findings

import (
	"cmp"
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
	Signal     string    `json:"signal,omitempty"`     // that killed the program, such as SIGSEGV
	Unrecorded string    `json:"unrecorded,omitempty"` // why findings may be missing
}

// Summarize counts the findings of a log, one for each cause.
func Summarize(command []string, status int, log []Finding) *Outcome {
	o := &Outcome{Command: command, ExitStatus: status, Findings: []Finding{}}
	firsts := map[string]int{} // each cause's place in o.Findings
	for _, f := range log {
		cause := f.Cause
		f.Cause = ""
		if first, known := firsts[cause]; known && cause != "" {
			if f.Severity != Suppressed {
				o.Findings[first].Also = append(o.Findings[first].Also, f)
			}
			continue
		}
		firsts[cause] = len(o.Findings)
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

// OtherPlaces returns lines that say where else each finding's cause was met.
func (o *Outcome) OtherPlaces() string {
	var text strings.Builder
	for _, f := range o.Findings {
		if len(f.Also) > 0 {
			fmt.Fprintf(&text, "ferry check: the %s error%s has the same cause as:\n", f.Kind, cmp.Or(f.Access, f.Construct).after(" at "))
		}
		for _, other := range f.Also {
			fmt.Fprintf(&text, "  %s: %s%s\n", other.Kind, other.Message, other.Access.after("; the access is at "))
		}
	}
	return text.String()
}

// after returns "file:line" after some words, or nothing if the place is not known.
func (p Place) after(words string) string {
	if p.File == "" {
		return ""
	}
	return fmt.Sprintf("%s%s:%d", words, p.File, p.Line)
}

// String returns such as "2 errors, 1 note", and then why there may be more.
func (o *Outcome) String() string {
	count := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprint(n, " ", noun)
	}
	text := count(o.Errors, "error")
	if o.Notes > 0 {
		text += ", " + count(o.Notes, "note")
	}
	if o.Suppressed > 0 {
		text += fmt.Sprint(", ", o.Suppressed, " suppressed")
	}
	if number, found, _ := rank.Global(os.Getenv); found {
		host, _ := os.Hostname()
		text += fmt.Sprintf(" in rank %d on %s", number, host)
	}
	if o.Unrecorded != "" {
		text = fmt.Sprintf("incomplete: findings could not be recorded (%s); the record has %s", o.Unrecorded, text)
	}
	switch {
	case o.Signal != "":
		return fmt.Sprintf("the program was killed by signal %s before the check was complete; %s until then", o.Signal, text)
	case o.ExitStatus != 0 && o.Errors == 0:
		return fmt.Sprintf("%s, but the program failed with status %d", text, o.ExitStatus)
	}
	return text
}
