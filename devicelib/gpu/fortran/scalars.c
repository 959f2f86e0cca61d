// The intrinsics on one real or complex number that need no vendor's math library.
// Package mend has flang's code call those named __ferry_*.
#include "number.h"

// Long division, in which each step is exact.
ROUTINE double remainder_of(double a, double p) {
  double rest = __builtin_fabs(a), divisor = __builtin_fabs(p), step = divisor;
  if (p == 0) fail(FAILED, "mod or modulo by zero");
  if (!__builtin_isfinite(a) || p != p) return __builtin_nan("");
  if (rest < divisor) return a;
  while (step * 2 <= rest) step *= 2;
  for (; step >= divisor; step /= 2)
    if (rest >= step) rest -= step;
  return __builtin_copysign(rest, a);
}

HELPER int exponent_of(double x) {
  int exponent;
  __builtin_frexp(x, &exponent);
  return x == 0 ? 0 : exponent;
}

HELPER double scaled(double x, int64_t exponent) { return __builtin_ldexp(x, MAX(MIN(exponent, 4096), -4096)); }
HELPER double fraction_of(double x) { return __builtin_isfinite(x) ? scaled(x, -exponent_of(x)) : __builtin_nan(""); }

#define REAL_INTRINSICS(kind, Real, digits, tiny)                                                                     \
  Real _FortranAModReal##kind(Real a, Real p, PLACE) { return remainder_of(a, p); }                                   \
  Real _FortranAModuloReal##kind(Real a, Real p, PLACE) {                                                             \
    Real rest = remainder_of(a, p);                                                                                   \
    return rest == 0 ? __builtin_copysign(0, p) : (rest < 0) != (p < 0) ? rest + p : rest;                            \
  }                                                                                                                   \
  int32_t _FortranAExponent##kind##_4(Real x) { return __builtin_isfinite(x) ? exponent_of(x) : INT32_MAX; }          \
  Real _FortranAFraction##kind(Real x) { return fraction_of(x); }                                                     \
  Real _FortranAScale##kind(Real x, int64_t exponent) { return scaled(x, exponent); }                                 \
  Real _FortranASetExponent##kind(Real x, int64_t exponent) { return scaled(fraction_of(x), exponent); }              \
  Real _FortranARRSpacing##kind(Real x) { return scaled(__builtin_fabs(fraction_of(x)), digits); }                    \
  Real _FortranASpacing##kind(Real x) {                                                                               \
    return !__builtin_isfinite(x) ? __builtin_nan("") : x == 0 ? tiny : MAX(scaled(1, exponent_of(x) - digits), tiny); \
  }                                                                                                                   \
  INLINE int32_t __ferry_nint_##kind##_4(Real x) { return __builtin_elementwise_round(x); }                           \
  INLINE int64_t __ferry_nint_##kind##_8(Real x) { return __builtin_elementwise_round(x); }                           \
  /* x**n by squaring, as on the host */                                                                              \
  INLINE Real __ferry_power_##kind(Real x, int32_t n) {                                                               \
    Real result = n & 1 ? x : 1;                                                                                      \
    for (uint32_t rest = (n < 0 ? -(uint32_t)n : n) / 2; rest; rest /= 2) {                                           \
      x *= x;                                                                                                         \
      if (rest & 1) result *= x;                                                                                      \
    }                                                                                                                 \
    return n < 0 ? 1 / result : result;                                                                               \
  }

REAL_INTRINSICS(4, float, __FLT_MANT_DIG__, __FLT_MIN__)
REAL_INTRINSICS(8, double, __DBL_MANT_DIG__, __DBL_MIN__)

typedef double Complex __attribute__((ext_vector_type(2)));

INLINE Complex __ferry_complex_power(double real, double imaginary, int64_t n) {
  Number z = {0, real, imaginary}, result = whole_number(1);
  for (uint64_t rest = n < 0 ? -(uint64_t)n : n; rest; rest /= 2, z = times(z, z))
    if (rest & 1) result = times(result, z);
  if (n >= 0) return (Complex){result.real, result.imaginary};
  double unit = MAX(__builtin_fabs(result.real), __builtin_fabs(result.imaginary)); // keeps the squares in range
  Complex small = (Complex){result.real, -result.imaginary} / unit;
  return small / (small.x * small.x + small.y * small.y) / unit;
}
