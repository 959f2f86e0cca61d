// The intrinsics that read only a descriptor.
#include "number.h"

int64_t _FortranASize(const Array *a, PLACE) { return elements(a); }
int64_t _FortranASizeDim(const Array *a, int dim, PLACE) { return extent(a, dimension_of(a, dim)); }
int64_t _FortranALboundDim(const Array *a, int dim, PLACE) { return lower_bound(a, dimension_of(a, dim)); }
bool _FortranAIsContiguous(const Array *a) { return is_contiguous(a); }
bool _FortranAIsAssumedSize(const Array *a) { return a->rank && extent(a, a->rank - 1) == -1; }

void _FortranAShape(char *result, const Array *a, int kind, PLACE) {
  for (int d = 0; d < a->rank; d++) store_integer(result + d * kind, kind, extent(a, d));
}

void _FortranALbound(char *result, const Array *a, int kind, PLACE) {
  for (int d = 0; d < a->rank; d++) store_integer(result + d * kind, kind, lower_bound(a, d));
}

void _FortranAUbound(char *result, const Array *a, int kind, PLACE) {
  for (int d = 0; d < a->rank; d++) store_integer(result + d * kind, kind, lower_bound(a, d) + extent(a, d) - 1);
}

bool _FortranAPointerIsAssociatedWith(const Array *pointer, const Array *target) {
  if (!target) return pointer->base;
  bool same = pointer->base && pointer->base == target->base && pointer->element_bytes == target->element_bytes &&
              (target->element_bytes || target->type == DERIVED) && have_same_shape(pointer, target) && elements(target);
  for (int d = 0; same && d < target->rank; d++) same = extent(target, d) == 1 || pointer->dimensions[d].stride == target->dimensions[d].stride;
  return same;
}
