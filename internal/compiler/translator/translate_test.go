package translator

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ferry/internal/compiler/openacc"
	"github.com/google/go-cmp/cmp"
)

const declarations = `typedef double real; int n, *q; real total; struct point { real x, *p; } s; real u[9][9], v[9][9];
#pragma acc routine vector
void spread(real *);
`

// inFunction puts code into a function. Its first line is line 5.
func inFunction(code string) string {
	return declarations + "void f(real *a, real *b, real *restrict c, int m) { int i, j; real t, w[4];\n" + code + "\n}\n"
}

func translate(source string, cPlusPlus bool) (Result, error) {
	read := func(string) ([]byte, error) { return []byte(source), nil }
	return Translate(source, Options{Name: "user.c", CPlusPlus: cPlusPlus, DevicePass: true, Remarks: true, ReadFile: read})
}

var generatedNames = regexp.MustCompile(`device\(\S+\)|defaultmap\(present: aggregate\)|__acc_directive\d+\.|__acc_|\d+\[0\]`)

// openMP returns the OpenMP directives of a translation, without what every one has.
func openMP(text string) []string {
	var directives []string
	for line := range strings.Lines(text) {
		if directive, ok := strings.CutPrefix(line, "#pragma omp "); ok {
			directive = generatedNames.ReplaceAllString(directive, "")
			directives = append(directives, strings.Join(strings.Fields(directive), " "))
		}
	}
	return directives
}

const combined = "target teams distribute parallel for"

var translations = []struct {
	name, code string
	want       []string
}{
	{"a combined loop", "#pragma acc parallel loop copy(a[0:m])\nfor (int k = 0; k < m; k++) a[k] = k;", []string{combined}},
	{"a loop alone in a bare parallel", "#pragma acc parallel\n{\n#pragma acc loop\nfor (i = 0; i < m; i++) a[i] = i;\n}", []string{combined}},
	{"a section that starts past its pointer", "#pragma acc serial copy(a[m:2])\na[m] = 1;", []string{"target map(alloc: a[ranges.lower:0])"}},
	{"a scalar in a data clause is shared", "#pragma acc serial copy(t)\nt = m;", []string{"target map(tofrom: t)"}},
	{"scratch scalars", "#pragma acc parallel loop\nfor (i = 0; i < m; i++) { t = 0; for (j = 0; j < m; j++) t += b[j]; a[i] = t; }", []string{combined + " private(t) private(j)"}},
	{
		"tight nests collapse",
		"#pragma acc parallel loop gang reduction(max: n)\nfor (i = 0; i < m; i++)\n#pragma acc loop vector reduction(max: n)\nfor (j = 0; j < m; j++) n = fmax(n, u[i][j]);",
		[]string{combined + " map(tofrom: n) collapse(2) reduction(max: n)"},
	},
	{
		"a triangular nest does not, and its inner loop inherits the reduction",
		"#pragma acc parallel loop reduction(+: t)\nfor (i = 0; i < m; i++)\n#pragma acc loop\nfor (j = 0; j < i; j++) t = u[i][j] + t;",
		[]string{"target teams distribute map(tofrom: t) reduction(+: t) num_teams(gangs) thread_limit(threads)", "parallel for reduction(+: t)"},
	},
	{
		"an array of the gang keeps a loop from its threads",
		"#pragma acc parallel private(w)\n#pragma acc loop\nfor (i = 0; i < m; i++) { w[0] = i; a[i] = w[0]; }",
		[]string{"target teams distribute private(w) num_teams(gangs) thread_limit(threads)"},
	},
	{
		"a vector routine gets the threads",
		"#pragma acc parallel loop\nfor (i = 0; i < m; i++) spread(a + i);",
		[]string{"target teams distribute num_teams(gangs) thread_limit(threads)"},
	},
	{
		"gangs cannot wait for each other inside a sequential loop",
		"#pragma acc parallel\nfor (j = 0; j < m; j++)\n#pragma acc loop\nfor (i = 0; i < m; i++) a[i] += b[j];",
		[]string{"target teams num_teams(1)", "parallel for"},
	},
	{
		"kernels copy the scalars that they write, and those that may be present",
		"#pragma acc kernels\nfor (int k = 0; k < m; k++) { t = k * n; c[k] = t; }\n*a = t;",
		[]string{"target teams map(tofrom: t) map(to: n)", "distribute parallel for private(t)"},
	},
	{"but not those that nothing reads later", "#pragma acc kernels\nfor (i = 0; i < m; i++) { t = i; c[i] = t; }", []string{combined + " private(t)"}},
	{"device_type selects clauses", "#pragma acc parallel loop seq device_type(nvidia) worker dtype(*) gang\nfor (i = 0; i < m; i++) a[i] = 0;", []string{combined}},
	{"atomics", "#pragma acc serial\n{\n#pragma acc atomic\n++*a;\n#pragma acc atomic capture\nt = b[0]++;\n}", []string{"target", "atomic update", "atomic capture"}},
	{"comments, continuations and CRLF", "#pragma acc /* a\r\n */ serial \\\r\n copy(t) // (\r\nt = '\"';\r", []string{"target map(tofrom: t)"}},
}

func TestDirectivesBecomeOpenMP(t *testing.T) {
	for _, test := range translations {
		// With default(present), no section is inferred.
		result, err := translate(byteOrderMark+inFunction("#pragma acc data default(present)\n"+test.code), false)
		if diff := cmp.Diff(test.want, openMP(result.Text)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", test.name, err, diff)
		}
	}
}

func TestCPlusPlusDeclarationsAreFollowed(t *testing.T) {
	for _, declaration := range []string{
		"void f() { double t; other::call(&t); std::swap(*p, t); array[t] = 0;",
		"template <typename T, int N = (1 > 2)> static inline auto f(std::map<int, T> &m) noexcept -> T { T t{};",
		"struct A : B<int> { A(double t) : x{1}, y(2) {",
		"A<int>::~A() { using real = float; for (real s = g<1, 2>(0), t; ; ) {",
		"namespace n::m { extern \"C\" [[gnu::hot]] bool operator<(const A &, std::size_t t) {",
		"void f() { auto &[s, t] = pair; if (t) {",
		"template <class T>\n#pragma acc routine seq\nT g(T);\nauto l = [=](double t) mutable {",
	} {
		source := "namespace std { void swap(); struct array {}; }\n" + declaration +
			"\n#pragma acc parallel loop\nfor (int i = 0; i < 9; i++) { t = i; out[i] = t; }\n"
		result, err := translate(source+strings.Repeat("};", strings.Count(source, "{")-strings.Count(source, "}")), true)
		if got := openMP(result.Text); err != nil || len(got) != 1 || strings.Replace(got[0], "firstprivate", "private", 1) != combined+" private(t)" {
			t.Errorf("%s: got %q, %v", declaration, got, err)
		}
	}
}

// Only a GPU can show the fault that these copies avoid.
func TestAGangCopiesAgainTheObjectsThatItsThreadsRead(t *testing.T) {
	const nest = "for (i = 0; i < n; i++) { t = i;\n#pragma acc loop vector\nfor (j = 0; j < 4; j++) u[i][j] = t + w[j] + s.x + m + __real__ z; }"
	copied := regexp.MustCompile(`__builtin_memcpy\(&(\w+),`)
	for directive, want := range map[string][]string{
		"parallel loop gang firstprivate(w, s, m, v)": {"w", "s", "z"},
		"parallel loop gang copyin(z)":                nil,
		"parallel loop gang vector firstprivate(w)":   nil,
		"serial firstprivate(w)":                      nil,
	} {
		result, err := translate(inFunction("_Complex double z;\n#pragma acc "+directive+"\n"+nest), false)
		var got []string
		for _, match := range copied.FindAllStringSubmatch(result.Text, -1) {
			got = append(got, match[1])
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s copies %v (%v), want %v", directive, got, err, want)
		}
	}
}

func TestKernelsParallelizeOnlyWhatIsProvenIndependent(t *testing.T) {
	for body, want := range map[string]string{
		"c[i] = a[i + 1];":             "in parallel across gangs",
		"u[i][2] = v[2][i] + u[i][1];": "in parallel across gangs",
		"total += a[i];":               "reduction(+:total)",
		"{ real x[2] = {1, 2}; x[0] = i; c[m + i] = x[0]; }": "in parallel across gangs",
		"a[i] = b[i];":                       "'a' and 'b' may overlap",
		"c[i] = c[i - 1];":                   "the same element of 'c'",
		"c[q[i]]++;":                         "the same element of 'c'",
		"c[i / 2] = 1;":                      "the same element of 'c'",
		"c[i] = *c;":                         "the same element of 'c'",
		"(c[0]) = i;":                        "the same element of 'c'",
		"u[i][0] = u[0][i];":                 "the same element of 'u'",
		"s.p[i] = 0;":                        "the same element of 's'",
		"{ real *p = c - 1; c[i] = p[i]; }":  "the same element of 'c'",
		"*(c + i) = 0;":                      "cannot be analysed",
		"{ c[i] = t; t = i; }":               "'t' carries a value",
		"if (a[i] > 0) { t = i; c[i] = t; }": "in parallel across gangs",
		"{ total += i; c[i] = total; }":      "'total' carries a value",
		"if (a[i] > 0) total = i;":           "'total' carries a value",
		"s = (struct point){a[i]};":          "'s' carries a value",
		"c[i] = g(i);":                       "it calls 'g'",
		"if (a[i] > 0) break;":               "it can end early",
		"c[i++] = 0;":                        "cannot be counted",
	} {
		result, err := translate(inFunction("#pragma acc kernels\nfor (i = 0; i < m; i++) "+body), false)
		if err != nil || !strings.Contains(fmt.Sprint(result.Remarks), want) {
			t.Errorf("%s: got %v, %v; want %q", body, result.Remarks, err, want)
		}
	}
}

const typedDeclarations = `namespace std { typedef unsigned long size_t; } namespace a { typedef int real; } namespace b { typedef double real; }
struct cell { int count; double mass; cell *next; }; struct box { box &operator+=(double); typedef double index; }; typedef int index;
typedef long whole; using wholes = whole *; typedef long &alias; typedef int lanes __attribute__((vector_size(16))); enum colour { red };
double min(double, double);
template <class T, int N> void f(T any, T *anys, long l, bool flag, float x, double d, double &dr, alias lr, wholes w, const double *ds,
  const cell *cells, lanes v, a::real r, box::index k, box o, colour c, std::size_t z, _Complex double cz) { auto sum = 0.0; auto copy = any;
`

func TestReductionsAreImpliedOnlyWhenTheTypesProveThem(t *testing.T) {
	for body, want := range map[string]bool{
		"l += w[i] * N + cells[i].next->count;":                  true,
		"l += ds[i] > 0.5;":                                      true,
		"l += ds[i] < 1 ? 'a' : 0xe;":                            true,
		"z *= (whole)ds[i] - static_cast<std::size_t>(d) + 1ul;": true,
		"{ auto n = w[i]; l ^= n; }":                             true,
		"sum += cells[i].mass * std::sqrt(d);":                   true,
		"x = fmax(x, ds[i]);":                                    true,
		"l = std::max(l, w[i]);":                                 true,
		"flag |= ds[i] < 0;":                                     true,
		"cz *= ds[i];":                                           true,
		"dr += w[i];":                                            true,
		"l *= ds[i];":                                            false,
		"l += 1e0;":                                              false,
		"l = l + w[i] - x;":                                      false,
		"l += (int)d * d;":                                       false,
		"l += i > 0 ? 1 : 0.5;":                                  false,
		"l += cells[i].mass;":                                    false,
		"l += std::abs(d);":                                      false,
		"{ auto n = ds[i]; l += n; }":                            false,
		"l += r;":                                                false,
		"l += k;":                                                false,
		"l = fmax(l, ds[i]);":                                    false,
		"l = std::max<short>(l, w[i]);":                          false,
		"d = fmaxf(d, x);":                                       false,
		"d = min(d, ds[i]);":                                     false,
		"flag += w[i];":                                          false,
		"flag ^= w[i];":                                          false,
		"c |= red;":                                              false,
		"v += 1;":                                                false,
		"o += d;":                                                false,
		"any += 1;":                                              false,
		"copy *= 2;":                                             false,
		"d += anys[i];":                                          false,
		"dr += ds[i];":                                           false,
		"lr += w[i];":                                            false,
		"{ box local; l++; }":                                    false,
	} {
		result, err := translate(typedDeclarations+"#pragma acc kernels\nfor (int i = 0; i < 9; i++) "+body+"\n}", true)
		if got := strings.Contains(fmt.Sprint(result.Remarks), "remark: loop runs in parallel"); err != nil || got != want {
			t.Errorf("%s: got %v, %v; want parallel to be %v", body, result.Remarks, err, want)
		}
	}
}

func TestTemplatesAreParallelForTheTypesThatProveIt(t *testing.T) {
	for body, want := range map[string][]string{
		"any += anys[i];":                  {"float or double", "an integer"},
		"{ T x = anys[i]; any *= x * d; }": {"float or double"},
		"{ auto x = anys[i]; l += x; }":    {"an integer"},
		"o += anys[i];":                    nil,
	} {
		result, err := translate(typedDeclarations+"#pragma acc kernels\nfor (int i = 0; i < 9; i++) "+body+"\n}", true)
		var got []string
		for _, match := range regexp.MustCompile(`types are ([^,]+), loop runs in parallel`).FindAllStringSubmatch(fmt.Sprint(result.Remarks), -1) {
			got = append(got, match[1])
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want versions for %q", body, result.Remarks, err, want)
		}
	}
}

func TestSectionsAreInferredOnlyWhenExact(t *testing.T) {
	for body, want := range map[string]bool{
		"a[2 * i + 1] = a[m - i];":                    true,
		"for (j = 0; j < n; j++) a[i * n + j] = 0;":   true,
		"if (a[i] > 0) a[i] = 0;":                     true,
		"if (i > 0) a[i - 1] = 0;":                    false,
		"t = i > 0 && a[i - 1];":                      false,
		"{ if (i == 0) continue; a[i - 1] = 0; }":     false,
		"for (j = 0; j < i; j++) a[j] = 0;":           false,
		"a[i * (m - i)] = 0;":                         false,
		"a[i % 3] = 0;":                               false,
		"{ j = 2 * i; a[j] = 0; }":                    false,
		"{ a[i] = 0; spread(a); }":                    false,
		"{ a[i] = 0; spread(&a[i]); }":                false,
		"{ t = a[i]; for (i = 0; i < 9; i++) a[i]; }": false,
	} {
		result, err := translate(inFunction("#pragma acc serial\nfor (i = 0; i < m; i++) "+body), false)
		if got := strings.Contains(result.Text, "| __ferry_acc_inferred"); err != nil || got != want {
			t.Errorf("%s: got %v, %v; want %v", body, got, err, want)
		}
	}
}

var mistakes = map[string]string{
	"#pragma acc offload":                                   "5:13: error: unknown OpenACC directive 'offload'",
	"#pragma acc data copy(a[0:m]) \\\n    gang\n;":         "6:5: error: 'gang' is not a clause of 'data'",
	"  #pragma   acc update   self(a[0:m]":                  "5:30: error: '(' is never closed",
	"#pragma acc update self(a[2:])":                        "5:25: error: 'a' is a pointer, so its section needs a length",
	"#pragma acc update self(s[0:2].p[0:m])":                "5:31: error: a member of an array section",
	"#pragma acc update self(t,)":                           "5:27: error: expected a variable",
	"#pragma acc enter data async":                          "5:13: error: 'enter data' needs one of",
	"#pragma acc data copyin(zero: t)\n;":                   "5:25: error: 'zero' is not valid",
	"#pragma acc serial reduction(t)\n;":                    "5:30: error: expected an operator",
	"#pragma acc serial async(1) async(2)\n;":               "5:29: error: 'async' appears twice",
	"#pragma acc serial device_type(*) copy(t)\n;":          "5:35: error: 'copy' cannot follow 'device_type'",
	"#pragma acc loop seq gang\nfor (;;);":                  "5:22: error: 'gang' cannot be combined with 'seq'",
	"#pragma acc parallel loop\nwhile (m--);":               "5:13: error: 'parallel loop' must be followed by a for loop",
	"#pragma acc kernels loop collapse(2)\nfor (;;) t = 0;": "5:26: error: 'collapse' needs 2 tightly nested loops",
	"#pragma acc parallel":                                  "5:13: error: 'parallel' must be followed by a statement",
	"#pragma acc serial\n{\n#pragma acc wait\n}":            "7:13: error: 'wait' cannot be used inside a compute construct",
	"#pragma acc serial\nreturn;":                           "5:13: error: a return, break or continue leaves",
	"#pragma acc serial default(none) copy(t)\nt =  m;":     "6:6: error: 'm' needs a data clause",
	"if (m)\n#pragma acc wait\nt = 0;":                      "6:13: error: 'wait' cannot be the body of a statement",
	"t = 1 +\n#pragma acc wait\n2;":                         "6:1: error: an OpenACC directive cannot stand inside an expression",
	"#pragma acc set device_type(quantum)":                  "5:17: error: unknown device type 'quantum'",
	"}\n#pragma acc routine seq\nint x; void g() {":         "6:13: error: 'routine' without a name must be followed by a function",
	"}\n#pragma acc routine vector\nvoid g(int k) {\n#pragma acc loop gang\nfor (k = 0; k < 2; k++);": "8:18: error: a vector routine cannot hold a gang loop",
}

func TestErrorsNameTheUsersLineAndColumn(t *testing.T) {
	for code, want := range mistakes {
		if _, err := translate(inFunction(code), false); err == nil || !strings.HasPrefix(err.Error(), "user.c:"+want) {
			t.Errorf("%q: got %v, want %s", code, err, want)
		}
	}
}

// checkPlaces checks that each token of the source that the translation keeps is still on its line.
func checkPlaces(t *testing.T, source, translation string) {
	t.Helper()
	kept := map[string]bool{}
	for _, after := range lexFile("user.c", translation) {
		if after.kind == accPragma {
			t.Fatalf("%q is still in the translation", after.text)
		}
		kept[fmt.Sprint(after.file.name, after.line, after.text)] = true
	}
	for _, before := range lexFile("user.c", source) {
		if before.text == "for" && !kept[fmt.Sprint(before.file.name, before.line, before.text)] {
			t.Fatalf("the loop of line %d has moved:\n%s", before.line, translation)
		}
	}
}

func TestCodeStaysOnItsLines(t *testing.T) {
	for _, test := range translations {
		source := "# 1 \"main.c\"\n# 40 \"caf\\303\\251 dir/solver.h\" 1\n" + inFunction(test.code+"\nfor (;;);")
		result, err := translate(source, false)
		if err != nil {
			t.Fatal(err)
		}
		checkPlaces(t, source, result.Text)
	}
}

func TestDeepNestingIsRefusedAndLongFilesAreLinear(t *testing.T) {
	for _, deep := range []string{strings.Repeat("{", 1e5), strings.Repeat("if (m) ", 1e5) + ";"} {
		if _, err := translate(inFunction("#pragma acc serial\n"+deep), false); err == nil || !strings.Contains(err.Error(), "more than 1024 deep") {
			t.Errorf("got %v, want the nesting limit", err)
		}
	}
	cost := func(loops int) time.Duration {
		source, start := inFunction(strings.Repeat(translations[4].code+"\n"+translations[10].code+"\n", loops)), time.Now()
		if _, err := translate(source, false); err != nil {
			t.Fatal(err)
		}
		return time.Since(start)
	}
	if small, large := cost(100), cost(1600); large > 16*small*6 {
		t.Errorf("16 times the loops took %v against %v", large, small)
	}
}

const templates = "template <class T> struct A : B<T> { T *p; A() : p{0} {\n#pragma acc enter data copyin(this[0:1], p[:2])\n} };\n" +
	"#pragma acc routine gang bind(h)\nauto g = [](int n) {\n#pragma acc loop\nfor (auto &x : R\"(})\") ({ n++; }); };\n" +
	"int z;\n#pragma acc declare link(z)\nvoid A<int>::f() {\n#pragma acc host_data use_device(p)\n" +
	"#pragma acc kernels wait(devnum: 0: 1)\n{ int k; do p[k]++; while (0); } }"

func seeds() []string {
	sources := []string{templates}
	for _, test := range translations {
		sources = append(sources, inFunction(test.code))
	}
	for _, code := range slices.Sorted(maps.Keys(mistakes)) {
		sources = append(sources, inFunction(code))
	}
	return sources
}

// checkAnyInput holds what is true of every input: it is refused with a position, or translated whole.
func checkAnyInput(t *testing.T, source string, cPlusPlus bool) {
	result, err := translate(source, cPlusPlus)
	var located *openacc.Error
	switch {
	case err != nil && !errors.As(err, &located):
		t.Fatalf("an error without a position: %v", err)
	case err == nil && result.Directives == 0 && result.Text != source:
		t.Fatal("a file without directives changed")
	case err == nil:
		checkPlaces(t, source, result.Text)
	}
}

// To look beyond the seeds: go test ./internal/compiler/translator -fuzz Translate
func FuzzTranslate(f *testing.F) {
	for _, source := range seeds() {
		f.Add(source, false)
		f.Add(source, true)
	}
	f.Fuzz(checkAnyInput)
}

// Changing whole tokens reaches deeper than changing bytes, which mostly unbalances the brackets.
func TestShuffledTokensAreRefusedOrTranslated(t *testing.T) {
	random, sources := rand.New(rand.NewPCG(1, 2)), seeds()
	word := regexp.MustCompile(`\w+|\(\w*\)|[-+*=<>:;,.&]+`)
	words := word.FindAllString(strings.Join(sources, " "), -1)
	for n := range 3000 {
		source := word.ReplaceAllStringFunc(sources[n%len(sources)], func(kept string) string {
			return []string{"", kept + " " + kept, words[random.IntN(len(words))], kept}[min(random.IntN(120), 3)]
		})
		checkAnyInput(t, source, n%2 == 0)
	}
}
