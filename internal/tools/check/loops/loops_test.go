package loops

import (
	"fmt"
	"strings"
	"testing"
)

const (
	inC       = "#pragma omp target teams distribute \\\n parallel for\nfor (int i = 0; i < n; i++) "
	inFortran = "!$acc parallel loop &\n!$acc& gang\nDO i = 1, n\n"
)

var cases = map[string]string{
	inC + "sum += a[i];\nuse(sum);":                                        "[{sum 3}]",
	inC + "{ // sum = 0;\r\n if (a[i] > 0) ++count;\r\n else odd--; }":     "[{count 4} {odd 5}]",
	inC + "if (a[i]) b[i] = 1;\nelse p = p * a[i];":                        "[{p 4}]",
	inC + "{ m = fmax(m, a[i]); if (a[i] < least) { least = a[i]; } }":     "[{m 3} {least 3}]",
	inC + "for (j = 0; j < m; j++) sum += a[j];":                           "[{sum 3}]",
	inFortran + "Total = total + &\n a(i) ! total\nend do\nprint *, total": "[{total 5}]",
	inFortran + "if (a(i) > top) top = a(i)\nb(i) = b(i) + 1\nenddo":       "[{top 4}]",
	inC + "{ double s = 0; s += a[i]; }":                                   "[]",
	inC + "{ t += a[i]; b[i] = t; }":                                       "[]",
	inC + "{ t = a[i]; b[n++] = 1; s.x += 1; p->y += 1; *q += 1; }":        "[]",
	inC + "{\n#pragma omp simd reduction(+ : s)\nfor (;;) s += 1; }":       "[]",
	inC + "{\n#pragma omp atomic\nticket++; }":                             "[]",
	inC + "{ sum += a[i];":                                                 "[]",
	inC + "while (k < 3) k++;":                                             "[]",
	inC + "while ((k += 1) < 3) b[i] = 0;":                                 "[]",
	"#pragma omp target\nfor (;;) sum += 1;":                               "[]",
	"#pragma omp target parallel for reduction(+:sum)\nfor (;;) sum += 1;": "[]",
	"!$omp target parallel do private(s)\ndo i = 1, n\ns = s + 1\nend do":  "[]",
	inFortran + "s = 0\ndo j = 1, m\ns = s + 1\nend do\nb(i) = s\nend do":  "[]",
	inFortran + "do 10 j = 1, m\ns = s + 1\n10 end do\nb(i) = s\nend do":   "[]",
}

func TestOnlyAScalarThatIsUpdatedAndNeverUsedIsAnAccumulator(t *testing.T) {
	for source, want := range cases {
		if got := fmt.Sprint(Accumulators(source, 1, strings.HasPrefix(source, "!"))); got != want {
			t.Errorf("got %s, want %s for\n%s", got, want, source)
		}
	}
}

func FuzzAccumulators(f *testing.F) {
	for source := range cases {
		f.Add(source, 1, strings.HasPrefix(source, "!"))
	}
	f.Fuzz(func(t *testing.T, source string, line int, isFortran bool) {
		for _, a := range Accumulators(source, line, isFortran) {
			if a.Name == "" || a.Line < line || a.Line > strings.Count(source, "\n")+1 {
				t.Errorf("%v is not in the source", a)
			}
		}
	})
}
