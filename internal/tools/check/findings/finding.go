// Package findings is what a checked program and the ferry command exchange: findings, and the rules
// that suppress them.
//
// A finding is one bug, or one note, as the user sees it.
package findings

import "ferry/internal/tools/debuginfo"

// The settings that the command gives the program.
const (
	LogVariable   = "FERRY_CHECK" // the file that findings are appended to
	RulesVariable = "FERRY_CHECK_SUPPRESS"
	SkipVariable  = "FERRY_CHECK_SKIP" // the parts to leave out, with commas between
)

// The parts of the check that can be left out.
const (
	Races        = "races"
	HostAccesses = "host"
)

// The kinds that the checker finds itself, and that a program can go on after.
const (
	OutOfBounds   = "out-of-bounds"
	UseAfterFree  = "use-after-free"
	StaleData     = "stale-data"
	Uninitialized = "uninitialized"
	LostWrite     = "lost-write"
	PartlyMapped  = "partly-mapped"
	Race          = "race"
	MissingWait   = "missing-wait"
	Leak          = "leak"
)

// The severities. Only an Error fails the check.
const (
	Error   = "error"
	Warning = "warning"
	Note    = "note"
	// Suppressed marks a finding that a rule matched.
	Suppressed = "suppressed"
	// Started is no finding: a process has loaded an image on a device that it checks.
	Started = "started"
)

// Finding is one report, as --json writes it.
type Finding struct {
	Kind      string   `json:"kind"`
	Severity  string   `json:"severity"`
	Message   string   `json:"message"`
	Details   []string `json:"details,omitempty"`
	Fix       string   `json:"fix,omitempty"`
	Variable  string   `json:"variable,omitempty"`
	Construct Place    `json:"construct,omitzero"`
	Access    Place    `json:"access,omitzero"`
	Other     Place    `json:"other,omitzero"`  // the access or construct that it conflicts with
	Origin    Place    `json:"origin,omitzero"` // where the memory was mapped or allocated
	Rank      *int     `json:"rank,omitempty"`
	Host      string   `json:"host,omitempty"`
	// Also is the other places that met the same cause.
	Also []Finding `json:"also,omitempty"`
	// Cause joins those places in a log. An Outcome does not have it.
	Cause string `json:"cause,omitempty"`
}

// Place is a line of the user's source, as far as it is known.
type Place struct {
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Function string `json:"function,omitempty"`
}

// At returns the place of a location.
func At(l debuginfo.Location) Place { return Place{l.File, l.Line, l.Function} }
