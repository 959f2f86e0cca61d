package cuda

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"ferry/test/harness"
)

func withHeader(t *testing.T, text string, mode ...string) string {
	t.Helper()
	gcc := exec.Command("gcc", append(mode, "-isystem", filepath.Join(harness.CUDAPath(), "include"), "-x", "c", "-")...)
	gcc.Stdin = strings.NewReader("#include <cuda.h>\n" + text)
	output, err := gcc.CombinedOutput()
	if err != nil {
		t.Fatalf("gcc, with the cuda.h of `scripts/setup cuda`: %v\n%s", err, output)
	}
	return string(output)
}

func declarations(t *testing.T, pattern string) [][]string {
	t.Helper()
	source, err := os.ReadFile("driver.go")
	if err != nil {
		t.Fatal(err)
	}
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(string(source), -1)
	if len(matches) == 0 {
		t.Fatalf("nothing in driver.go matches %s", pattern)
	}
	return matches
}

// prototypes returns the parameters of each function in cuda.h, by its symbol.
func prototypes(t *testing.T) map[string][]string {
	t.Helper()
	header := strings.Join(strings.Fields(withHeader(t, "", "-E", "-P")), " ")
	all := map[string][]string{}
	for _, match := range regexp.MustCompile(`CUresult (cu\w+)\(([^()]*)\);`).FindAllStringSubmatch(header, -1) {
		all[match[1]] = slices.DeleteFunc(strings.Split(match[2], ","), func(parameter string) bool { return parameter == "void" })
	}
	return all
}

func TestConstantsMatchTheHeader(t *testing.T) {
	var text string
	for _, constant := range declarations(t, `(?m)^\t(CU\w+) += (.*)$`) {
		text += fmt.Sprintf("_Static_assert(%s == %s, \"%[1]s\");\n", constant[1], constant[2])
	}
	withHeader(t, text, "-fsyntax-only")
}

func TestAGraphNodeIsLaidOutAsInTheHeader(t *testing.T) {
	var p nodeParameters
	text := fmt.Sprintf("#include <stddef.h>\n_Static_assert(sizeof(CUDA_KERNEL_NODE_PARAMS) == %d, \"size\");\n", unsafe.Sizeof(p))
	for field, offset := range map[string]uintptr{
		"func": unsafe.Offsetof(p.function), "gridDimX": unsafe.Offsetof(p.teams), "blockDimX": unsafe.Offsetof(p.threads),
		"sharedMemBytes": unsafe.Offsetof(p.sharedBytes), "extra": unsafe.Offsetof(p.extra),
	} {
		text += fmt.Sprintf("_Static_assert(offsetof(CUDA_KERNEL_NODE_PARAMS, %s) == %d, \"%[1]s\");\n", field, offset)
	}
	withHeader(t, text, "-fsyntax-only")
}

// The driver keeps old functions under their plain symbols, and the header maps each name to the current one.
func TestSymbolsAreTheOnesThatTheHeaderChooses(t *testing.T) {
	var names string
	for _, f := range functions {
		names += f.name + "\n"
	}
	lines := strings.Fields(withHeader(t, names, "-E", "-P"))
	known := prototypes(t)
	for i, chosen := range lines[len(lines)-len(functions):] {
		if name := functions[i].name; chosen != name || known[name] == nil {
			t.Errorf("%s is not a current function of cuda.h, which maps it to %s", name, chosen)
		}
	}
}

// The one C trampoline is right only for integers and pointers, and for no more than it has room for.
func TestEveryParameterIsAWord(t *testing.T) {
	var text string
	known := prototypes(t)
	for _, f := range functions {
		text += fmt.Sprintf("_Static_assert(%d <= sizeof(cuda_arguments) / 8, \"%s\");\n", len(known[f.name]), f.name)
		for _, parameter := range known[f.name] {
			name := regexp.MustCompile(`\w+$`).FindString(parameter)
			text += fmt.Sprintf("{ %s; _Static_assert(sizeof %s <= 8 && __builtin_classify_type(%[2]s) <= __builtin_classify_type(&%[2]s), \"%s\"); }\n",
				parameter, name, f.name)
		}
	}
	withHeader(t, "#include \"driver.h\"\nvoid f(void) {\n"+text+"}\n", "-fsyntax-only", "-I.")
}

func TestEveryCallPassesAsManyArgumentsAsTheHeaderDeclares(t *testing.T) {
	known, wanted := prototypes(t), map[string]int{}
	for _, declared := range declarations(t, `(\w+) += declare\("(\w+)"\)`) {
		wanted[declared[1]] = len(known[declared[2]])
	}
	sources, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	positions, called := token.NewFileSet(), map[string]bool{}
	for _, source := range sources {
		file, err := parser.ParseFile(positions, source, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			name, passed := driverCall(node)
			if _, isDeclared := wanted[name]; isDeclared {
				if called[name] = true; passed != wanted[name] {
					t.Errorf("%v: %s gets %d arguments, and takes %d", positions.Position(node.Pos()), name, passed, wanted[name])
				}
			}
		}
	}
	// These two are called through a variable, and the tests over the stand-in driver cover them.
	if len(called) != len(wanted)-2 || called["cuGetErrorName"] || called["cuGetErrorString"] {
		t.Errorf("of %d functions, calls were found for %v", len(wanted), called)
	}
}

// driverCall recognises x.call(f, ...), x.status(f, ...), x.poll(f, ...) and query[T](context, f, position, ...).
func driverCall(node ast.Node) (function string, arguments int) {
	call, is := node.(*ast.CallExpr)
	if !is || len(call.Args) == 0 {
		return "", 0
	}
	switch callee := call.Fun.(type) {
	case *ast.SelectorExpr:
		return fmt.Sprint(call.Args[0]), len(call.Args) - 1
	case *ast.IndexExpr:
		if fmt.Sprint(callee.X) == "query" {
			return fmt.Sprint(call.Args[1]), len(call.Args) - 3
		}
	}
	return "", 0
}
