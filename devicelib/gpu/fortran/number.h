// One form for a value of any numeric or logical type, so that an intrinsic is written once for them all.
#pragma once
#include "array.h"

// An integer is in both `whole` and `real`. A logical is 0 or 1.
typedef struct {
  uint64_t whole;
  double real, imaginary;
} Number;

HELPER bool is_integer(const Array *a) { return a->type >= INTEGER_1 && a->type <= INTEGER_8; }
HELPER bool is_logical(const Array *a) { return a->type == LOGICAL_1 || (a->type >= LOGICAL_2 && a->type <= LOGICAL_8); }
HELPER bool is_complex(const Array *a) { return a->type == COMPLEX_4 || a->type == COMPLEX_8; }
HELPER Number whole_number(int64_t value) { return (Number){value, value}; }

HELPER int64_t load_integer(const void *at, size_t bytes) {
  return bytes == 1 ? *(int8_t *)at : bytes == 2 ? *(int16_t *)at : bytes == 4 ? *(int32_t *)at : *(int64_t *)at;
}

HELPER void store_integer(void *at, size_t bytes, int64_t value) {
  if (bytes == 1) *(int8_t *)at = value;
  else if (bytes == 2) *(int16_t *)at = value;
  else if (bytes == 4) *(int32_t *)at = value;
  else if (bytes == 8) *(int64_t *)at = value;
  else fail(UNSUPPORTED, "a Fortran intrinsic with a result of this kind");
}

ROUTINE Number number_at(const Array *a, int64_t number) {
  const void *at = element(a, number);
  const float *floats = at;
  const double *doubles = at;
  if (a->type == REAL_4 || a->type == COMPLEX_4) return (Number){0, floats[0], is_complex(a) ? floats[1] : 0};
  if (a->type == REAL_8 || a->type == COMPLEX_8) return (Number){0, doubles[0], is_complex(a) ? doubles[1] : 0};
  if (!is_integer(a) && !is_logical(a)) fail(UNSUPPORTED, "a Fortran intrinsic or print on an array of this type or kind");
  int64_t value = load_integer(at, a->element_bytes);
  return whole_number(is_logical(a) ? value != 0 : value);
}

HELPER int64_t integer_at(const Array *a, int64_t number) { return number_at(a, number).whole; }
HELPER bool is_chosen(const Array *mask, int64_t number) { return !mask || integer_at(mask, number); }

HELPER void store_number(void *at, TypeCode type, size_t bytes, Number value) {
  float *floats = at;
  double *doubles = at;
  if (type == REAL_4 || type == COMPLEX_4) floats[0] = value.real;
  else if (type == REAL_8 || type == COMPLEX_8) doubles[0] = value.real;
  else store_integer(at, bytes, value.whole);
  if (type == COMPLEX_4) floats[1] = value.imaginary;
  if (type == COMPLEX_8) doubles[1] = value.imaginary;
}

HELPER void set_number(const Array *a, int64_t number, Number value) { store_number(element(a, number), a->type, a->element_bytes, value); }

HELPER Number plus(Number a, Number b) { return (Number){a.whole + b.whole, a.real + b.real, a.imaginary + b.imaginary}; }

HELPER Number times(Number a, Number b) {
  if (a.imaginary == 0 && b.imaginary == 0) return (Number){a.whole * b.whole, a.real * b.real}; // infinity times 0 is no number
  return (Number){0, a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}
