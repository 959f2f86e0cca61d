// dot_product and matmul.
#include "number.h"

typedef struct {
  const Array *array;
  int64_t first, step;
} Line;

ROUTINE Number dot(Line x, Line y, int64_t count, bool conjugates) {
  Number sum = {};
  for (int64_t i = 0; i < count; i++) {
    Number left = number_at(x.array, x.first + i * x.step);
    if (conjugates) left.imaginary = -left.imaginary;
    sum = plus(sum, times(left, number_at(y.array, y.first + i * y.step)));
  }
  return is_logical(x.array) ? whole_number(sum.whole != 0) : sum;
}

HELPER Number dot_product(const Array *x, const Array *y) {
  if (extent(x, 0) != extent(y, 0)) fail(FAILED, "the arguments of dot_product have different sizes");
  return dot((Line){x, 0, 1}, (Line){y, 0, 1}, extent(x, 0), true);
}

#define DOT_PRODUCT(name, type, part) \
  type _FortranADotProduct##name(const Array *x, const Array *y, PLACE) { return dot_product(x, y).part; }

DOT_PRODUCT(Integer1, int8_t, whole) DOT_PRODUCT(Integer2, int16_t, whole) DOT_PRODUCT(Integer4, int32_t, whole)
DOT_PRODUCT(Integer8, int64_t, whole) DOT_PRODUCT(Real4, float, real) DOT_PRODUCT(Real8, double, real) DOT_PRODUCT(Logical, bool, whole)

void _FortranACppDotProductComplex4(void *result, const Array *x, const Array *y, PLACE) { store_number(result, COMPLEX_4, 0, dot_product(x, y)); }
void _FortranACppDotProductComplex8(void *result, const Array *x, const Array *y, PLACE) { store_number(result, COMPLEX_8, 0, dot_product(x, y)); }

// A vector is one row if it is on the left, and one column if it is on the right.
ROUTINE void multiply(Array *result, const Array *x, const Array *y, bool transposes_x) {
  int64_t rows = x->rank == 1 ? 1 : extent(x, transposes_x), columns = y->rank == 1 ? 1 : extent(y, 1), inner = extent(y, 0);
  if (extent(x, x->rank == 2 && !transposes_x) != inner) fail(FAILED, "the shapes of matmul's arguments do not fit");
  set_extent(result, 0, x->rank == 1 ? columns : rows);
  if (result->rank == 2) set_extent(result, 1, columns);
  allocate(result);
  for (int64_t column = 0; column < columns; column++)
    for (int64_t row = 0; row < rows; row++) {
      Line left = transposes_x ? (Line){x, row * inner, 1} : (Line){x, row, rows};
      set_number(result, row + column * rows, dot(left, (Line){y, column * inner, 1}, inner, false));
    }
}

#define MATMUL(types)                                                                                                  \
  void _FortranAMatmul##types(Array *result, const Array *x, const Array *y, PLACE) { multiply(result, x, y, false); } \
  void _FortranAMatmulTranspose##types(Array *result, const Array *x, const Array *y, PLACE) { multiply(result, x, y, true); }
#define MATMULS(x) MATMUL(x##Integer4) MATMUL(x##Integer8) MATMUL(x##Real4) MATMUL(x##Real8) MATMUL(x##Complex4) MATMUL(x##Complex8)

MATMULS(Integer4) MATMULS(Integer8) MATMULS(Real4) MATMULS(Real8) MATMULS(Complex4) MATMULS(Complex8) MATMUL(Logical4Logical4)
