package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Traits holds the names that a device answers to, in lower case, for each of traitNames.
type Traits map[string][]string

var (
	traitNames = []string{"kind", "isa", "arch", "vendor", "uid"}
	kindNames  = []string{"any", "nohost", "cpu", "gpu", "fpga"}
)

// DeviceList is OMP_AVAILABLE_DEVICES (OpenMP 6.0, section 4.3.7).
type DeviceList struct {
	Text  string
	items []listItem
}

type listItem struct {
	matches               test
	first, length, stride int
}

type test func(Traits) bool

// Select returns the places among devices of those that the list names, in its order.
func (l *DeviceList) Select(devices []Traits) (chosen []int) {
	for _, item := range l.items {
		index := -item.first
		for place, traits := range devices {
			if !item.matches(traits) {
				continue
			}
			if index >= 0 && index%item.stride == 0 && index/item.stride < item.length && !slices.Contains(chosen, place) {
				chosen = append(chosen, place)
			}
			index++
		}
	}
	return chosen
}

// listParser reads what is left of a list. It keeps its first failure, and then accepts nothing.
type listParser struct {
	rest    string
	failure error
}

const deepestGroup = 32

func parseDeviceList(text string) (*DeviceList, error) {
	list, p := &DeviceList{Text: text}, &listParser{rest: text}
	for more := true; more; more = p.accept(",") {
		list.items = append(list.items, p.item())
	}
	if p.rest != "" {
		p.expected("a comma")
	}
	return list, p.failure
}

func (p *listParser) fail(err error) { p.failure = cmp.Or(p.failure, err) }

func (p *listParser) expected(what string) {
	if p.rest == "" {
		p.fail(fmt.Errorf("expected %s at the end", what))
	}
	p.fail(fmt.Errorf("expected %s at %q", what, p.rest))
}

func (p *listParser) accept(token string) bool {
	rest, found := strings.CutPrefix(p.rest, token)
	if found = found && p.failure == nil; found {
		p.rest = strings.TrimSpace(rest)
	}
	return found
}

func (p *listParser) require(token string) {
	if !p.accept(token) {
		p.expected(token)
	}
}

func (p *listParser) item() listItem {
	item := listItem{matches: func(Traits) bool { return true }, length: math.MaxInt, stride: 1}
	if !p.accept("*") {
		item.matches = p.group(0)
	}
	if !p.accept("[") {
		return item
	}
	hasFirst := p.number(&item.first)
	if p.accept(":") {
		if p.number(&item.length); p.accept(":") && p.number(&item.stride) && item.stride == 0 {
			p.fail(errors.New("expected a stride of 1 or more"))
		}
	} else if item.length = 1; !hasFirst {
		p.expected("an index, or a section such as 0:2,")
	}
	p.require("]")
	return item
}

func (p *listParser) number(into *int) bool {
	digits := strings.TrimSuffix(p.rest, strings.TrimLeft(p.rest, "0123456789"))
	value, err := strconv.ParseInt(digits, 10, 32)
	if err == nil {
		*into = int(value)
	}
	return err == nil && p.accept(digits)
}

// group reads terms that are all joined by && or all by ||.
func (p *listParser) group(depth int) test {
	terms, needsAll := []test{p.term(depth)}, strings.HasPrefix(p.rest, "&&")
	own, other := "||", "&&"
	if needsAll {
		own, other = other, own
	}
	for p.accept(own) {
		terms = append(terms, p.term(depth))
	}
	if p.accept(other) {
		p.fail(errors.New("expected parentheses where && and || meet"))
	}
	return func(traits Traits) bool {
		return slices.ContainsFunc(terms, func(term test) bool { return term(traits) != needsAll }) != needsAll
	}
}

func (p *listParser) term(depth int) test {
	var term test
	switch {
	case depth > deepestGroup:
		p.fail(fmt.Errorf("expected at most %d levels of parentheses and negation", deepestGroup))
	case p.accept("!"):
		opposite := p.term(depth + 1)
		term = func(traits Traits) bool { return !opposite(traits) }
	case p.accept("("):
		term = p.group(depth + 1)
		p.require(")")
	default:
		term = p.trait()
	}
	return term
}

func (p *listParser) trait() test {
	at := slices.IndexFunc(traitNames, p.accept)
	if at < 0 {
		p.expected("* or a trait (" + strings.Join(traitNames, ", ") + ")")
		return nil
	}
	p.require("(")
	argument, _, _ := strings.Cut(p.rest, ")")
	name, value := traitNames[at], strings.Trim(argument, `"' `)
	if name == "kind" && !slices.Contains(kindNames, value) {
		p.expected("a kind (" + strings.Join(kindNames, ", ") + ")")
	} else if value == "" {
		p.expected("a name")
	}
	p.accept(argument)
	p.require(")")
	return func(traits Traits) bool { return slices.Contains(traits[name], value) }
}
