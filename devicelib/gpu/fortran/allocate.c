// The allocate and deallocate statements, where flang does not call malloc and free itself, and move_alloc.
#include "array.h"

// What stat= gets, as on the host.
enum { NOT_ALLOCATED = 11, ALREADY_ALLOCATED = 12, NO_MEMORY = 19 };

#define STATUS bool has_stat, const Array *message, PLACE

ROUTINE int refuse(int status, const char *why, STATUS) {
  if (!has_stat) __ferry_fail_at(FAILED, c_text(why), 0, file, line);
  for (size_t i = 0; message && i < message->element_bytes; i++) message->base[i] = *why ? *why++ : ' ';
  return status;
}

#define REFUSE(status, why) refuse(status, why, has_stat, message, file, line)

ROUTINE int allocate_from(Array *a, const Array *source, STATUS) {
  if (a->attribute == ALLOCATABLE && a->base) return REFUSE(ALREADY_ALLOCATED, "allocate of a variable that is already allocated");
  if (!try_allocate(a)) return REFUSE(NO_MEMORY, "the heap has no room for an allocate; raise LIBOMPTARGET_HEAP_SIZE");
  if (source) require_plain_type(a), copy_elements(a, source);
  else initialize(a);
  return 0;
}

int _FortranAAllocatableAllocate(Array *a, void *stream, STATUS, void *copier) { return allocate_from(a, NULL, has_stat, message, file, line); }
int _FortranAPointerAllocate(Array *a, STATUS, void *copier) { return allocate_from(a, NULL, has_stat, message, file, line); }
int _FortranAAllocatableAllocateSource(Array *a, const Array *source, STATUS) { return allocate_from(a, source, has_stat, message, file, line); }
int _FortranAPointerAllocateSource(Array *a, const Array *source, STATUS) { return allocate_from(a, source, has_stat, message, file, line); }

// An allocatable that is allocated stays as it is, for the allocate that follows to refuse.
HELPER bool may_change(const Array *a) { return a->attribute != ALLOCATABLE || !a->base; }

void _FortranAAllocatableSetBounds(Array *a, int dimension, int64_t lower, int64_t upper) {
  if (may_change(a)) a->dimensions[dimension] = upper < lower ? (Dimension){1, 0} : (Dimension){lower, upper - lower + 1};
}

void _FortranAAllocatableApplyMold(Array *a, const Array *mold, int rank) {
  if (!may_change(a)) return;
  take_type(a, mold);
  take_bounds(a, mold);
}

void _FortranAAllocatableInitCharacterForAllocate(Array *a, int64_t length, int kind, int rank, int corank) {
  if (may_change(a)) a->element_bytes = MAX(length, 0) * kind;
}

void _FortranAPointerSetBounds(Array *a, int dimension, int64_t lower, int64_t upper) { _FortranAAllocatableSetBounds(a, dimension, lower, upper); }
void _FortranAPointerApplyMold(Array *a, const Array *mold, int rank) { _FortranAAllocatableApplyMold(a, mold, rank); }

int _FortranAAllocatableDeallocate(Array *a, STATUS) {
  if (!a->base) return REFUSE(NOT_ALLOCATED, "deallocate of a variable that is not allocated");
  destroy(a);
  free(a->base);
  a->base = NULL;
  return 0;
}

int _FortranAPointerDeallocate(Array *a, STATUS) { return _FortranAAllocatableDeallocate(a, has_stat, message, file, line); }

int _FortranAMoveAlloc(Array *to, Array *from, const DerivedType *declared, STATUS) {
  if (to == from) return 0;
  if (to->base) _FortranAAllocatableDeallocate(to, has_stat, message, file, line);
  if (!from->base) return 0;
  take_type(to, from);
  copy_bytes(to->dimensions, from->dimensions, from->rank * sizeof(Dimension));
  to->base = from->base, from->base = NULL;
  if (declared && from->has_addendum) *addendum(from) = declared;
  return 0;
}
