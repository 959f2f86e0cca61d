package generated

import (
	"encoding/json"
	"slices"
)

// Shrink returns the simplest case that it can reach from c that still fails. Compiling is slow, so failing is asked
// about many candidates at once, and returns the indexes of those that fail as c does.
func Shrink(flavor Flavor, c *Case, failing func([]*Case) []int) *Case {
	for {
		var candidates []*Case
		var edits []int
		for n := range simplifications(c) {
			if candidate := simplified(flavor, c, n); candidate != nil {
				candidates, edits = append(candidates, candidate), append(edits, n)
			}
		}
		harmless := failing(candidates)
		if len(harmless) == 0 {
			return c
		}
		// Edits that each keep the failure usually keep it together, so try longer and longer runs of them.
		var combined []*Case
		var run []int
		for _, index := range harmless {
			if candidate := simplified(flavor, c, append(run, edits[index])...); candidate != nil {
				combined, run = append(combined, candidate), append(run, edits[index])
			}
		}
		c = combined[slices.Max(append(failing(combined), 0))]
	}
}

// simplified returns a copy of c with some of its simplifications made, or nil if the rules refuse the result.
func simplified(flavor Flavor, c *Case, chosen ...int) *Case {
	c = c.clone()
	edits := simplifications(c)
	for _, n := range slices.Sorted(slices.Values(chosen)) {
		edits[n]()
	}
	return either(flavor.allows(c), c, nil)
}

func (c *Case) clone() *Case {
	var clone Case
	encoded, err := json.Marshal(c)
	if err == nil {
		err = json.Unmarshal(encoded, &clone)
	}
	if err != nil {
		panic(err)
	}
	return &clone
}

// edits are changes to one case. A removal is listed after the edits that it would disturb, so that any of them can
// be made together, in order.
type edits []func()

// simplifications lists each way to make c one step simpler.
func simplifications(c *Case) edits {
	var e edits
	reset(&e, &c.Wrapper)
	for _, length := range []int{6, 2, 1} {
		if length < c.Length {
			e = append(e, func() { c.Length = length })
		}
	}
	mentioned := map[int]bool{}
	for _, step := range c.Steps {
		for _, index := range step.mentions() {
			if !mentioned[index] {
				e.ofVariable(&c.Variables[index])
			}
			mentioned[index] = true
		}
		switch {
		case step.Region != nil:
			e.ofRegion(step.Region)
		case step.Hold != nil:
			reset(&e, &step.Hold.Unstructured)
			removeEach(&e, &step.Hold.Items)
		}
	}
	removeEach(&e, &c.Steps)
	return e
}

func (e *edits) ofVariable(v *Variable) {
	reset(e, &v.Type)
	reset(e, &v.Value)
	reset(e, &v.Lower)
	reset(e, &v.Storage)
	reset(e, &v.Path)
	reset(e, &v.Array, &v.Section, &v.Const, &v.Auto, &v.Restrict, &v.Holder)
}

func (e *edits) ofRegion(r *Region) {
	reset(e, &r.Form, &r.Tuning, &r.Queue, &r.Repeats)
	reset(e, &r.Collapse)
	reset(e, &r.Condition)
	for i := range r.Statements {
		s := &r.Statements[i]
		reset(e, &s.Route)
		reset(e, &s.Atomic, &s.Longhand, &s.Mixed)
		reset(e, &s.Target.Naming)
		for j := range s.Sources {
			reset(e, &s.Sources[j].Naming)
			reset(e, &s.Sources[j].Reversed)
		}
		removeEach(e, &s.Sources)
	}
	removeEach(e, &r.Statements)
}

// reset adds an edit for each field that is not yet zero.
func reset[T comparable](e *edits, fields ...*T) {
	var zero T
	for _, field := range fields {
		if *field != zero {
			*e = append(*e, func() { *field = zero })
		}
	}
}

func removeEach[T any](e *edits, list *[]T) {
	for i := range slices.Backward(*list) {
		*e = append(*e, func() { *list = slices.Delete(*list, i, i+1) })
	}
}
