package hsa

import (
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

const includes = "#include <stddef.h>\n#include <hsa/hsa.h>\n#include <hsa/hsa_ext_amd.h>\n"

func compileC(t *testing.T, text string, mode ...string) string {
	t.Helper()
	gcc := exec.Command("gcc", append(mode, "-x", "c", "-")...)
	gcc.Stdin = strings.NewReader(includes + text)
	output, err := gcc.CombinedOutput()
	if err != nil {
		t.Fatalf("gcc, with the headers of libhsa-runtime-dev: %v\n%s", err, output)
	}
	return string(output)
}

func declarations(t *testing.T, pattern string) [][]string {
	t.Helper()
	source, err := os.ReadFile("api.go")
	if err != nil {
		t.Fatal(err)
	}
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(string(source), -1)
	if len(matches) == 0 {
		t.Fatalf("nothing in api.go matches %s", pattern)
	}
	return matches
}

func assert(format string, args ...any) string {
	return fmt.Sprintf("_Static_assert(%s, \"\");\n", fmt.Sprintf(format, args...))
}

func TestConstantsMatchTheHeaders(t *testing.T) {
	var text string
	for _, constant := range declarations(t, `(?m)^\t\w+ += ([^d].*?) *(?:// (.*))?$`) {
		text += assert("(uint32_t)(%s) == (%s)", constant[1], constant[2])
	}
	compileC(t, text, "-fsyntax-only")
}

func TestStructsMatchTheHeaders(t *testing.T) {
	types := map[string]reflect.Type{}
	for _, value := range []any{hsaQueue{}, dispatchPacket{}, barrierPacket{}, pointerRecord{}, packetTimes{}, systemEvent{}} {
		types[reflect.TypeOf(value).Name()] = reflect.TypeOf(value)
	}
	text := assert("sizeof(hsa_amd_event_t) == %d", reflect.TypeOf(faults.event).Size())
	for _, declared := range declarations(t, `type (\w+) struct \{ // (\w+)`) {
		ours, theirs := types[declared[1]], declared[2]
		text += assert("sizeof(%s) == %d", theirs, ours.Size())
		for field := range ours.Fields() {
			if field.Name == "_" {
				continue
			}
			text += assert("offsetof(%s, %s) == %d", theirs, field.Tag.Get("c"), field.Offset)
			if field.Type.Kind() != reflect.Array {
				text += assert("sizeof(((%s *)0)->%s) == %d", theirs, field.Tag.Get("c"), field.Type.Size())
			}
		}
	}
	compileC(t, text, "-fsyntax-only")
}

// The one C trampoline is right only for functions whose every argument is an integer, pointer or handle.
func TestFunctionsMatchTheHeaders(t *testing.T) {
	headers := strings.Join(strings.Fields(compileC(t, "", "-E", "-P")), " ")
	callback := regexp.MustCompile(`\(\*(\w+)\)\([^)]*\)`)
	var text string
	for _, f := range functions {
		prototype := regexp.MustCompile(`\b` + f.name + `\((.*?)\);`).FindStringSubmatch(headers)
		if prototype == nil {
			t.Fatalf("%s is not in the headers", f.name)
		}
		parameters := strings.FieldsFunc(callback.ReplaceAllString(prototype[1], "*$1"), func(r rune) bool { return r == ',' })
		if len(parameters) != f.arity {
			t.Errorf("%s takes %q, not %d arguments", f.name, parameters, f.arity)
		}
		for _, parameter := range parameters {
			name := regexp.MustCompile(`\w+$`).FindString(parameter)
			// 8 is gcc's class for floating-point types.
			text += fmt.Sprintf("{ %s; %s}\n", parameter, assert("sizeof %s <= 8 && __builtin_classify_type(%[1]s) != 8", name))
		}
	}
	compileC(t, "void f(void) {\n"+text+"}\n", "-fsyntax-only")
}
