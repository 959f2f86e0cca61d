// Package eventlog is the file in which one process records what its runtime does.
//
// The file starts with a magic string and a version byte. Each record is then its kind in one byte,
// a varint whose bits say which numbers are not zero, those numbers as varints, and its texts, each
// after its length. A zero in place of a kind ends the log.
package eventlog

import (
	"encoding/binary"
	"time"
)

const (
	magic = "ferry events\n"
	// Version changes when an older release would misread a log. New kinds need no new version.
	Version = 1
	// Prefix and Extension begin and end the name of every log.
	Prefix    = "ferry-"
	Extension = ".events"

	// ScalarBytes is the size up to which a transfer has no hash: flags and sums repeat by chance.
	ScalarBytes = 64

	// MaxText is the length at which a text is cut.
	MaxText  = 4096
	maxTexts = 8
)

// Kind is what a record says. Slot names an operation from its Begin to its End.
type Kind uint8

// The kinds of record, and the fields that each sets. Their numbers are part of the format.
const (
	Process  Kind = iota + 1 // ID: its pid; Count: its rank plus 1, or 0; Size: its job's ranks, or 0; Time: since 1970; Flags; Texts: host, program
	Device                   // Device; Texts: kind, name
	Site                     // ID; Address: the call's, in its file; Texts: construct, source file, function, kernel, object file; Count: line
	Name                     // ID; Texts: a list item as it is written
	Begin                    // Slot, ID: its site, Thread, Device, Time, Flags
	Alloc                    // Slot, ID: its name, Host, Address, Size, Time
	Free                     // Slot, Address, Size, Time
	Reach                    // Device, Address: kernels can reach the memory there from now on
	Reveal                   // Device, Address: the program knows that address, so other libraries can use it
	Send                     // Slot, ID: its name, Host, Address, Size, Hash
	Fetch                    // the same
	Launch                   // Slot, Count: the registers of a thread, or 0
	Work                     // Slot, ID: a WorkKind, Thread: its queue, Time, Duration, Size: bytes or teams, Count: threads, Flags
	End                      // Slot, Time, Duration: what its thread spent, Flags, Size: nanoseconds of mapping, Count: and of profiling
	Attach                   // Slot, Host: the device address of a mapping with a pointer in it, Address: of the one that it points to
	Launched                 // Slot, Duration: what launching and waiting took beside the work, Count: nanoseconds that it waited, Flags
	Start                    // Device, ID: a StartStep, Duration
	Report                   // Time, Flags; Texts: the pieces of what Ferry printed
	Alive                    // Time: the process had not ended
	cut                      // one byte alone: the log could not grow
)

// The bits of Flags.
const (
	Hashed    = 1 << iota // Process: transfers have hashes
	Estimated             // Work: the device did not time this one
	Deferred              // Begin, End: its thread did not wait for it
	Failed                // End: with an error; Work: so this did not finish; Report: it is an error, and no warning
	Tight                 // Work: the time of this kernel leaves out its launch
	Unnoticed             // Launched: running ahead would not wait for it, if it is short
	TimedAll              // Process: no work is estimated
)

// StartStep is something that a program waits for once.
type StartStep uint64

// The steps of a start. Finding belongs to no one device.
const (
	Finding StartStep = iota
	Opening
	Loading
	StartSteps
)

// WorkKind is what a queue did.
type WorkKind uint64

// The kinds of work.
const (
	Sending WorkKind = iota
	Kernel
	Fetching
	Rewriting
	WorkKinds
)

// Record is one entry of a log. Times count from the start of the process's runtime.
type Record struct {
	Kind                      Kind
	Slot, ID, Thread, Device  uint64
	Host, Address, Size, Hash uint64
	Count, Flags              uint64
	Time, Duration            time.Duration
	Texts                     []string
}

// numbers lists a record's numbers in the order of their bits.
type numbers [13]uint64

func (r *Record) numbers() numbers {
	return numbers{
		r.Slot, r.ID, uint64(r.Time), r.Address, r.Size, uint64(r.Duration), r.Thread,
		r.Host, r.Hash, r.Count, r.Flags, r.Device, uint64(len(r.Texts)),
	}
}

func (n *numbers) record(kind Kind) (r Record, texts uint64) {
	return Record{
		Kind: kind, Slot: n[0], ID: n[1], Time: time.Duration(n[2]), Address: n[3], Size: n[4], Duration: time.Duration(n[5]),
		Thread: n[6], Host: n[7], Hash: n[8], Count: n[9], Flags: n[10], Device: n[11],
	}, n[12]
}

// Append adds the encoding of r to encoded.
func Append(encoded []byte, r *Record) []byte {
	all, present := r.numbers(), uint64(0)
	for i, number := range &all {
		if number != 0 {
			present |= 1 << i
		}
	}
	encoded = binary.AppendUvarint(append(encoded, byte(r.Kind)), present)
	for _, number := range &all {
		if number != 0 {
			encoded = binary.AppendUvarint(encoded, number)
		}
	}
	for _, text := range r.Texts {
		text = text[:min(len(text), MaxText)]
		encoded = append(binary.AppendUvarint(encoded, uint64(len(text))), text...)
	}
	return encoded
}

// Pieces splits a long text, so that a record can hold more of it.
func Pieces(text string) (pieces []string) {
	for ; text != "" && len(pieces) < maxTexts; text = text[min(len(text), MaxText):] {
		pieces = append(pieces, text[:min(len(text), MaxText)])
	}
	return pieces
}

// Text returns the record's text of that index, or "".
func (r *Record) Text(index int) string {
	if index >= len(r.Texts) {
		return ""
	}
	return r.Texts[index]
}
