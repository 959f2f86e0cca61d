package debuginfo

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

func TestWhatClangWritesWithoutDebugInformationIsNoPlace(t *testing.T) {
	for _, text := range []string{";unknown;unknown;0;0;;", "", ";", ";;", ";a;b;;"} {
		if location, variable := ParseLocation(text), ParseVariable(text); location != (Location{}) || variable != (Variable{}) {
			t.Errorf("%q gave %+v and %+v", text, location, variable)
		}
	}
}

func TestFlangPutsAVariablesFileFirst(t *testing.T) {
	if got := ParseVariable(";/src/heat.f90;grid;4;2;;"); got != (Variable{Expression: "grid", Declared: Location{"/src/heat.f90", "", 4, 2}}) {
		t.Errorf("got %+v", got)
	}
}

func FuzzDescriptionsAreReadBack(f *testing.F) {
	f.Add("solver.c", "main", 13, 1)
	f.Add(`C:\été 2;old\a.cpp`, "grid.cells[0:n]", 1<<30, 0)
	f.Add(";;", "", 0, 0)
	f.Fuzz(func(t *testing.T, file, name string, line, column int) {
		if file == "unknown" || name == "unknown" || strings.Contains(name, ";") || strings.HasPrefix(name, "/") {
			t.Skip("a compiler means nothing by unknown, and no function or list item has such a name")
		}
		if got := ParseLocation(fmt.Sprintf(";%s;%s;%d;%d;;", file, name, line, column)); got != (Location{file, name, line, column}) {
			t.Errorf("the location came back as %+v", got)
		}
		if got := ParseVariable(fmt.Sprintf(";%s;%s;%d;%d;;", name, file, line, column)); got != (Variable{Expression: name, Declared: Location{file, "", line, column}}) {
			t.Errorf("the variable came back as %+v", got)
		}
	})
}

func FuzzAnyDescriptionGivesOnlyItsOwnText(f *testing.F) {
	f.Add(";a.c;f;1;2;;")
	f.Add(";;;;;;;")
	f.Add(";a;b;99999999999999999999;x")
	f.Fuzz(func(t *testing.T, text string) {
		location, variable := ParseLocation(text), ParseVariable(text)
		for _, part := range []string{location.File, location.Function, variable.Expression, variable.Declared.File} {
			if !strings.Contains(text, part) {
				t.Errorf("%q is not part of the description", part)
			}
		}
	})
}

func TestAStructIsNamedAfterItsMember(t *testing.T) {
	for _, c := range []struct {
		member string
		bit    request.Name
		want   string
	}{
		{"grid.size", request.StructOf, "grid"},
		{"this->mesh->size", request.StructOf, "this->mesh"},
		{"(*grid).cells[0:n]", request.StructOf, "grid"},
		{"mesh->fine->cells[0:n]", request.VariableOf, "mesh"},
		{"grid.size", 0, "grid.size"},
	} {
		text := []byte(";" + c.member + ";a.c;1;2;;\x00")
		if got := VariableOf(request.Name(addr.Of(&text[0])) | c.bit).Expression; got != c.want {
			t.Errorf("the struct of %s is %q, want %q", c.member, got, c.want)
		}
		runtime.KeepAlive(text)
	}
}
