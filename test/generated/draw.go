package generated

import (
	"math/rand/v2"
	"slices"
)

// drawer makes a case by drawing each part again until the rules allow it.
type drawer struct {
	*rand.Rand
	flavor Flavor
	*Case
}

// Draw returns a program's nth case. It depends on nothing but its arguments.
func Draw(flavor Flavor, seed, n int) *Case {
	d := drawer{Rand: rand.New(rand.NewPCG(uint64(seed), uint64(n))), flavor: flavor}
	for {
		d.Case = &Case{
			Length:  oneOf(d, 0, 1, 2, 4, 6, 7, 9, 33, 64, 258, maxLength),
			Wrapper: oneOf(d, inFunction, inFunction, inTemplate, inTemplate, inLambda, inTeam),
		}
		if flavor.allows(d.Case) {
			break
		}
	}
	for range oneOf(d, 1, 1, 1, 1, 2, 2, 3, maxRegions) {
		d.addRegion()
	}
	for range d.IntN(3) {
		d.tryToInsert(Step{Edit: &Edit{Variable: d.IntN(len(d.Variables)), Value: d.IntN(100)}})
	}
	for range d.IntN(4) {
		d.tryToInsert(Step{Hold: d.hold()})
	}
	return d.Case
}

func (d drawer) tryToInsert(step Step) {
	before := d.Steps
	d.Steps = slices.Insert(slices.Clone(before), d.IntN(len(before)), step)
	if !d.flavor.allows(d.Case) {
		d.Steps = before
	}
}

func (d drawer) hold() *Hold {
	hold := &Hold{Span: 1 + d.IntN(len(d.Steps)), Unstructured: d.oneIn(2)}
	for _, variable := range d.Perm(len(d.Variables))[:1+d.IntN(min(3, len(d.Variables)))] {
		hold.Items = append(hold.Items, Held{variable, oneOf(d, copyBoth, copyIn, copyIn, copyOut, allocate)})
	}
	return hold
}

func (d drawer) addRegion() {
	region := &Region{}
	d.Steps = append(d.Steps, Step{Region: region})
	for len(region.Statements) == 0 {
		*region = Region{
			Form:      d.IntN(len(d.flavor.dialect().forms())),
			Collapse:  d.oneIn(5),
			Condition: rarely(d, 5, trueCondition, falseCondition),
			Queue:     rarely(d, 3, 1, 2),
			Repeats:   rarely(d, 8, 1, maxRepeats),
		}
		region.Tuning = d.IntN(len(d.flavor.form(region).tunings) + 1)
		if form := d.flavor.form(region); form.sequential && form.copiesScalars && d.oneIn(3) {
			d.tryToAddTruncation(region)
			continue
		}
		for range 1 + d.IntN(maxStatements) {
			d.tryToAddStatement(region)
		}
	}
}

// tryToAddStatement chooses the kind of statement first, so that the kinds with the most rules are not the rarest.
func (d drawer) tryToAddStatement(region *Region) {
	accumulates, mixed := d.oneIn(2), d.flavor.form(region).sequential && d.oneIn(3)
	variables, statements := d.Variables, region.Statements
	for range 50 {
		if accumulates {
			region.Statements = append(statements, d.accumulation(mixed))
		} else {
			region.Statements = append(statements, d.store())
		}
		if d.flavor.allows(d.Case) {
			return
		}
		d.Variables, region.Statements = variables, statements
	}
}

// tryToAddTruncation accumulates fractions into an integer. That looks like a reduction, but depends on the order.
// Chance alone seldom leaves it in a loop simple enough for the translator to be tempted.
func (d drawer) tryToAddTruncation(region *Region) {
	var target, term Variable
	for !target.Type.is(signed) || target.Array || target.Path != byName || !term.Type.is(floating) || !mixesSafely(target, term) {
		target = d.variable(accumulator)
		term = d.variable(either(target.Operator == product, factors, addends))
	}
	first := len(d.Variables)
	d.Variables = append(d.Variables, target, term)
	region.Statements = []Statement{{
		Target: Use{Variable: first, Naming: unnamed}, Sources: []Use{{Variable: first + 1}}, Longhand: d.oneIn(4), Mixed: true,
	}}
	if !d.flavor.allows(d.Case) {
		d.Variables, region.Statements = d.Variables[:first], nil
	}
}

func (d drawer) store() Statement {
	s := Statement{Target: d.use(anyValues), Route: d.route()}
	for range oneOf(d, 0, 1, 1, 1, 2, 2) {
		s.Sources = append(s.Sources, d.source(oneOf(d, anyValues, anyValues, anyValues, accumulator)))
	}
	return s
}

func (d drawer) accumulation(mixed bool) Statement {
	s := Statement{Target: d.use(accumulator), Route: d.route(), Atomic: d.oneIn(6), Longhand: d.oneIn(4), Mixed: mixed}
	role := oneOf(d, addends, anyValues)
	switch d.Variables[s.Target.Variable].Operator {
	case sum:
		role = addends
	case product:
		role = factors
	}
	s.Sources = []Use{d.source(role)}
	return s
}

func (d drawer) route() Route {
	return rarely(d, 3, throughTemporary, throughRoutine, throughLambda, throughHostLambda)
}

func (d drawer) source(role Role) Use {
	use := d.use(role)
	use.Reversed = d.Variables[use.Variable].Array && d.oneIn(4)
	return use
}

// use prefers a variable that the case already has, which makes its regions depend on each other.
func (d drawer) use(role Role) Use {
	use := Use{Naming: oneOf(d, tightest, tightest, unnamed, unnamed, unnamed, bothWays, firstprivate, asPresent, alwaysCopied)}
	for _, use.Variable = range d.Perm(len(d.Variables)) {
		if d.Variables[use.Variable].Role == role && d.oneIn(2) {
			return use
		}
	}
	use.Variable = len(d.Variables)
	d.Variables = append(d.Variables, d.variable(role))
	return use
}

func (d drawer) variable(role Role) Variable {
	for {
		v := Variable{Type: Type(d.IntN(len(types))), Role: role, Value: d.IntN(100), Array: d.oneIn(2), Const: d.oneIn(4)}
		if len(d.Variables) > 0 && d.oneIn(4) {
			v.Type = oneOf(d, d.Variables...).Type
		}
		if role == accumulator {
			v.Array = d.oneIn(6)
			v.Operator = oneOf(d, sum, sum, sum, product, product, product, maximum, minimum, bitAnd, bitOr, bitXor, logicalAnd, logicalOr)
		} else if v.Array {
			v.Section, v.Lower = d.oneIn(2), rarely(d, 2, 1, 3)
		}
		v.Storage = oneOf(d, onStack, onStack, onStack, onStack, staticLocal, onHeap, onHeap, threadLocal, nowhere,
			global, declared, inLibrary, declaredInLibrary)
		v.Path = either(v.Array || d.oneIn(3), oneOf(d, byName, byName, byPointer, byPointer, byReference, byMember, byMemberPointer), byName)
		v.Restrict = v.Path == byPointer && d.oneIn(2)
		v.Holder = v.Path == byMemberPointer && !d.flavor.OpenACC && d.oneIn(2)
		v.Auto = d.flavor.CPlus && !v.Array && d.oneIn(4)
		if d.flavor.allowsVariable(d.Case, v) {
			return v
		}
	}
}

func (d drawer) oneIn(n int) bool { return d.IntN(n) == 0 }

func oneOf[T any](d drawer, choices ...T) T { return choices[d.IntN(len(choices))] }

// rarely returns one of the choices one time in n, and otherwise the zero value.
func rarely[T any](d drawer, n int, choices ...T) (choice T) {
	if d.oneIn(n) {
		choice = oneOf(d, choices...)
	}
	return choice
}
