package jobs

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A kernel with more registers than this leaves a unit too few warps to hide the memory's delays. Bounding it
// pays if that spills little. On an H100, RSBench then takes 13% less time; bounds of 96 and below gain less.
const (
	registerBound    = 128
	mostSpilledBytes = 128
)

// assembleWhole makes a program of PTX that needs no other code, and reports whether it could.
func assembleWhole(ptxas, file, arch, output string) bool {
	text, err := os.ReadFile(file)
	ptx := string(text)
	if err != nil || isSlowAsAWhole(ptx) {
		return false
	}
	assemble := func(bounded []string) (map[string]usage, bool) {
		command := exec.Command(ptxas, "-O3", "-v", "-arch", arch, file, "-o", output)
		if strings.Contains(ptx, "\t.loc\t") {
			command.Args = append(command.Args, "--generate-line-info")
		}
		if os.WriteFile(file, []byte(withBounds(ptx, bounded)), 0o600) != nil {
			return nil, false
		}
		report, err := command.CombinedOutput()
		return parseUsage(string(report)), err == nil
	}

	free, assembled := assemble(nil)
	var tried, kept []string
	for kernel, u := range free {
		if u.registers > registerBound {
			tried = append(tried, kernel)
		}
	}
	if !assembled || len(tried) == 0 {
		return assembled
	}
	bounded, assembled := assemble(tried)
	for _, kernel := range tried {
		if assembled && bounded[kernel].spilled <= free[kernel].spilled+mostSpilledBytes {
			kept = append(kept, kernel)
		}
	}
	if len(kept) < len(tried) {
		_, assembled = assemble(kept)
	}
	return assembled
}

// isSlowAsAWhole reports whether ptxas would take many times longer over a whole program. For each kernel that
// calls through a pointer, as a generic one can, it compiles all the functions again.
func isSlowAsAWhole(ptx string) bool {
	const mostRepeats, quickBytes = 4, 4 << 20
	functionBytes := 0
	for definition := range strings.SplitSeq(ptx, "\n}\n") {
		if !strings.Contains(definition, ".entry ") {
			functionBytes += len(definition)
		}
	}
	return strings.Count(ptx, ".callprototype")*functionBytes > max(mostRepeats*len(ptx), quickBytes)
}

type usage struct{ registers, spilled int }

var usageReport = regexp.MustCompile(`Function properties for (\S+)\n.* (\d+) bytes spill stores.*\n.*Used (\d+) registers`)

// parseUsage reads what ptxas -v says of each kernel.
func parseUsage(report string) map[string]usage {
	kernels := map[string]usage{}
	for _, match := range usageReport.FindAllStringSubmatch(report, -1) {
		var u usage
		u.spilled, _ = strconv.Atoi(match[2])
		u.registers, _ = strconv.Atoi(match[3])
		kernels[match[1]] = u
	}
	return kernels
}

var boundedEntry = regexp.MustCompile(`\.entry (\S+)\([^)]*\)\n\.maxntid (\d+)(?:, 1, 1)?\n\{`)

// withBounds asks for enough blocks on each unit to hold some kernels to registerBound. It leaves alone a
// kernel that has no bound on its threads, or one of the program's own on its blocks.
func withBounds(ptx string, kernels []string) string {
	const unitRegisters = 64 << 10
	return boundedEntry.ReplaceAllStringFunc(ptx, func(entry string) string {
		match := boundedEntry.FindStringSubmatch(entry)
		threads, _ := strconv.Atoi(match[2])
		if !slices.Contains(kernels, match[1]) {
			return entry
		}
		blocks := max(unitRegisters/registerBound/max(threads, 1), 1)
		return strings.TrimSuffix(entry, "{") + ".minnctapersm " + strconv.Itoa(blocks) + "\n{"
	})
}
