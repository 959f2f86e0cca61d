package openacc

import "fmt"

// MostErrors is how many errors a translation reports.
const MostErrors = 20

// Position is a place in the user's source.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Error is a directive that is wrong, or that cannot be translated faithfully.
type Error struct {
	Position
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: error: %s", e.Position, e.Message) }

// Remark says what was done with a loop or a hint.
type Remark struct {
	Position
	Message string
}

func (r Remark) String() string { return fmt.Sprintf("%s: remark: %s", r.Position, r.Message) }
