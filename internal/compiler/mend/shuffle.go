package mend

import (
	"regexp"
	"strconv"
	"strings"

	"ferry/internal/compiler/ir"
)

var (
	alignment    = regexp.MustCompile(`, align (\d+)`)
	widened      = regexp.MustCompile(`^[sz]ext (i8|i16) `)
	wordAccessed = regexp.MustCompile(`^(load|store) i(16|32|64)\b`)
)

// mendShuffles corrects the function that passes a reduction's variables between lanes. It cuts each into
// words as if they were aligned, and stores the last one or two bytes as four.
func mendShuffles(f *ir.Function) {
	if !strings.HasPrefix(f.Name, "@_omp_reduction_shuffle_and_reduce_func") {
		return
	}
	for at, call := range f.Calls("@__kmpc_shuffle_int32") {
		if len(call.Arguments) > 0 {
			narrowStore(f, at, call.Arguments[0].Value())
		}
	}
	least := leastAlignment(f)
	for i, line := range f.Body {
		if _, instruction := ir.Result(line); wordAccessed.MatchString(instruction) && alignmentOf(line) > least {
			f.Body[i] = alignment.ReplaceAllString(line, ", align "+strconv.Itoa(least))
		}
	}
}

func narrowStore(f *ir.Function, shuffle int, sent string) {
	received, _ := ir.Result(f.Body[shuffle])
	narrow, store := widened.FindStringSubmatch(f.Definition(sent)), "store i32 "+received+","
	at := f.After(shuffle, store)
	if narrow == nil || at < 0 || received == "" {
		return
	}
	name := "%ferry.narrow." + received[1:]
	f.Body[at] = strings.Replace(f.Body[at], store, "store "+narrow[1]+" "+name+",", 1)
	f.Insert(at, "  "+name+" = trunc i32 "+received+" to "+narrow[1])
}

// leastAlignment returns that of the least aligned variable, of which the function has a copy on its stack.
func leastAlignment(f *ir.Function) int {
	least := 8
	for _, line := range f.Body {
		if copied, instruction := ir.Result(line); strings.HasPrefix(instruction, "alloca ") && !strings.HasPrefix(copied, "%.addr") {
			least = min(least, alignmentOf(line))
		}
	}
	return least
}

func alignmentOf(line string) int {
	bytes := 1
	if match := alignment.FindStringSubmatch(line); match != nil {
		bytes, _ = strconv.Atoi(match[1])
	}
	return bytes
}
