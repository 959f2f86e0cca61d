// Assignment, and the copies that make an argument contiguous.
#include "array.h"

typedef struct {
  const char *start, *end;
} Span;

HELPER Span span(const Array *a) {
  Span all = {a->base, a->base + a->element_bytes};
#pragma nounroll
  for (int d = 0; d < a->rank; d++) {
    int64_t reach = (extent(a, d) - 1) * a->dimensions[d].stride;
    all.start += MIN(reach, 0), all.end += MAX(reach, 0);
  }
  return all;
}

HELPER bool may_overlap(const Array *a, const Array *b) { return span(a).start < span(b).end && span(b).start < span(a).end; }

static char *packed_copy(const Array *a) {
  size_t bytes = a->element_bytes, count = elements(a);
  char *copy = needed(malloc(MAX(count * bytes, 1)));
  for (size_t i = 0; i < count; i++) copy_bytes(copy + i * bytes, element(a, i), bytes);
  return copy;
}

ROUTINE void copy_elements(const Array *to, const Array *from) {
  size_t count = elements(to), bytes = MIN(to->element_bytes, from->element_bytes);
  if (from->rank && count != elements(from)) fail(FAILED, "the two sides of an assignment have different sizes");
  if (count == 0) return;
  char *copy = may_overlap(to, from) ? packed_copy(from) : NULL;
  // Where the elements are evenly spaced, there is no need to find each one.
  char *to_start = is_contiguous(to) ? to->base : NULL, *from_start = copy ? copy : is_contiguous(from) ? from->base : NULL;
  size_t to_step = to->element_bytes, from_step = from->rank ? from->element_bytes : 0;
  if (to_start && from_start && to_step == from_step) bytes *= count, count = 1;
  for (size_t i = 0; i < count; i++) {
    char *at = to_start ? to_start + i * to_step : element(to, i);
    copy_bytes(at, from_start ? from_start + i * from_step : element(from, i), bytes);
    if (bytes < to_step) pad_with_blanks(at, bytes, to);
  }
  if (copy) free(copy);
}

HELPER bool is_text(const Array *a) { return a->type == CHARACTER || a->type == CHARACTER_2 || a->type == CHARACTER_4; }

// An allocatable left side takes the right side's shape, and its type and length too if `takes_type`.
ROUTINE void assign(Array *to, const Array *from, bool takes_type) {
  require_plain_type(to->attribute == ALLOCATABLE ? from : to);
  char *old = NULL;
  if (to->attribute == ALLOCATABLE) {
    if (!to->base && to->rank != from->rank) fail(FAILED, "a scalar is assigned to an array that is not allocated");
    if (!to->base || (from->rank && !have_same_shape(to, from)) || (takes_type && to->element_bytes != from->element_bytes)) {
      old = to->base; // the right side may be a part of it
      if (takes_type) take_type(to, from);
      take_bounds(to, from);
      allocate(to);
    }
  }
  copy_elements(to, from);
  if (old) free(old);
}

void _FortranAAssign(Array *to, const Array *from, PLACE) { assign(to, from, is_text(to)); }
void _FortranAAssignTemporary(Array *to, const Array *from, PLACE) { assign(to, from, true); }
void _FortranAAssignExplicitLengthCharacter(Array *to, const Array *from, PLACE) { assign(to, from, false); }

void _FortranACopyInAssign(Array *copy, const Array *variable, PLACE) {
  *copy = *variable;
  take_type(copy, variable);
  take_bounds(copy, variable);
  allocate(copy);
  copy_elements(copy, variable);
}

void _FortranACopyOutAssign(const Array *variable, Array *copy, PLACE) {
  if (variable) copy_elements(variable, copy);
  free(copy->base);
  copy->base = NULL;
}
