package mend

import (
	"regexp"
	"slices"
	"strings"

	"ferry/internal/compiler/ir"
)

// vendorMath is what a GPU has no exact instruction for, and both vendors' libraries have by the C library's name.
var vendorMath = strings.Fields(`sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1
	log log2 log10 log1p pow cbrt hypot erf erfc tgamma lgamma j0 j1 y0 y1 jn yn fmod`)

// needsNoLibrary renames what a kernel can do even without a vendor's library.
var needsNoLibrary = map[string]string{
	"@llvm.powi.f32.i32": "@__ferry_power_4", "@llvm.powi.f64.i32": "@__ferry_power_8",
	"@__ocml_pown_f32": "@__ferry_power_4", "@__ocml_pown_f64": "@__ferry_power_8",
	"@__ocml_floor_f32": "@llvm.floor.f32", "@__ocml_floor_f64": "@llvm.floor.f64",
	"@__ocml_ceil_f32": "@llvm.ceil.f32", "@__ocml_ceil_f64": "@llvm.ceil.f64",
	"@llvm.lround.i32.f32": "@__ferry_nint_4_4", "@llvm.lround.i64.f32": "@__ferry_nint_4_8",
	"@llvm.lround.i32.f64": "@__ferry_nint_8_4", "@llvm.lround.i64.f64": "@__ferry_nint_8_8",
}

var mathIntrinsic = regexp.MustCompile(`^@llvm\.(\w+)\.f(32|64)$`)

// useVendorMath has flang's code call libdevice or ocml, where it calls a C library that a GPU does not have.
func (m *module) useVendorMath() {
	m.defineComplexPowers()
	renamed := map[string]string{}
	for i, line := range m.Outside {
		if !strings.HasPrefix(line, "declare ") {
			continue
		}
		name := ir.First(line, '@')
		if other := m.mathFunction(name); other != "" {
			renamed[name], m.Outside[i] = other, ""
			m.Declare(ir.Renamed(line, '@', renamed))
		}
	}
	for _, f := range m.Functions {
		for i, line := range f.Body {
			f.Body[i] = ir.Renamed(line, '@', renamed)
		}
	}
}

// mathFunction returns the name to call in place of another, or "".
func (m *module) mathFunction(name string) string {
	if other, has := needsNoLibrary[name]; has {
		return other
	}
	function, isSingle := name[1:], false
	if parts := mathIntrinsic.FindStringSubmatch(name); parts != nil {
		function, isSingle = parts[1], parts[2] == "32"
		if !m.NVIDIA && isSingle && (function == "exp" || function == "log") {
			return "" // LLVM has these for AMD
		}
	} else if !slices.Contains(vendorMath, function) {
		function, isSingle = strings.CutSuffix(function, "f")
	}
	switch {
	case !slices.Contains(vendorMath, function):
		return ""
	case m.NVIDIA && isSingle:
		return "@__nv_" + function + "f"
	case m.NVIDIA:
		return "@__nv_" + function
	case isSingle:
		return "@__ocml_" + function + "_f32"
	}
	return "@__ocml_" + function + "_f64"
}

// These are in IR since C would pass a complex number in another way. PART is the type of its parts.
const (
	complexParts = `
  %z.re = extractvalue { PART, PART } %z, 0
  %z.im = extractvalue { PART, PART } %z, 1
  %x = WIDEN PART %z.re to double
  %y = WIDEN PART %z.im to double`
	wholePower = `
  %n = EXTEND EXPONENT %w to i64
  %power = call <2 x double> @__ferry_complex_power(double %x, double %y, i64 %n)
  %re = extractelement <2 x double> %power, i32 0
  %im = extractelement <2 x double> %power, i32 1`
	complexPower = `
  %w.re = extractvalue EXPONENT %w, 0
  %w.im = extractvalue EXPONENT %w, 1
  %u = WIDEN PART %w.re to double
  %v = WIDEN PART %w.im to double
  %radius = call double @hypot(double %x, double %y)
  %angle = call double @atan2(double %y, double %x)
  %is.zero = fcmp oeq double %radius, 0.0
  %any.log = call double @log(double %radius)
  %log = select i1 %is.zero, double 0.0, double %any.log
  %stretch = call double @pow(double %radius, double %u)
  %v.angle = fmul double %v, %angle
  %decay = fneg double %v.angle
  %shrink = call double @exp(double %decay)
  %size = fmul double %stretch, %shrink
  %u.angle = fmul double %u, %angle
  %v.log = fmul double %v, %log
  %turn = fadd double %u.angle, %v.log
  %cos = call double @cos(double %turn)
  %sin = call double @sin(double %turn)
  %re = fmul double %size, %cos
  %im = fmul double %size, %sin`
	complexResult = `
  %result.re = NARROW double %re to PART
  %result.im = NARROW double %im to PART
  %half = insertvalue { PART, PART } poison, PART %result.re, 0
  %result = insertvalue { PART, PART } %half, PART %result.im, 1
  ret { PART, PART } %result`
)

// defineComplexPowers supplies z**w, the only complex operation that flang does not expand for NVIDIA.
func (m *module) defineComplexPowers() {
	for _, p := range []struct{ name, part, exponent, code string }{
		{"@_FortranAcpowi", "float", "i32", wholePower}, {"@_FortranAzpowi", "double", "i32", wholePower},
		{"@_FortranAcpowk", "float", "i64", wholePower}, {"@_FortranAzpowk", "double", "i64", wholePower},
		{"@cpowf", "float", "{ float, float }", complexPower}, {"@cpow", "double", "{ double, double }", complexPower},
	} {
		header := "{ " + p.part + ", " + p.part + " } " + p.name + "("
		at := slices.IndexFunc(m.Outside, func(line string) bool { return strings.HasPrefix(line, "declare "+header) })
		if at < 0 {
			continue
		}
		m.Outside[at] = ""
		widen, narrow, extend := "fpext", "fptrunc", "sext"
		if p.part == "double" {
			widen, narrow = "bitcast", "bitcast"
		}
		if p.exponent == "i64" {
			extend = "bitcast"
		}
		words := strings.NewReplacer("PART", p.part, "EXPONENT", p.exponent, "WIDEN", widen, "NARROW", narrow, "EXTEND", extend)
		body := strings.Split(words.Replace(complexParts+p.code+complexResult), "\n")
		f := m.Define("define internal "+header+words.Replace("{ PART, PART } %z, EXPONENT %w) nounwind {"), body...)
		for _, call := range f.Calls("@") {
			m.declareCallee(call)
		}
	}
}

func (m *module) declareCallee(call ir.Call) {
	_, returned, _ := strings.Cut(call.Before, "call ")
	m.Declare("declare " + returned + call.Callee + "(" + ir.Join(call.Arguments) + ")")
}
