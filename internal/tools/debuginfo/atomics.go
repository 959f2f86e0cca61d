package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ferry/internal/core/addr"
)

// On x86-64 an atomic load or store is a plain one, so only the source can tell them apart.

// Atomicity is what a line of the source says of its accesses.
type Atomicity uint8

// The kinds of line.
const (
	NotAtomic     Atomicity = iota
	AtomicUpdate            // the program learns nothing from it
	AtomicCapture           // it learns the old value
	AtomicRead              // or another form that a program may wait with
)

// Atomics is the atomic stretches of an object's code, by address.
type Atomics []atomicCode

type atomicCode struct {
	begin, end uint64
	kind       Atomicity
}

// At returns the atomicity of the instruction at an address of the object's file.
func (all Atomics) At(address uint64) Atomicity {
	next, _ := slices.BinarySearchFunc(all, address+1, func(c atomicCode, address uint64) int { return cmp.Compare(c.begin, address) })
	if next == 0 || address >= all[next-1].end {
		return NotAtomic
	}
	return all[next-1].kind
}

// Loaded returns the object that holds an address of this process, or nil.
func Loaded(address addr.Host) *Object {
	o, _ := objectAt(address)
	return o
}

// Atomics reads the object's sources, as far as they are still where it was compiled.
func (o *Object) Atomics() (all Atomics) {
	o.lock.Lock()
	defer o.lock.Unlock()
	d := o.debug()
	if d == nil {
		return nil
	}
	files := map[string]func(line int) Atomicity{}
	for _, u := range d.units {
		lines, _ := d.LineReader(u.entry)
		var row dwarf.LineEntry
		var open atomicCode
		for lines != nil && lines.Next(&row) == nil {
			if open.end = row.Address; open.kind != NotAtomic && open.begin != 0 && open.begin < open.end {
				all = append(all, open)
			}
			if open.begin = row.Address; row.EndSequence || row.File == nil {
				open.kind = NotAtomic
			} else if row.Line != 0 {
				if files[row.File.Name] == nil {
					files[row.File.Name] = atomicityIn(sourcePath(u, row.File.Name))
				}
				open.kind = files[row.File.Name](row.Line)
			}
		}
	}
	slices.SortFunc(all, func(x, y atomicCode) int { return cmp.Compare(x.begin, y.begin) })
	return all
}

// sourcePath undoes debug/dwarf's joining of an absolute name to the folder of the compilation.
func sourcePath(u *unit, name string) string {
	if own := attribute[string](u.entry, dwarf.AttrName); filepath.IsAbs(own) && strings.HasSuffix(name, own) {
		return own
	}
	return name
}

func atomicityIn(path string) func(line int) Atomicity {
	if isSystemHeader(path) {
		kind := NotAtomic
		if strings.Contains(filepath.Base(path), "atomic") {
			kind = AtomicRead
		}
		return func(int) Atomicity { return kind }
	}
	text, _ := os.ReadFile(path) // a source that is gone has no atomic line
	kinds := atomicLines(string(text))
	return func(line int) Atomicity { return kinds[line] }
}

var (
	atomicDirective = regexp.MustCompile(`(?i)(pragma\s*\(?\s*"?\s*|[!c*]\$)(omp|acc)\s+atomic\b([^/!]*)`)
	atomicCall      = regexp.MustCompile(`\b(__(c11_)?)?atomic_(load|store)\w*\s*[(<]`)
	waitingClause   = regexp.MustCompile(`(?i)\b(read|compare)\b`)
	capturingClause = regexp.MustCompile(`(?i)\b(capture|seq_cst|acq_rel|acquire)\b`)
	fortranEnd      = regexp.MustCompile(`(?i)\$(omp|acc)\s+end\s*atomic`)
)

// longestAtomic bounds the lines that one atomic construct is taken to have.
const longestAtomic = 12

// atomicLines numbers lines from 1.
func atomicLines(text string) map[int]Atomicity {
	if !strings.Contains(strings.ToLower(text), "atomic") {
		return nil
	}
	kinds, lines := map[int]Atomicity{}, strings.Split(text, "\n")
	for i, line := range lines {
		directive := atomicDirective.FindStringSubmatchIndex(line)
		if directive == nil {
			if atomicCall.MatchString(line) {
				kinds[i+1] = AtomicRead
			}
			continue
		}
		kind, clauses := AtomicUpdate, line[directive[6]:directive[7]]
		if waitingClause.MatchString(clauses) {
			kind = AtomicRead
		} else if capturingClause.MatchString(clauses) {
			kind = AtomicCapture
		}
		count := linesInC
		if strings.HasSuffix(line[:directive[3]], "$") {
			count = linesInFortran
		}
		for n := range count(lines[i:min(i+longestAtomic, len(lines))]) {
			kinds[i+n+1] = kind
		}
	}
	return kinds
}

// linesInC returns how many lines a directive and its statement have.
func linesInC(lines []string) int {
	depth := 0
	for n, line := range lines {
		code, _, _ := strings.Cut(line, "//")
		if depth += strings.Count(code, "{") - strings.Count(code, "}"); depth <= 0 && strings.ContainsAny(code, ";}") {
			return n + 1
		}
	}
	return len(lines)
}

func linesInFortran(lines []string) int {
	isBlock := slices.ContainsFunc(strings.Fields(strings.ToLower(lines[0])), func(word string) bool { return word == "capture" || word == "compare" })
	if end := slices.IndexFunc(lines, fortranEnd.MatchString); isBlock && end >= 0 {
		return end
	}
	for n, line := range lines[1:] {
		if code, _, _ := strings.Cut(line, "!"); strings.TrimSpace(code) != "" && !strings.HasSuffix(strings.TrimSpace(code), "&") {
			return n + 2
		}
	}
	return len(lines)
}
