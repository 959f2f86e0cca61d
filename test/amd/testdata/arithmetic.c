// Holds the emulator to the host: both compute the same operations on the same inputs.
#include "check.h"
#include <stdint.h>

enum { CASES = 512, UNIFORM_CASES = 64, RESULTS = 640 };

#define INLINE static inline __attribute__((always_inline))
#define VECTOR(T, N) T __attribute__((ext_vector_type(N)))
#define AS(T, x) ((union { __typeof__(x) from; T to; }){x}.to)
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define PUT(x) (*out++ = (uint64_t)(x))
// The sign and payload of a NaN differ between processors.
#define PUT_REAL(T, x) do { double real = (T)(x); PUT(real != real ? 1 : AS(uint64_t, real)); } while (0)

// W is unsigned and at least as wide as an int, so that it wraps.
#define INTEGER(T, W)                                                                                      \
  {                                                                                                        \
    T a = x, b = y, c = z, divisor = b == 0 || b == (T)-1 ? 3 : b, wrapped;                                \
    int count = z & (8 * sizeof(T) - 1);                                                                   \
    PUT((T)((W)a + b)), PUT((T)((W)a - b)), PUT((T)((W)a * b + c)), PUT(a / divisor), PUT(a % divisor);    \
    PUT(a / 7), PUT((T)((W)a << count)), PUT(a >> count), PUT((a & b) | (c & ~a)), PUT(~(a ^ b));          \
    PUT(a < b), PUT(a >= c ? a : b), PUT(MIN(a, b)), PUT(MAX(MAX(a, b), c)), PUT(MIN(MAX(a, (T)5), (T)99)); \
    PUT(a >> 3 & 21), PUT((T)(a > b ? (W)a - b : (W)b - a)), PUT(__builtin_mul_overflow(a, b, &wrapped));  \
    PUT(__builtin_add_overflow(a, b, &wrapped)), PUT(__builtin_sub_overflow(a, b, &wrapped));              \
    PUT_REAL(float, a); PUT_REAL(double, a);                                                               \
  }

#define BITS(N, suffix)                                                                                    \
  {                                                                                                        \
    uint##N##_t a = x, b = y;                                                                              \
    PUT(__builtin_popcount##suffix(a)), PUT(a ? __builtin_clz##suffix(a) : -1), PUT(__builtin_ffs##suffix(a)); \
    PUT(__builtin_clrsb##suffix(a)), PUT(__builtin_bswap##N(a)), PUT(__builtin_bitreverse##N(a));          \
    PUT(__builtin_rotateleft##N(a, b)), PUT(a >> b % N & 1), PUT(a & ~((uint##N##_t)1 << b % N));          \
    PUT(a >> b % N & (((uint##N##_t)1 << z % N) - 1)), PUT((int##N##_t)(a << 5) >> 13);                    \
  }

// F is the type that the functions with this suffix take.
#define REAL(T, Bits, F, suffix)                                                                           \
  {                                                                                                        \
    T a = AS(T, (Bits)x), b = AS(T, (Bits)y), c = AS(T, (Bits)z);                                          \
    int exponent;                                                                                          \
    PUT(__builtin_fpclassify(0, 1, 2, 3, 4, a));                                                           \
    a = a != a ? (T)__builtin_nan("") : a, b = b != b ? 1 : b;                                             \
    PUT_REAL(T, a + b); PUT_REAL(T, a - b); PUT_REAL(T, a * b); PUT_REAL(T, a / b); PUT_REAL(T, 1 / a);    \
    PUT_REAL(T, -a * (T)__builtin_fabs##suffix(b)); PUT_REAL(T, a * (T)1234.5); PUT_REAL(T, a + 4);        \
    PUT_REAL(T, __builtin_sqrt##suffix(a)); PUT_REAL(T, __builtin_copysign##suffix(b, AS(T, (Bits)(y << 9)))); \
    PUT_REAL(F, __builtin_fma##suffix(a, b, c)); PUT_REAL(F, __builtin_fma##suffix(a, b, -((F)a * b)));    \
    PUT_REAL(T, __builtin_fmin##suffix(a, b) + 0); PUT_REAL(T, __builtin_fmax##suffix(a, b) + 0);          \
    PUT_REAL(T, __builtin_fmin##suffix(__builtin_fmax##suffix(a, 0), 1) + 0);                              \
    PUT_REAL(T, __builtin_floor##suffix(a)); PUT_REAL(T, __builtin_ceil##suffix(a));                       \
    PUT_REAL(T, __builtin_trunc##suffix(a)); PUT_REAL(T, __builtin_rint##suffix(a));                       \
    PUT_REAL(T, __builtin_round##suffix(a)); PUT_REAL(F, __builtin_ldexp##suffix(a, (int8_t)z));           \
    PUT_REAL(F, __builtin_frexp##suffix(a, &exponent)); PUT(__builtin_isfinite(a) ? exponent : 0);         \
    PUT_REAL(float, a); PUT_REAL(_Float16, (float)a);                                                      \
    PUT(a < b), PUT(!(a >= c)), PUT(a == b), PUT(__builtin_islessgreater(a, c)), PUT(__builtin_isunordered(a, c)); \
    PUT(a > -2e9 && a < 2e9 ? (int32_t)a : 0), PUT(a >= 0 && a < 4e9 ? (uint32_t)a : 0);                   \
    PUT(a > -9e18 && a < 9e18 ? (int64_t)a : 0), PUT(a >= 0 && a < 1e19 ? (uint64_t)a : 0);                \
  }

#define PACKED(T, N)                                                                                       \
  {                                                                                                        \
    typedef VECTOR(T, N) V;                                                                                \
    V a = AS(V, x), b = AS(V, y), c = AS(V, z);                                                            \
    PUT(AS(uint64_t, a + b)), PUT(AS(uint64_t, a - 3)), PUT(AS(uint64_t, a * b + c)), PUT(AS(uint64_t, a >> (c & 7))); \
    PUT(AS(uint64_t, MIN(a, b))), PUT(AS(uint64_t, MAX(a, c))), PUT(a[z % N]);                             \
    PUT(AS(uint64_t, __builtin_elementwise_add_sat(a, b))), PUT(AS(uint64_t, __builtin_elementwise_sub_sat(a, b))); \
    a.lo = b.odd, a.even += c.hi, PUT(AS(uint64_t, a));                                                    \
  }

#define PACKED_REAL(T, Bits)                                                                               \
  {                                                                                                        \
    typedef VECTOR(T, 2) V;                                                                                \
    V a = AS(V, (Bits)x), b = AS(V, (Bits)y), sum = a - b.yx, product = a.yy * b, twice = a * (T)2;        \
    PUT_REAL(T, sum.x); PUT_REAL(T, sum.y); PUT_REAL(T, product.x); PUT_REAL(T, product.y);                \
    PUT_REAL(T, twice.x); PUT_REAL(T, twice.y);                                                            \
  }

#pragma omp begin declare target
INLINE void compute(uint64_t x, uint64_t y, uint64_t z, uint64_t *out) {
  INTEGER(int8_t, uint32_t) INTEGER(uint8_t, uint32_t) INTEGER(int16_t, uint32_t) INTEGER(uint16_t, uint32_t)
  INTEGER(int32_t, uint32_t) INTEGER(uint32_t, uint32_t) INTEGER(int64_t, uint64_t) INTEGER(uint64_t, uint64_t)
  BITS(32, ) BITS(64, ll)
  REAL(_Float16, uint16_t, float, f) REAL(float, uint32_t, float, f) REAL(double, uint64_t, double, )
  PACKED(uint8_t, 8) PACKED(int16_t, 4) PACKED(uint16_t, 4)
  PACKED_REAL(_Float16, uint32_t) PACKED_REAL(float, uint64_t)
  PUT((unsigned __int128)x * y >> 64), PUT((__int128)(int64_t)x * (int64_t)y >> z % 128);

  typedef VECTOR(uint32_t, 16) Table;
  Table table = (uint32_t)x;
  table[y % 16] = y, table[z % 16] += z, PUT(table[x % 16]), PUT(table[y % 16]);
  volatile union { uint64_t whole; int16_t halves[4]; int8_t bytes[8]; } stack = {x};
  stack.bytes[y % 8] = z, stack.halves[z % 4] += stack.bytes[x % 8], PUT(stack.whole);
}

// Values that are the same in all lanes go to the scalar unit.
INLINE uint64_t uniform(uint64_t x) {
#ifdef __AMDGCN__
  return (uint32_t)__builtin_amdgcn_readfirstlane(x) | (uint64_t)__builtin_amdgcn_readfirstlane(x >> 32) << 32;
#endif
  return x;
}
#pragma omp end declare target


static uint64_t random_bits(void) {
  static uint64_t state = 88172645463325252;
  return state ^= state << 13, state ^= state >> 7, state ^= state << 17;
}

static uint64_t input(void) {
  static const uint64_t edges[] = {0, 1, -1, 0x7c00, 0x8000, 0x7f800000, 0x7f7fffff, 0x80000000, 0x7ffull << 52, 1ull << 63};
  uint64_t bits = random_bits();
  switch (random_bits() % 8) {
  case 0: return edges[bits % (sizeof edges / sizeof *edges)];
  case 1: return bits >> random_bits() % 64;
  case 2: return AS(uint64_t, (int32_t)bits / 4096.0);
  case 3: return AS(uint32_t, (int16_t)bits / 8.0f);
  case 4: return bits | 0x7fc000007e000000; // large, for quotients at the ends of the range
  }
  return bits;
}

static uint64_t in[CASES][3], got[CASES][RESULTS], want[CASES][RESULTS];

static void compare(int cases) {
  for (int i = 0; i < cases; i++)
    for (int j = 0; j < RESULTS; j++) {
      if (got[i][j] != want[i][j])
        printf("result %d of %#lx, %#lx, %#lx is %#lx, want %#lx\n", j, in[i][0], in[i][1], in[i][2], got[i][j], want[i][j]);
      CHECK(got[i][j] == want[i][j]);
      got[i][j] = 0;
    }
}

int main(void) {
  for (int i = 0; i < CASES; i++) {
    for (int j = 0; j < 3; j++) in[i][j] = input();
    compute(in[i][0], in[i][1], in[i][2], want[i]);
  }
#pragma omp target teams distribute parallel for num_teams(2) map(to : in) map(got)
  for (int i = 0; i < CASES; i++) compute(in[i][0], in[i][1], in[i][2], got[i]);
  compare(CASES);
#pragma omp target map(to : in) map(got)
  for (int i = 0; i < UNIFORM_CASES; i++) compute(uniform(in[i][0]), uniform(in[i][1]), uniform(in[i][2]), got[i]);
  compare(UNIFORM_CASES);
  puts("ok");
}
