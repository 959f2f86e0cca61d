package fortran

import (
	"fmt"
	"strings"
	"testing"
)

// declarations start each procedure of these tests.
const declarations = `(a, b, p, q, w, n, s, k, h, any, f)
  use shapes
  real :: a(n, n), b(:), s, t, any(*)
  real, pointer :: p(:), q(:)
  real, allocatable :: h(:)
  type(pair) :: w
  external f
`

// procedures returns a source with a procedure for each body, and the line on which each starts.
func procedures(bodies []string) (source string, lines []int) {
	source = "module shapes\n  type pair\n    real :: x(9), y(9)\n    integer :: n\n  end type\n  real :: loose\ncontains\n" +
		"  real function peek()\n    peek = loose\n  end function\nend module\n"
	for n, body := range bodies {
		source += fmt.Sprint("subroutine s", n, declarations)
		lines = append(lines, strings.Count(source, "\n")+1)
		source += strings.ReplaceAll(body, "; ", "\n") + "\nend\n"
	}
	return source, lines
}

func TestKernelsRunsInParallelWhatItCanProve(t *testing.T) {
	const parallel = "loop runs in parallel across gangs and their threads"
	cases := [][2]string{
		{"do j = 1, n; do i = 1, n; a(i, j) = b(i); end do; end do", parallel + "; 2 loops are collapsed"},
		{"do i = 1, n; t = b(i); b(i) = t * t; end do", parallel},
		{"do i = 1, n; b(2 * i + k) = b(k + 2 * i) + 1; end do", parallel},
		{"do i = 1, w%n; w%x(i) = w%y(i + 1); end do", parallel},
		{"do i = 1, n; s = max(s, b(i)); end do", parallel + "; reduction(max:s)"},
		{"do i = 1, n; p(i) = p(i) + b(i); end do", parallel},
		{"do concurrent (i = 1:n); b(int(a(i, 1))) = i; end do", parallel},
		{"a(2:, :) = a(2:, :) + 1", parallel + "; 2 loops are collapsed"},
		{"h = b", parallel},
		{"s = sum(a * a)", parallel + "; 2 loops are collapsed; reduction(+:sum)"},
		{"do i = 2, n; b(i) = b(i - 1); end do", "loop runs sequentially; different iterations may use the same element of 'b'"},
		{"do i = 1, n; b(int(a(i, 1))) = i; end do", "loop runs sequentially; different iterations may use the same element of 'b'"},
		{"do i = 1, n; p(i) = q(i); end do", "loop runs sequentially; 'p' and 'q' may overlap"},
		{"do i = 1, n; k = k + b(i); end do", "loop runs sequentially; 'k' carries a value from one iteration to the next"},
		{"do i = 1, n; if (b(i) > 0) s = b(i); end do", "loop runs sequentially; 's' carries a value"},
		{"do i = 1, n; call other(b(i)); end do", "loop runs sequentially; it calls 'other'"},
		{"do concurrent (i = 1:n); b(1) = i; a(i, 1) = b(1); end do", "loop runs sequentially; its iterations may share 'b'"},
		{"b(2:) = b(:n - 1)", "array assignment runs sequentially"},
		{"do k = 1, 5; b = b + a(:, 1); end do", "loop runs sequentially on the host"},
	}
	var bodies []string
	for _, c := range cases {
		bodies = append(bodies, "!$acc kernels; "+c[0]+"; !$acc end kernels")
	}
	source, lines := procedures(bodies)
	report := newProject(t, map[string]string{"k.f90": source}).run("ferry fortran -fopenacc -fopenacc-report -c k.f90").WantSuccess(t).Stderr
	for n, c := range cases {
		if want := fmt.Sprintf("k.f90:%d:1: remark: %s", lines[n]+1, c[1]); !strings.Contains(report, want) {
			t.Errorf("%s: want %q in\n%s", c[0], want, report)
		}
	}
}

func TestWhatCannotBeTranslatedIsAnErrorAtItsLine(t *testing.T) {
	cases := []struct {
		body, want string
		line       int
	}{
		{"!$acc parallel loop tile(2, 2); do j = 1, n; do i = j, n; a(i, j) = 0; end do; end do", "cannot depend on 'j'", 0},
		{"!$acc serial; call f(); !$acc end serial", "uses a dummy procedure", 0},
		{"!$acc serial; allocate(h(3)); !$acc end serial", "'h' cannot be allocated or deallocated in a compute construct", 1},
		{"!$acc parallel loop private(any); do i = 1, n; any(1) = 0; end do", "'any'", 0},
		{"!$acc serial; !$acc update self(a); !$acc end serial", "'update' cannot be used inside a compute construct", 1},
	}
	for _, c := range cases {
		t.Run(c.want, func(t *testing.T) {
			source, lines := procedures([]string{c.body})
			newProject(t, map[string]string{"k.f90": source}).run("ferry fortran -fopenacc -c k.f90").WantFailure(t, fmt.Sprintf("k.f90:%d:", lines[0]+c.line), c.want)
		})
	}
}

func TestARoutineCannotUseAVariableThatTheDeviceLacks(t *testing.T) {
	source, _ := procedures([]string{"!$acc serial; s = peek(); !$acc end serial"})
	newProject(t, map[string]string{"k.f90": source}).run("ferry fortran -fopenacc -c k.f90").
		WantFailure(t, "k.f90:9:5: error: 'loose' is used in 'peek', which runs on the device, so it needs '!$acc declare create'")
}

func TestWhatFlangCannotLowerIsAnErrorAtItsLine(t *testing.T) {
	source, lines := procedures([]string{"!$acc parallel loop; do concurrent (i = 1:n) local(t); t = 1; end do"})
	result := newProject(t, map[string]string{"k.f90": source}).run("ferry fortran -fopenacc -c k.f90")
	if result.WantFailure(t, fmt.Sprintf("k.f90:%d:", lines[0]), "error: flang cannot compile this"); strings.Contains(result.Stderr, "Stack dump") {
		t.Errorf("want no crash report: %s", result)
	}
}

func TestAnAssignmentThatWouldAllocateAgainStops(t *testing.T) {
	source := "real, allocatable :: h(:)\nreal :: b(4) = 1\nallocate(h(3))\n!$acc kernels\nh = b\n!$acc end kernels\nend\n"
	newProject(t, map[string]string{"k.f90": source}).run("ferry fortran -fopenacc k.f90 && ./a.out").
		WantFailure(t, "k.f90:5", "this assignment would allocate 'h' again")
}
