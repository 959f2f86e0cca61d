package codeobject

import (
	"regexp"
	"slices"
	"strings"
)

// TargetID is a processor and the settings of its features, as in gfx90a:sramecc+:xnack-.
type TargetID struct {
	Processor string
	Features  []string // each ends in + or -; code that works either way leaves the feature out
}

// triple is "amdgcn-amd-amdhsa--" until LLVM 23, which names the environment, and may have a version in the architecture.
var triple = regexp.MustCompile(`^amd[\w.]+-amd-amdhsa-\w*-`)

// ParseTargetID reads a target ID, with or without the triple before it.
func ParseTargetID(name string) TargetID {
	parts := strings.Split(triple.ReplaceAllString(name, ""), ":")
	return TargetID{parts[0], parts[1:]}
}

func (t TargetID) String() string {
	return strings.Join(append([]string{t.Processor}, t.Features...), ":")
}

// RunsOn reports whether code built for t runs on a GPU (LLVM's AMDGPU guide, "Target ID").
func (t TargetID) RunsOn(gpu TargetID) bool {
	lacks := func(feature string) bool { return !slices.Contains(gpu.Features, feature) }
	return t.Processor == gpu.Processor && !slices.ContainsFunc(t.Features, lacks)
}
