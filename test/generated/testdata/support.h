// What every generated program includes. It builds as C and C++, with OpenMP, OpenACC or neither.
#include <float.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef char *address;
typedef struct { int x, y, z; } triple;

#ifndef __cplusplus
#define thread_local _Thread_local
#endif

#if defined(USES_COMPLEX) && defined(__cplusplus)
#include <complex>
typedef std::complex<double> complex_double;
typedef std::complex<float> complex_float;
#define REAL(z) (z).real()
#define IMAGINARY(z) (z).imag()
#ifndef _OPENACC
#pragma omp declare reduction(+ : complex_double, complex_float : omp_out += omp_in) initializer(omp_priv = 0)
#pragma omp declare reduction(* : complex_double, complex_float : omp_out *= omp_in) initializer(omp_priv = 1)
#endif
#elif defined(USES_COMPLEX)
#include <complex.h>
typedef double _Complex complex_double;
typedef float _Complex complex_float;
#define REAL(z) __real__(z)
#define IMAGINARY(z) __imag__(z)
#endif

// <math.h> is slow to compile as C++.
#ifndef NAN
#define NAN __builtin_nanf("")
#endif
#ifndef INFINITY
#define INFINITY __builtin_inff()
#endif
#define ALL_ONES_NAN -__builtin_nan("0xfffffffffffff")

// A region that runs in the wrong place traps.
#if defined(_OPENACC)
#include <openacc.h>
#define ON_DEVICE() acc_on_device(acc_device_not_host)
#elif defined(_OPENMP)
// A loop construct may not call omp_is_initial_device.
static inline int on_device(void) { return 0; }
#pragma omp begin declare variant match(device = {kind(nohost)})
static inline int on_device(void) { return 1; }
#pragma omp end declare variant
#define ON_DEVICE() on_device()
#endif
#ifdef ON_DEVICE
#define WANT_DEVICE() if (!ON_DEVICE()) __builtin_trap()
#define WANT_HOST() if (ON_DEVICE()) __builtin_trap()
#else
#define WANT_DEVICE()
#define WANT_HOST()
#endif

// LINGER lets other threads come between two steps of the first iteration.
#define LINGER(i) ((i) == 0 ? usleep(5000) : 0)

// FILL repeats the values through count elements.
#define FILL(type, array, count, ...) \
  { const type values[] = {__VA_ARGS__}; fill(array, (count) * sizeof(type), values, sizeof values); }

static inline void fill(void *array, size_t size, const void *values, size_t period) {
  for (size_t i = 0; i < size; i++) ((char *)array)[i] = ((const char *)values)[i % period];
}

// SHOW prints count elements as numbers of a kind ('i', 'u' or 'f') and a width in bytes.
#define SHOW(array, count, kind, width) show(#array, array, (count) * sizeof *(array), kind, width)

static inline void show(const char *name, const void *array, size_t size, char kind, size_t width) {
  printf("%s:", name + (name[0] == '&'));
  for (size_t offset = 0; offset < size; offset += width) {
    union { unsigned long bits; float narrow; double wide; } part = {0};
    memcpy(&part, (const char *)array + offset, width);
    int unused = 64 - 8 * width;
    double real = width == 4 ? part.narrow : part.wide;
    if (kind == 'u') printf(" %lu", part.bits);
    else if (kind == 'i') printf(" %ld", (long)(part.bits << unused) >> unused);
    else if (real != real) printf(" nan"); // Its sign and payload, like the sign of zero, depend on the order.
    else printf(" %.17g", real == 0 ? 0 : real);
  }
  printf("\n");
}

// RUN runs the cases from argv[1] to before argv[2], or all of them, each ROUNDS times. A case that hangs is ended by SIGALRM.
#define RUN(argc, argv, ...) \
  void (*cases[])(void) = {__VA_ARGS__}; \
  run(cases, argc > 1 ? atoi(argv[1]) : 0, argc > 2 ? atoi(argv[2]) : sizeof cases / sizeof *cases)

static inline void run(void (**cases)(void), int first, int end) {
  for (int n = first; n < end; n++) {
    alarm(20);
    for (int round = getenv("ROUNDS") ? atoi(getenv("ROUNDS")) : 1; round > 0; round--) cases[n]();
    printf("end of case\n");
    fflush(stdout);
  }
}
