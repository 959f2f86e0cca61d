package findings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Suppressible lists the kinds that a rule can name. The others end the program.
var Suppressible = []string{OutOfBounds, UseAfterFree, StaleData, Uninitialized, LostWrite, PartlyMapped, Race, MissingWait, Leak}

// MostRuleBytes bounds the rules' text, which travels in one environment variable.
const MostRuleBytes = 100_000

// Rules is a list of suppressions.
type Rules []rule

type rule struct {
	kind string         // or "*"
	site *regexp.Regexp // nil for any
}

// ParseRules reads one rule from each line: KIND or KIND:SITE. KIND may be *. SITE is a file, a
// file:line, a function or a variable, and * in it matches any text. A # starts a comment.
func ParseRules(text string) (rules Rules, err error) {
	if strings.Contains(text, "\x00") {
		return nil, errors.New("it has NUL characters, so it is UTF-16 or binary; save the rules as UTF-8 text")
	}
	if len(text) > MostRuleBytes {
		return nil, fmt.Errorf("the rules are too long: the limit is %d bytes", MostRuleBytes)
	}
	for line := range strings.Lines(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r", "\n")) {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		kind, site, hasSite := strings.Cut(line, ":")
		r := rule{kind: strings.ToLower(strings.TrimSpace(kind))}
		if r.kind != "*" && !slices.Contains(Suppressible, r.kind) {
			return nil, fmt.Errorf("%q does not start with a kind that can be suppressed: %s or *", line, strings.Join(Suppressible, ", "))
		}
		if site = strings.TrimPrefix(strings.TrimSpace(site), "./"); hasSite && site == "" {
			return nil, fmt.Errorf("%q names no site after the colon", line)
		} else if hasSite {
			// A path may leave out its first folders, and a function its scopes.
			pattern := `(^|/|::)` + strings.ReplaceAll(regexp.QuoteMeta(site), `\*`, ".*") + `$`
			if r.site, err = regexp.Compile(pattern); err != nil {
				return nil, fmt.Errorf("%q: %w", line, err)
			}
		}
		rules = append(rules, r)
	}
	return rules, nil
}

// Match reports whether any rule suppresses the finding.
func (rules Rules) Match(f *Finding) bool {
	whole, _, _ := strings.Cut(f.Variable, "[")
	sites := []string{f.Variable, whole}
	for _, p := range []Place{f.Construct, f.Access, f.Other, f.Origin} {
		sites = append(sites, p.File, p.File+":"+strconv.Itoa(p.Line), p.Function)
	}
	return slices.ContainsFunc(rules, func(r rule) bool {
		return (r.kind == "*" || r.kind == f.Kind) && (r.site == nil || slices.ContainsFunc(sites, r.site.MatchString))
	})
}
