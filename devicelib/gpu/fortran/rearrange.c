// The intrinsics that make a new array of another's elements, and array constructors.
#include "number.h"

// The result has its extents. Returns the number of its elements.
ROUTINE int64_t allocate_like(Array *result, const Array *source) {
  require_plain_type(source);
  take_type(result, source);
  allocate(result);
  return elements(result);
}

HELPER void put(const Array *result, int64_t to, const Array *source, int64_t from) {
  copy_bytes(result->base + to * result->element_bytes, element(source, from), result->element_bytes);
}

HELPER void take_extents(Array *result, const Array *source) {
  for (int d = 0; d < source->rank; d++) set_extent(result, d, extent(source, d));
}

void _FortranATranspose(Array *result, const Array *matrix, PLACE) {
  int64_t rows = extent(matrix, 1), columns = extent(matrix, 0);
  set_extent(result, 0, rows), set_extent(result, 1, columns);
  for (int64_t i = 0, count = allocate_like(result, matrix); i < count; i++) put(result, i, matrix, i / rows + i % rows * columns);
}

void _FortranAReshape(Array *result, const Array *source, const Array *shape, const Array *pad, const Array *order, PLACE) {
  for (int d = 0; d < result->rank; d++) set_extent(result, d, integer_at(shape, d));
  int64_t count = allocate_like(result, source), given = elements(source);
  if (count > given && !(pad && elements(pad))) fail(FAILED, "reshape has too few elements");
  for (int64_t i = 0; i < count; i++) {
    int64_t to = order ? 0 : i;
    for (int64_t d = 0, rest = i; order && d < result->rank; d++) {
      int along = dimension_of(result, integer_at(order, d));
      to += rest % extent(result, along) * elements_before(result, along), rest /= extent(result, along);
    }
    if (i < given) put(result, to, source, i);
    else put(result, to, pad, (i - given) % elements(pad));
  }
}

void _FortranASpread(Array *result, const Array *source, int dim, int64_t copies, PLACE) {
  int along = dimension_of(result, dim);
  for (int d = 0; d < result->rank; d++) set_extent(result, d, d == along ? copies : extent(source, d - (d > along)));
  int64_t step = elements_before(result, along);
  for (int64_t i = 0, count = allocate_like(result, source); i < count; i++) put(result, i, source, i % step + i / step / copies * step);
}

// The shifts are in an array, or else there is one for all lines.
ROUTINE void shift(Array *result, const Array *source, int dim, const Array *shifts, int64_t by, bool wraps, const Array *boundary) {
  int along = dimension_of(source, dim);
  take_extents(result, source);
  int64_t step = elements_before(source, along), length = extent(source, along);
  for (int64_t i = 0, count = allocate_like(result, source); i < count; i++) {
    int64_t line = i % step + i / step / length * step, place = i / step % length, from = place + (shifts ? integer_at(shifts, line) : by);
    if (wraps) from = (from % length + length) % length;
    if (from >= 0 && from < length) put(result, i, source, i + (from - place) * step);
    else if (boundary) put(result, i, boundary, line);
    else if (source->type == CHARACTER_2 || source->type == CHARACTER_4) fail(UNSUPPORTED, "eoshift of wide characters");
    else __builtin_memset(element(result, i), source->type == CHARACTER ? ' ' : 0, result->element_bytes);
  }
}

void _FortranACshift(Array *result, const Array *source, const Array *shifts, int dim, PLACE) { shift(result, source, dim, shifts, 0, true, NULL); }
void _FortranACshiftVector(Array *result, const Array *source, int64_t by, PLACE) { shift(result, source, 1, NULL, by, true, NULL); }

void _FortranAEoshift(Array *result, const Array *source, const Array *shifts, const Array *boundary, int dim, PLACE) {
  shift(result, source, dim, shifts, 0, false, boundary);
}

void _FortranAEoshiftVector(Array *result, const Array *source, int64_t by, const Array *boundary, PLACE) {
  shift(result, source, 1, NULL, by, false, boundary);
}

void _FortranAPack(Array *result, const Array *source, const Array *mask, const Array *vector, PLACE) {
  int64_t given = elements(source), chosen = 0, to = 0;
  for (int64_t i = 0; i < given; i++) chosen += is_chosen(mask, i);
  if (vector && extent(vector, 0) < chosen) fail(FAILED, "pack's vector= has too few elements");
  set_extent(result, 0, vector ? extent(vector, 0) : chosen);
  int64_t count = allocate_like(result, source);
  for (int64_t i = 0; i < given; i++)
    if (is_chosen(mask, i)) put(result, to++, source, i);
  for (; to < count; to++) put(result, to, vector, to);
}

void _FortranAUnpack(Array *result, const Array *vector, const Array *mask, const Array *field, PLACE) {
  take_extents(result, mask);
  for (int64_t i = 0, used = 0, count = allocate_like(result, vector); i < count; i++) {
    if (!is_chosen(mask, i)) put(result, i, field, i);
    else if (used < extent(vector, 0)) put(result, i, vector, used++);
    else fail(FAILED, "unpack's vector has too few elements");
  }
}

void _FortranATransferSize(Array *result, const Array *source, const Array *mold, PLACE, int64_t size) {
  if (result->rank) set_extent(result, 0, size);
  size_t room = allocate_like(result, mold) * mold->element_bytes, bytes = source->element_bytes;
  for (size_t i = 0, count = elements(source); i < count && i * bytes < room; i++)
    copy_bytes(result->base + i * bytes, element(source, i), MIN(bytes, room - i * bytes));
}

void _FortranATransfer(Array *result, const Array *source, const Array *mold, PLACE) {
  size_t each = MAX(mold->element_bytes, 1);
  _FortranATransferSize(result, source, mold, file, line, (elements(source) * source->element_bytes + each - 1) / each);
}

// Flang sets 80 bytes aside for this. If it knows the size, it has allocated the result.
typedef struct {
  Array *result;
  int64_t used, room;
  bool takes_length, grows;
} Constructor;

void _FortranAInitArrayConstructorVector(Constructor *c, Array *result, bool takes_length, PLACE) {
  *c = (Constructor){result, 0, result->base ? elements(result) : 0, takes_length, !result->base};
}

// Returns where the next elements go.
ROUTINE char *extend(Constructor *c, int64_t count) {
  Array *a = c->result;
  if (!a->base || c->used + count > c->room) {
    char *old = a->base;
    set_extent(a, 0, c->room = 2 * (c->used + count));
    allocate(a);
    if (old) copy_bytes(a->base, old, c->used * a->element_bytes), free(old);
  }
  c->used += count;
  if (c->grows) a->dimensions[0].extent = c->used;
  return a->base + (c->used - count) * a->element_bytes;
}

void _FortranAPushArrayConstructorSimpleScalar(Constructor *c, const void *value) { copy_bytes(extend(c, 1), value, c->result->element_bytes); }

void _FortranAPushArrayConstructorValue(Constructor *c, const Array *values) {
  require_plain_type(values);
  if (c->takes_length && !c->result->base) c->result->element_bytes = values->element_bytes;
  size_t count = elements(values), bytes = c->result->element_bytes, given = MIN(bytes, values->element_bytes);
  char *to = extend(c, count);
  for (size_t i = 0; i < count; i++, to += bytes) copy_bytes(to, element(values, i), given), pad_with_blanks(to, given, c->result);
}
