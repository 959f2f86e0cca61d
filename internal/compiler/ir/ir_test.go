package ir

import (
	"slices"
	"strings"
	"testing"
)

const sample = `%pair = type { i32, [3 x float] }
%packed = type <{ i8, double }>
@text = constant [9 x i8] c"@f(%a, )\00"
declare void @"odd, name"(ptr, i64)
define void @f(ptr noalias %list, i64 %n) #0 {
entry:
  %"a b" = call i32 (ptr, ...) @printf(ptr @text, ptr addrspacecast (ptr addrspace(1) @g to ptr), i64 -1) #1, !dbg !3
  call void %list(ptr @f)
  call void @"odd, name"(ptr %"a b", i64 %n)
  ret void
}
attributes #0 = { nounwind }
`

func TestAModuleIsWrittenAsItWasRead(t *testing.T) {
	if got := Parse(sample).String(); got != sample {
		t.Errorf("got:\n%s", got)
	}
}

func TestOnlyCallsByNameAreFoundWithTheirArguments(t *testing.T) {
	var got []string
	for _, call := range Parse(sample).Function("@f").Calls("@") {
		got = append(got, call.Callee)
		for _, argument := range call.Arguments {
			got = append(got, argument.Value())
		}
	}
	if want := []string{"@printf", "@text", "ptr)", "-1", `@"odd, name"`, `%"a b"`, "%n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRenamingLeavesLongerNamesAndStringsAlone(t *testing.T) {
	got := Renamed(`  store i32 %1, ptr %12, !x "%1"`, '%', map[string]string{"%1": "%one"})
	if want := `  store i32 %one, ptr %12, !x "%1"`; got != want {
		t.Errorf("got %q", got)
	}
}

func TestMembersOfTypes(t *testing.T) {
	m := Parse(sample)
	for kind, want := range map[Operand][]Operand{
		"%pair": {"i32", "[3 x float]"}, "%packed": {"i8", "double"}, "[2 x [3 x %pair]]": {"[3 x %pair]"}, "i64": nil, "<4 x i8>": nil,
	} {
		if got := m.Members(kind); !slices.Equal(got, want) || m.IsPacked(kind) != (kind == "%packed") {
			t.Errorf("%s: got %q", kind, got)
		}
	}
}

func FuzzNoLineIsLost(f *testing.F) {
	f.Add(sample)
	f.Add("define \"\n  call @(\"\n  % = ")
	f.Fuzz(func(t *testing.T, text string) {
		m := Parse(text)
		written := m.String()
		for line := range strings.SplitSeq(text, "\n") {
			if !strings.Contains(written, line) {
				t.Fatalf("lost %q", line)
			}
			m.Members(Operand(line))
		}
		for _, function := range m.Functions {
			function.Parameters()
			for _, call := range function.Calls("@") {
				for _, argument := range call.Arguments {
					argument.Value()
				}
			}
		}
	})
}
