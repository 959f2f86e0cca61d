// Flang's descriptor of an array or a scalar, and the one way in which this library walks it.
#pragma once
#include "../host.h"

// Flang passes the statement's place to most functions.
#define PLACE const char *file, int line
// For the walks, which would swell a kernel if each statement had a copy.
#define ROUTINE static __attribute__((noinline))

typedef struct {
  int64_t lower, extent, stride; // the stride is in bytes
} Dimension;

typedef enum : int8_t {
  INTEGER_1 = 7, INTEGER_8 = 10, LOGICAL_2 = 13, LOGICAL_8 = 15, REAL_4 = 27, REAL_8 = 28, COMPLEX_4 = 34, COMPLEX_8 = 35,
  LOGICAL_1 = 39, CHARACTER = 40, DERIVED = 42, CHARACTER_2 = 43, CHARACTER_4 = 44,
} TypeCode;

enum { POINTER = 1, ALLOCATABLE = 2 };

typedef struct {
  char *base;
  size_t element_bytes;
  int32_t version;
  uint8_t rank;
  TypeCode type;
  uint8_t attribute;
  uint8_t has_addendum : 1; // a pointer to a DerivedType, after the dimensions
  Dimension dimensions[];
} Array;

typedef struct DerivedType DerivedType;

HELPER const DerivedType **addendum(const Array *a) { return (const DerivedType **)&a->dimensions[a->rank]; }
HELPER const DerivedType *derived_type(const Array *a) { return a->type == DERIVED && a->has_addendum ? *addendum(a) : NULL; }
HELPER int64_t extent(const Array *a, int dimension) { return a->dimensions[dimension].extent; }
HELPER int64_t lower_bound(const Array *a, int dimension) { return extent(a, dimension) ? a->dimensions[dimension].lower : 1; }

// How far apart, in Fortran's order of elements, neighbours along a dimension are.
HELPER int64_t elements_before(const Array *a, int dimension) {
  int64_t count = 1;
#pragma nounroll
  for (int d = 0; d < dimension; d++) count *= extent(a, d);
  return count;
}

HELPER int64_t elements(const Array *a) { return elements_before(a, a->rank); }

// Finds an element by its number in Fortran's order. A scalar has the same one for every number.
ROUTINE char *element(const Array *a, uint64_t number) {
  char *at = a->base;
#pragma nounroll
  for (int d = 0; d < a->rank; d++) {
    uint64_t rest = d + 1 < a->rank ? number / extent(a, d) : 0;
    at += (int64_t)(number - rest * extent(a, d)) * a->dimensions[d].stride;
    number = rest;
  }
  return at;
}

HELPER bool is_contiguous(const Array *a) {
  int64_t stride = a->element_bytes;
  bool has_gaps = false;
#pragma nounroll
  for (int d = 0; d < a->rank; stride *= extent(a, d++)) has_gaps |= extent(a, d) != 1 && a->dimensions[d].stride != stride;
  return !has_gaps || stride == 0;
}

HELPER bool have_same_shape(const Array *a, const Array *b) {
  bool same = a->rank == b->rank;
#pragma nounroll
  for (int d = 0; same && d < a->rank; d++) same = extent(a, d) == extent(b, d);
  return same;
}

// Turns a dim= argument into an index.
HELPER int dimension_of(const Array *a, int dim) {
  if (dim < 1 || dim > a->rank) fail(FAILED, "dim= is not a dimension of the array");
  return dim - 1;
}

ROUTINE void copy_bytes(void *to, const void *from, size_t bytes) {
  typedef uint32_t __attribute__((may_alias)) Word;
  if (((uintptr_t)to | (uintptr_t)from | bytes) % sizeof(Word) == 0)
    for (size_t i = 0; i < bytes / sizeof(Word); i++) ((Word *)to)[i] = ((const Word *)from)[i];
  else
    for (size_t i = 0; i < bytes; i++) ((char *)to)[i] = ((const char *)from)[i];
}

HELPER void pad_with_blanks(char *text, size_t from, const Array *a) {
  size_t width = a->type == CHARACTER_4 ? 4 : a->type == CHARACTER_2 ? 2 : 1;
#pragma nounroll
  for (size_t i = from; i < a->element_bytes; i++) text[i] = i & (width - 1) ? 0 : ' ';
}

HELPER void *needed(void *memory) {
  if (!memory) fail(FAILED, "the heap has no room for a Fortran array; raise LIBOMPTARGET_HEAP_SIZE");
  return memory;
}

HELPER void set_extent(Array *a, int dimension, int64_t count) { a->dimensions[dimension] = (Dimension){1, MAX(count, 0)}; }

HELPER void take_bounds(Array *to, const Array *from) {
#pragma nounroll
  for (int d = 0; d < from->rank; d++) to->dimensions[d] = (Dimension){lower_bound(from, d), extent(from, d)};
}

HELPER void take_type(Array *to, const Array *from) {
  to->element_bytes = from->element_bytes, to->type = from->type;
  if (to->has_addendum) *addendum(to) = derived_type(from);
}

// Gives strides and memory to an array that has its extents. Flang's own code may free that memory.
ROUTINE void *try_allocate(Array *a) {
  size_t bytes = a->element_bytes;
#pragma nounroll
  for (int d = 0; d < a->rank; d++) {
    a->dimensions[d].stride = bytes;
    if (__builtin_mul_overflow(bytes, extent(a, d), &bytes)) return a->base = NULL;
  }
  return a->base = malloc(MAX(bytes, 1));
}

HELPER void allocate(Array *a) { needed(try_allocate(a)); }

// These three are in derived.c.
ROUTINE void initialize(const Array *);
ROUTINE void destroy(const Array *);
// Fails unless a copy of an element's bytes is all that an assignment has to do.
ROUTINE void require_plain_type(const Array *);

// In assign.c. The right side may be a scalar, overlap the left, or be a string of another length.
ROUTINE void copy_elements(const Array *to, const Array *from);
