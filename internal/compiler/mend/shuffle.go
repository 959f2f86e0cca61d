package mend

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"ferry/internal/compiler/ir"
)

var (
	alignment    = regexp.MustCompile(` align \d+`)
	widened      = regexp.MustCompile(`^[sz]ext (i8|i16) `)
	wordAccessed = regexp.MustCompile(`^(load|store) i(16|32|64)\b|^call void @llvm\.memcpy`)
	typeInUse    = regexp.MustCompile(`^(?:alloca|getelementptr(?: inbounds)?(?: nuw)?) (.*)`)
)

// mendReducer corrects the functions that move a reduction's variables between lanes and records. They copy
// an array or a structure as if it were aligned like a word, and store its last one or two bytes as four.
func (m *module) mendReducer(f *ir.Function) {
	if !strings.HasPrefix(f.Name, "@_omp_reduction_") {
		return
	}
	for at, call := range f.Calls("@__kmpc_shuffle_int32") {
		if len(call.Arguments) > 0 {
			narrowStore(f, at, call.Arguments[0].Value())
		}
	}
	least := m.leastAlignment(f)
	lower := func(claim string) string {
		bytes, _ := strconv.Atoi(strings.TrimPrefix(claim, " align "))
		return " align " + strconv.Itoa(min(bytes, least))
	}
	for i, line := range f.Body {
		if _, instruction := ir.Result(line); wordAccessed.MatchString(instruction) {
			f.Body[i] = alignment.ReplaceAllStringFunc(line, lower)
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

// leastAlignment returns that of the least aligned array or structure that a function copies or steps through.
func (m *module) leastAlignment(f *ir.Function) int {
	least := wordBytes
	for _, line := range f.Body {
		_, instruction := ir.Result(line)
		match := typeInUse.FindStringSubmatch(instruction)
		if match == nil {
			continue
		}
		variables := ir.Operands(match[1])
		if variables = variables[:min(len(variables), 1)]; strings.Contains(match[1], "_globalized_locals_ty") { // a team's record
			variables = m.Members(variables[0])
		}
		for _, kind := range variables {
			if m.Members(kind) != nil {
				least = min(least, m.alignmentOf(kind, 0))
			}
		}
	}
	return least
}

const (
	wordBytes = 8
	// deepestType bounds the walk of a type. One that nests deeper counts as not aligned.
	deepestType = 32
)

var smallTypes = map[ir.Operand]int{"i1": 1, "i8": 1, "i16": 2, "half": 2, "bfloat": 2, "i32": 4, "float": 4}

// alignmentOf returns the alignment that a type is sure to have, up to a word's.
func (m *module) alignmentOf(kind ir.Operand, depth int) int {
	members := m.Members(kind)
	if members == nil {
		return cmp.Or(smallTypes[kind], wordBytes)
	}
	most := 1
	if depth < deepestType && !m.IsPacked(kind) {
		for _, member := range members {
			most = max(most, m.alignmentOf(member, depth+1))
		}
	}
	return most
}
