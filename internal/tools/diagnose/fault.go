package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/device"
	"ferry/internal/tools/debuginfo"
)

const (
	// nearby is how far from a pointer or a block an access can be, and still be blamed on it.
	nearby = 1 << 30
	// adjacent is how close it must be for the blame to be more than a suspicion.
	adjacent     = 4096
	kernelsShown = 4
)

// fault is what is known of a kernel's failure. NVIDIA's driver says least: not even the address.
type fault struct {
	scene   *offload.Scene
	kernels []*offload.Activity // those that may be at fault
	cause   error
	access  *device.AddressFault // nil if the address is unknown
	code    debuginfo.Place      // the instruction, if known
}

func faultOf(scene *offload.Scene, cause error) *fault {
	f := &fault{scene: scene, cause: cause}
	for i := range scene.Kernels {
		f.kernels = append(f.kernels, &scene.Kernels[i])
	}
	if f.access, _ = errors.AsType[*device.AddressFault](cause); f.access != nil && f.access.Code != 0 {
		// The address is the image's own, and the fault does not say which image.
		if image := f.kernels[0].Image; !slices.ContainsFunc(f.kernels, func(k *offload.Activity) bool { return k.Image != image }) {
			f.code = debuginfo.Image(image.Bytes).Code(f.access.Code)
			f.narrow(func(k *offload.Activity) bool { return isPartOf(f.code.Symbol, k.Kernel) })
		}
	}
	return f
}

// narrow keeps the kernels that the evidence points to, if it points to any.
func (f *fault) narrow(points func(*offload.Activity) bool) {
	if slices.ContainsFunc(f.kernels, points) {
		f.kernels = slices.DeleteFunc(f.kernels, func(k *offload.Activity) bool { return !points(k) })
	}
}

// isPartOf reports whether a function is a kernel or was outlined from it.
func isPartOf(symbol, kernel string) bool {
	function, line, is := debuginfo.ParseKernel(symbol)
	kernelFunction, kernelLine, _ := debuginfo.ParseKernel(kernel)
	return is && function == kernelFunction && line == kernelLine
}

// finding is a kind of fault, and the evidence for it.
type finding struct {
	kind, did string
	suspects  []suspect
	certain   bool   // the first suspect is the cause
	detail    string // where the address lies
	fix       string
}

func (f *fault) report() Report {
	s := newSearch(f.scene, f.kernels)
	found := f.judge(s)
	if found.certain {
		f.kernels = []*offload.Activity{found.suspects[0].kernel}
	}
	kernels := f.distinct(found.suspects)
	r := Report{Kind: found.kind, What: fmt.Sprintf("%v %s", constructOf(kernels[0]), found.did), Fix: found.fix}
	if len(kernels) > 1 {
		r.What = fmt.Sprintf("one of %d kernels in flight %s", len(kernels), found.did)
		lines := make([]string, len(kernels))
		for i, k := range kernels[:min(len(kernels), kernelsShown+1)] {
			lines[i] = "in flight: " + constructOf(k).String()
		}
		r.addSome(lines, kernelsShown, "")
		if f.scene.Device.Runtime().RunsAhead() {
			r.add("the program was running ahead of its kernels; without that, each is waited for in turn")
		}
	}
	r.add("%s", f.evidence())
	if found.detail != "" {
		r.add("%s", found.detail)
	}
	r.addSuspects(s, found, len(kernels) > 1)
	r.addArguments(kernels[0], s.blocks, len(kernels) > 1)
	if slices.ContainsFunc(found.suspects, func(p suspect) bool { return !p.member.Known }) && debuginfo.Locate(kernels[0].Site).File != "" {
		r.add("build with -g, and not only line tables, to get the names of members")
	}
	r.hint(constructOf(kernels[0]))
	r.Fix = InDialect(r.Fix, kernels[0].Site)
	return r
}

func (r *Report) addSuspects(s *search, found finding, amongKernels bool) {
	for i := range found.suspects {
		lines, fix := s.describe(&found.suspects[i])
		if i == 0 {
			r.Fix = fix
		}
		if found.certain {
			r.Details = append(r.Details, lines...)
			return
		}
		if amongKernels {
			lines = append(lines, "it is reached from "+constructOf(found.suspects[i].kernel).String())
		}
		r.add("suspect: %s", lines[0])
		r.addSome(lines[1:], len(lines), "  ")
	}
}

// distinct returns one launch of each kernel, those with suspects first.
func (f *fault) distinct(suspects []suspect) (kernels []*offload.Activity) {
	var all []*offload.Activity
	for _, p := range suspects {
		all = append(all, p.kernel)
	}
	seen := map[string]bool{}
	for _, k := range append(all, f.kernels...) {
		if !seen[k.Kernel] {
			seen[k.Kernel], kernels = true, append(kernels, k)
		}
	}
	return kernels
}

// evidence returns what the device itself said.
func (f *fault) evidence() string {
	at := ""
	if f.code.File != "" {
		at = fmt.Sprintf(" at %v", f.code)
	}
	switch words := f.scene.LastWords; {
	case words != nil:
		return fmt.Sprintf("it was thread %d of team %d", words.Thread, words.Team)
	case f.access == nil && at != "":
		return fmt.Sprintf("at %v: %v", f.code, f.cause)
	case f.access == nil:
		return f.cause.Error()
	case f.access.Span > 1:
		return fmt.Sprintf("the access%s was to the page at %v: %s", at, f.access.Address, f.access.Reason)
	}
	return fmt.Sprintf("the access%s was to %v", at, f.access.Address)
}

func (f *fault) judge(s *search) finding {
	switch {
	case f.scene.LastWords != nil:
		return judgeLastWords(f.scene.LastWords, f.scene.Device)
	case f.access != nil && f.access.InStack:
		return finding{kind: "kernel-fault", did: "overflowed its stack on " + onDevice(f.scene.Device),
			fix: "look for a large local array or deep recursion; LIBOMPTARGET_STACK_SIZE and OMP_STACKSIZE give its threads more"}
	case f.access != nil:
		return f.judgeAddress(s)
	case errors.Is(f.cause, device.ErrBadAccess):
		return f.guess(s)
	}
	return finding{kind: "kernel-fault", did: "failed on " + onDevice(f.scene.Device)}
}

const checkFix = "run it under `ferry check`, which finds the access and needs no GPU"

// guess goes by the suspects alone.
func (f *fault) guess(s *search) finding {
	did := "followed a bad address on " + onDevice(f.scene.Device)
	with := func(t trouble) []suspect { return s.pick(func(p *suspect) bool { return p.trouble == t }) }
	if suspects := with(pointsToHost); len(suspects) > 0 {
		return finding{kind: "host-pointer", did: did + ", probably the host's", suspects: suspects}
	}
	if suspects := with(pointsToFreed); len(suspects) > 0 {
		return finding{kind: "use-after-free", did: did + ", probably a stale one", suspects: suspects}
	}
	s.globals(f.kernels[0])
	if suspects := append(with(isNull), with(pointsToHost)...); len(suspects) > 0 {
		return finding{kind: "bad-address", did: did, suspects: suspects}
	}
	return finding{kind: "bad-address", did: did, fix: checkFix,
		detail: "no pointer that it can reach looks wrong, so suspect an index that runs far past its array"}
}

func (f *fault) judgeAddress(s *search) finding {
	a, d := f.access, f.scene.Device
	address := addr.Host(a.Address)
	before := func(p *suspect) uintptr { return uintptr(address-p.value) + a.Span - 1 } // huge for a pointer past it
	s.globals(f.kernels[0])
	slices.SortStableFunc(s.found, func(x, y suspect) int { return cmp.Compare(before(&x), before(&y)) })
	blame := func(kind, what string, suspects []suspect) finding {
		certain := len(suspects) > 0 && before(&suspects[0]) < adjacent+a.Span && a.Span == 1 &&
			(len(suspects) == 1 || suspects[1].value != suspects[0].value)
		return finding{kind: kind, did: fmt.Sprintf("%v %s", a.Access, what), suspects: suspects, certain: certain, fix: checkFix}
	}
	if address < nullPages {
		nulls := s.pick(func(p *suspect) bool { return p.trouble == isNull })
		if len(nulls) == 0 { // a value that may be no pointer at all
			nulls = s.pick(func(p *suspect) bool { return p.value == 0 })
		}
		found := blame("null-pointer", "", nulls)
		found.did = "followed a null pointer on " + onDevice(d)
		found.certain, found.fix = false, "set the pointer before the kernel follows it"
		return found
	}
	absent, region := "an address that is not on "+onDevice(d), s.host.find(address)
	if near := s.pick(func(p *suspect) bool { return p.trouble == pointsToHost && s.host.find(p.value) == region }); len(near) > 0 {
		return blame("host-pointer", absent, near)
	}
	b, gap := f.nearest(s)
	stale := s.pick(func(p *suspect) bool {
		return p.holder == nil && p.trouble != pointsToHost && p.value >= nullPages && before(p) < min(nearby, gap+a.Span)
	})
	switch {
	case len(stale) > 0 && stale[0].trouble == pointsToFreed:
		return blame("use-after-free", "memory that is no longer on "+onDevice(d), stale)
	case len(stale) > 0:
		return blame("bad-address", absent, stale)
	case gap < nearby && !b.holds(a.Address):
		found := blame("out-of-bounds", "memory outside its data on "+onDevice(d), nil)
		found.detail, found.fix = f.distanceFrom(b), "check the index against the length that was mapped or allocated"
		return found
	case region >= 0 && !d.Info.ReachesHost:
		found := blame("host-pointer", absent, nil)
		found.detail, found.fix = "that is the host's memory: "+cmp.Or(debuginfo.Global(address), "its heap or a stack"), "map it, and any pointer that leads to it"
		return found
	}
	return blame("bad-address", absent, nil)
}

// nearest returns the block closest to the access, and how far away it is. A pool puts unrelated
// blocks side by side, so those that the kernel was given come first.
func (f *fault) nearest(s *search) (nearest block, gap uintptr) {
	gapTo := func(b block) uintptr {
		if a := f.access; a.Address < b.address {
			return uintptr(b.address-a.Address) - min(uintptr(b.address-a.Address), a.Span-1)
		}
		return uintptr(f.access.Address-b.address) - min(uintptr(f.access.Address-b.address), b.size)
	}
	given := map[addr.Device]bool{}
	for _, k := range f.kernels {
		for _, m := range k.Mappings {
			given[m.Device] = true
		}
		for _, item := range k.Items {
			given[addr.Device(item.Begin)] = true
		}
	}
	gap = ^uintptr(0) >> 1
	for _, anyBlock := range []bool{false, true} {
		for _, b := range s.blocks {
			if (anyBlock || given[b.address]) && gapTo(b) < gap {
				nearest, gap = b, gapTo(b)
			}
		}
		if gap < nearby {
			break
		}
	}
	return nearest, gap
}

func (f *fault) distanceFrom(b block) string {
	a, about := f.access, ""
	if a.Span > 1 {
		about = "about "
	}
	text := fmt.Sprintf("that is %s%s past the end of %v", about, Bytes(a.Address-b.address-addr.Device(b.size)), b)
	if a.Address < b.address {
		text = fmt.Sprintf("that is %s%s before %v", about, Bytes(b.address-a.Address), b)
	}
	if m := b.mapping; m != nil && a.Span == 1 {
		if element := debuginfo.LayoutOf(m, f.kernels[0].Caller).At(m.Begin + addr.Host(a.Address-b.address)); element.Known {
			text += ", where " + element.Path + " would be"
		}
	}
	return text
}
