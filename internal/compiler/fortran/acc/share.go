package acc

import (
	"slices"

	"ferry/internal/compiler/fortran/fir"
	"ferry/internal/compiler/fortran/mlir"
	"ferry/internal/compiler/openacc"
)

// A kernel with any parallelism is one OpenMP loop over parts, whose number the host chooses. If the kernel is a
// single loop for gangs and threads, a part is a thread's work, and otherwise it is a gang's. So the result
// never depends on how many teams and threads the device starts.

// launch is a kernel being written.
type launch struct {
	*kernel
	host        *fir.Builder
	target      *op
	nest        *op // The loop over parts, or nil.
	part, parts *value
	isFused     bool // The parts are threads.
	isDirect    bool // Each is one iteration of the whole loop.
	threads     *value
	slots       map[*op]slot
}

// Where the host cannot count a loop, it makes enough parts to fill a GPU.
const (
	defaultGangs, defaultThreads = 1024, 128
	mostGuessed                  = 1 << 26
)

func (k *kernel) write() {
	k.writeAllocationChecks()
	w := &launch{kernel: k, host: fir.Before(k.op), slots: map[*op]slot{}}
	w.isFused = k.whole != nil && k.whole.Gangs && k.whole.Threads
	if k.HasGangs(false) || openacc.Any(k.Loops(), (*openacc.Loop[*variable]).IsParallel) {
		w.chooseParts()
	}
	w.target = w.host.Op("omp.target")
	b, _ := fir.Inside(w.target)
	var across []reduction
	var copies []*value
	if w.parts != nil {
		if k.HasGangs(false) {
			across = scalarsOf(k.Reductions)
		}
		w.nest, copies = w.writeLeague(b, across)
		w.part = fir.AtStart(w.nest.Body()).Convert(fir.Index, w.nest.Body().Arguments[0])
		w.slots[k.op] = slot{w.part, w.isFused}
		fir.Before(w.nest.Body().Last()).Move(k.op)
	} else {
		b.Move(k.op)
	}
	b.Op("omp.terminator")

	for _, o := range slices.Backward(k.op.Find(loopForm)) { // An outer loop then changes what an inner one left.
		w.writeLoop(k.loops[o])
	}
	for _, r := range k.Reductions {
		if r.Variable.isScalar() && !w.isFused || !r.Variable.isScalar() && k.HasGangs(false) {
			w.reduceOnce(k.op, r)
		}
	}
	reduceInto(k.op, across, copies)
	for _, v := range k.privates {
		if !v.isScalar() {
			k.privatize(k.op, v, slices.Contains(k.copied, v))
		}
	}
	w.provideFromRuntime()
	fir.Before(k.op).Move(k.op.Body().Ops()...)
	k.op.Remove()
	w.capture()
}

func scalarsOf(reductions []reduction) []reduction {
	return slices.DeleteFunc(slices.Clone(reductions), func(r reduction) bool { return !r.Variable.isScalar() })
}

// chooseParts decides how many parts there are. Each needs memory of its own if the runtime provides any.
func (w *launch) chooseParts() {
	b := w.host
	orDefault := func(offset, fallback int) *value {
		chosen := b.Convert(fir.Index, w.call.answer(b, offset))
		return b.Select(b.Compare(chosen, fir.Greater, b.Index(0)), chosen, b.Index(fallback))
	}
	gangs := b.Index(1)
	if w.HasGangs(false) {
		gangs = orDefault(gangsAt, defaultGangs)
	}
	w.parts, w.threads = gangs, orDefault(threadsAt, defaultThreads)
	if w.isFused {
		w.parts = b.Arith("muli", gangs, w.threads)
	}
	if w.whole == nil || !w.whole.Gangs || !w.isFused && w.call.gangs != nil {
		return
	}
	bounds := slice(w.whole.op.Operands, w.op.Body())
	isExact := !slices.ContainsFunc(bounds, func(o *op) bool { return !w.hostCanEvaluate(o) })
	if !isExact && slices.ContainsFunc(bounds, func(o *op) bool { return !w.isSafeEarly(o) || slices.ContainsFunc(o.Operands, w.isLocalEntity) }) {
		return
	}
	copies := mlir.Substitution{}
	for _, o := range bounds {
		b.Move(copies.Clone(o))
	}
	count := w.whole.count(b, copies.Of)
	switch needsMemory := w.needsMemory(); {
	case isExact && !needsMemory:
		w.parts, w.isDirect = count, true
	case isExact:
		w.parts = b.Max(b.Min(count, w.parts), b.Index(1))
	case !needsMemory: // The host's values may be out of date, so this is only a guess.
		w.parts = b.Min(b.Max(count, b.Index(defaultGangs)), b.Index(mostGuessed))
	}
}

func (w *launch) isLocalEntity(v *value) bool {
	return fir.IsEntity(v) && w.placeOf(v).variable.Within(w.op)
}

// count returns how many iterations the loop has.
func (l *loop) count(b *fir.Builder, carry func(*value) *value) *value {
	count := b.Index(1)
	for _, d := range l.dimensions() {
		count = b.Arith("muli", count, carry(d.count))
	}
	return count
}

// withReductions gives a construct with a new region the reductions, and returns its builder and their copies.
func (w *launch) withReductions(o *op, group, groups int, reductions []reduction, originals []*value) (*fir.Builder, []*value) {
	segments, recipes, byReference := make([][]*value, groups), "", ""
	for i, r := range reductions {
		if originals == nil {
			segments[group] = append(segments[group], r.Variable.Result())
		} else {
			segments[group] = append(segments[group], originals[i])
		}
		recipes += ", " + w.Reduction(fir.Operator(r.Operator), r.Variable.Element, w.options.FiniteMath)
		byReference += ", false"
	}
	if o.SetSegments(segments...); recipes != "" {
		o.Set("reduction_syms", "["+recipes[2:]+"]").Set("reduction_byref", "array<i1: "+byReference[2:]+">")
	}
	return fir.Inside(o, fir.Types(segments[group])...)
}

// Where the reductions are among the groups of operands of omp.teams and omp.wsloop, and how many groups the operations have.
const (
	teamsReductions, teamsGroups                = 6, 8
	loopReductions, loopGroups                  = 5, 7
	parallelGroups, distributeGroups            = 6, 4
	targetGroups, targetDevice, targetHostEval  = 12, 3, 5
	targetMaps, targetThreadLimit, teamsAskedAt = 9, 11, 4
)

func plain(b *fir.Builder, name string, groups int) (*op, *fir.Builder) {
	o := b.Op(name).SetSegments(make([][]*value, groups)...)
	inner, _ := fir.Inside(o)
	return o, inner
}

// loopNest adds the loop of a construct, from 0 up to count. Its bounds are computed by outside.
func loopNest(b, outside *fir.Builder, count *value) *op {
	nest := b.Op("omp.loop_nest", outside.Constant(fir.Long, 0), outside.Convert(fir.Long, count), outside.Constant(fir.Long, 1))
	inner, _ := fir.Inside(nest, fir.Long)
	inner.Op("omp.yield")
	return nest
}

// writeLeague writes the teams and their loop over parts. It returns that loop, and the copies that it reduces into.
func (w *launch) writeLeague(b *fir.Builder, reductions []reduction) (nest *op, copies []*value) {
	outside := fir.Before(w.target)
	teams, copies := w.withReductions(b.Op("omp.teams"), teamsReductions, teamsGroups, reductions, nil)
	if !w.isFused {
		_, inner := plain(teams, "omp.distribute", distributeGroups)
		nest = loopNest(inner, outside, w.parts)
	} else {
		parallel, inParallel := plain(teams, "omp.parallel", parallelGroups)
		distribute, inDistribute := plain(inParallel, "omp.distribute", distributeGroups)
		worksharing := inDistribute.Op("omp.wsloop")
		var inner *fir.Builder
		inner, copies = w.withReductions(worksharing, loopReductions, loopGroups, reductions, copies)
		nest = loopNest(inner, outside, w.parts)
		inParallel.Op("omp.terminator")
		for _, o := range []*op{parallel, distribute, worksharing} {
			o.Mark("omp.composite", "")
		}
	}
	teams.Op("omp.terminator")
	return nest, copies
}

// reduceInto has code accumulate into OpenMP's copies.
func reduceInto(code *op, reductions []reduction, copies []*value) {
	substitutes := mlir.Substitution{}
	for i, r := range reductions {
		substitutes.Pair(r.Variable.Results, fir.AtStart(code.Body()).Declare(r.Variable.Text("uniq_name"), copies[i]).Results)
	}
	substitutes.Apply(code)
}

func (w *launch) writeLoop(l *loop) {
	if !l.IsParallel() {
		l.writeSequential()
		return
	}
	b := fir.Before(l.op)
	count := l.count(b, fir.Same)
	iterate := func(b *fir.Builder, iteration *value) { l.writeIteration(b, iteration, count) }
	switch {
	case l == w.whole && w.isDirect && l.Threads == w.isFused:
		iterate(b, w.part)
	case w.isFused:
		w.writeShare(b, w.part, w.parts, b.Index(0), count, iterate)
	default:
		first, end := b.Index(0), count
		if l.Gangs {
			first, end = block(b, w.part, w.parts, first, end)
		}
		if l.Threads {
			w.writeThreads(b, l, first, end, iterate)
		} else {
			b.For(first, end, b.Index(1), iterate)
		}
	}
	l.op.Remove()
}

// block returns one of some contiguous and nearly equal pieces of a range.
func block(b *fir.Builder, part, parts, first, end *value) (*value, *value) {
	size := b.Arith("divsi", b.Arith("addi", b.Arith("subi", end, first), b.Arith("subi", parts, b.Index(1))), parts)
	first = b.Arith("addi", first, b.Arith("muli", part, size))
	return first, b.Min(end, b.Arith("addi", first, size))
}

// writeShare has one of some threads run its share of a range. A GPU's threads take turns, so that they read neighbours together.
func (w *launch) writeShare(b *fir.Builder, part, parts, first, end *value, iterate func(*fir.Builder, *value)) {
	if w.options.Device == "" || w.options.Device == "cpu" {
		first, end = block(b, part, parts, first, end)
		b.For(first, end, b.Index(1), iterate)
	} else {
		b.For(b.Arith("addi", first, part), end, parts, iterate)
	}
}

// writeThreads has a gang's threads share a range of the loop's iterations.
func (w *launch) writeThreads(b *fir.Builder, l *loop, first, end *value, iterate func(*fir.Builder, *value)) {
	reductions := slices.DeleteFunc(slices.Clone(l.Reductions), func(r reduction) bool { return r.Variable.Within(l.op) })
	scalars := scalarsOf(reductions)
	needsMemory := len(scalars) < len(reductions) || l.op.Find(privateCopy) != nil
	parts := w.threads
	if !needsMemory {
		parts = b.Max(b.Arith("subi", end, first), b.Index(0))
	}
	parallel, inParallel := plain(b, "omp.parallel", parallelGroups)
	inLoop, copies := w.withReductions(inParallel.Op("omp.wsloop"), loopReductions, loopGroups, scalars, nil)
	nest := loopNest(inLoop, fir.Before(parallel), parts)
	inParallel.Op("omp.terminator")

	outer := fir.AtStart(nest.Body())
	part := outer.Convert(fir.Index, nest.Body().Arguments[0])
	number := outer.Arith("addi", outer.Arith("muli", w.part, w.threads), part)
	code := outer.Op(kernelForm)
	inner, _ := fir.Inside(code)
	if w.slots[code] = (slot{number, true}); needsMemory {
		w.writeShare(inner, part, parts, first, end, iterate)
	} else {
		iterate(inner, inner.Arith("addi", first, part))
	}
	for _, r := range reductions {
		if !r.Variable.isScalar() {
			w.reduceOnce(code, r)
		}
	}
	reduceInto(code, scalars, copies)
}

// writeIteration moves the body to b, for an iteration that is counted from 0.
func (l *loop) writeIteration(b *fir.Builder, iteration, count *value) {
	body := l.op.Body()
	for _, v := range slices.Concat(l.Scratch, l.Copied, l.Last) {
		own := l.copyScalar(l.op, v, slices.Contains(l.Copied, v))
		if end := fir.AtEnd(body); slices.Contains(l.Last, v) {
			end.If(end.Compare(end.Arith("addi", iteration, end.Index(1)), fir.Equal, count), func(b *fir.Builder) { b.Store(b.Load(own), v.Result()) })
		}
	}
	counters, rest := mlir.Substitution{}, iteration
	for n, d := range slices.Backward(l.dimensions()) {
		own := rest
		if n > 0 {
			own, rest = b.Arith("remui", rest, d.count), b.Arith("divui", rest, d.count)
		}
		counters[body.Arguments[n]] = b.Convert(body.Arguments[n].Type, d.at(b, own))
	}
	counters.Apply(l.op)
	b.Move(body.Ops()...)
}

// writeSequential replaces the loop with plain ones.
func (l *loop) writeSequential() {
	body, counters := l.op.Body(), mlir.Substitution{}
	var nest func(b *fir.Builder, dimensions []dimension)
	nest = func(b *fir.Builder, dimensions []dimension) {
		if len(dimensions) == 0 {
			counters.Apply(l.op)
			b.Move(body.Ops()...)
			return
		}
		b.For(b.Index(0), dimensions[0].count, b.Index(1), func(b *fir.Builder, iteration *value) {
			counter := body.Arguments[len(counters)]
			counters[counter] = b.Convert(counter.Type, dimensions[0].at(b, iteration))
			nest(b, dimensions[1:])
		})
	}
	nest(fir.Before(l.op), l.dimensions())
	l.op.Remove()
}
