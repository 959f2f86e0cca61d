// Package loops reads the source of a parallel loop, for what its compiled code no longer shows. It knows too little of
// any language to be sure of much, so it says nothing of a loop that is not plainly written.
package loops

import (
	"regexp"
	"slices"
	"strings"
)

// Accumulator is a scalar that a loop updates and uses in no other way.
type Accumulator struct {
	Name string
	Line int // of its first update
}

// statement is a statement or a directive, without comments and strings.
type statement struct {
	text        string
	line        int // where it ends
	isDirective bool
}

// longestLoop is how many lines of a construct are read.
const longestLoop = 2000

var (
	shares    = regexp.MustCompile(`(?is)\b(teams|parallel)\b.*\b(for|do|loop|distribute)\b`)
	orders    = regexp.MustCompile(`(?i)atomic|critical|single|master|masked|ordered|_lock|\bseq\b`)
	word      = regexp.MustCompile(`[A-Za-z_]\w*`)
	updating  = regexp.MustCompile(`(?s)(?:^|\)|\belse)\s*(?:(?:\+\+|--)\s*([A-Za-z_]\w*)\s*$|([A-Za-z_]\w*)\s*(?:\+\+\s*$|--\s*$|([-+*|&^]?)=[^=>]))`)
	condition = regexp.MustCompile(`(?i)\bif\s*\(`)
)

// Accumulators returns those of the parallel loop whose directive is at a line of a source.
func Accumulators(source string, line int, isFortran bool) (found []Accumulator) {
	lines := strings.Split(source, "\n")
	if line < 1 || line > len(lines) {
		return nil
	}
	read := readC
	if isFortran {
		read = readFortran
	}
	loop := read(lines[line-1:min(line+longestLoop, len(lines))], line)
	var head string
	for i := 0; i < len(loop) && loop[i].isDirective; i++ {
		head += " " + loop[i].text
	}
	if !shares.MatchString(head) || slices.ContainsFunc(loop, func(s statement) bool { return orders.MatchString(s.text) }) {
		return nil
	}
	isUsed := map[string]bool{}
	for _, s := range loop {
		name := updated(s)
		for _, other := range word.FindAllString(s.text, -1) {
			isUsed[other] = isUsed[other] || other != name
		}
		if name != "" && !slices.ContainsFunc(found, func(a Accumulator) bool { return a.Name == name }) {
			found = append(found, Accumulator{name, s.line})
		}
	}
	return slices.DeleteFunc(found, func(a Accumulator) bool { return isUsed[a.Name] })
}

// updated returns the scalar whose new value a statement works out from its old one, or "".
func updated(s statement) string {
	match := updating.FindStringSubmatchIndex(s.text)
	if match == nil || s.isDirective || strings.Count(s.text[:match[1]], "(") != strings.Count(s.text[:match[1]], ")") {
		return ""
	}
	if match[2] >= 0 {
		return s.text[match[2]:match[3]]
	}
	name, before, after := s.text[match[4]:match[5]], s.text[:match[4]], s.text[match[5]:]
	has := func(text string) bool { return slices.Contains(word.FindAllString(text, -1), name) }
	if isPlain := match[6] >= 0 && match[6] == match[7]; isPlain && !has(after) && (!has(before) || !condition.MatchString(before)) {
		return ""
	}
	return name
}

var (
	noiseInC       = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'`)
	noiseInFortran = regexp.MustCompile(`'[^']*'|"[^"]*"|!.*`)
	repeats        = regexp.MustCompile(`^\s*(for|while)\b`)
	sentinel       = regexp.MustCompile(`^\s*!\$(omp|acc)`)
	opensDo        = regexp.MustCompile(`^\s*(\w+\s*:\s*)?do\b\s*(\d)?`)
	closesDo       = regexp.MustCompile(`^\s*end\s*do\b`)
)

// readC returns the directives at the start of lines and the statement that they apply to, or nil if that has no end.
func readC(lines []string, first int) (loop []statement) {
	text := noiseInC.ReplaceAllStringFunc(strings.Join(lines, "\n"), func(noise string) string { return " " + strings.Repeat("\n", strings.Count(noise, "\n")) })
	var open strings.Builder
	depth, parentheses, continues := 0, 0, false
	for n, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); continues || strings.HasPrefix(line, "#") {
			loop, continues = append(loop, statement{line, first + n, true}), strings.HasSuffix(line, `\`)
			continue
		}
		for at, c := range line + " " {
			depth += strings.Count("({", string(c)) - strings.Count(")}", string(c))
			parentheses += strings.Count("(", string(c)) - strings.Count(")", string(c))
			if c != '{' && c != '}' && c != ';' {
				open.WriteRune(c)
			}
			if parentheses == 0 && (c == ';' || c == ')' && repeats.MatchString(open.String())) {
				loop = append(loop, statement{text: open.String(), line: first + n})
				open.Reset()
			}
			if depth <= 0 && (c == ';' || c == '}') {
				if rest := strings.Join(append([]string{line[at+1:]}, lines[n+1:min(n+3, len(lines))]...), " "); strings.HasPrefix(strings.TrimSpace(rest), "else") {
					continue
				}
				return loop
			}
		}
	}
	return nil
}

// readFortran is readC for a do construct in free form. Its statements are in lower case.
func readFortran(lines []string, first int) (loop []statement) {
	open, depth := "", 0
	for n, line := range lines {
		if line = strings.ToLower(line); sentinel.MatchString(line) {
			loop = append(loop, statement{noiseInFortran.ReplaceAllString(sentinel.ReplaceAllString(line, ""), ""), first + n, true})
			continue
		}
		code, continues := strings.CutSuffix(strings.TrimSpace(noiseInFortran.ReplaceAllString(line, "")), "&")
		if open += strings.TrimPrefix(code, "&"); continues || code == "" {
			continue
		}
		for text := range strings.SplitSeq(open, ";") {
			loop = append(loop, statement{text: text, line: first + n})
			if do := opensDo.FindStringSubmatch(text); do != nil && do[2] != "" {
				return nil // it ends at a label
			} else if do != nil {
				depth++
			} else if closesDo.MatchString(text) {
				depth--
			}
		}
		if open = ""; depth <= 0 {
			return loop
		}
	}
	return nil
}
