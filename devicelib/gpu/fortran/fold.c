// The intrinsics that make one value of a whole array, or of each line along a dimension.
#include "number.h"

typedef enum { SUM, PRODUCT, ALL_BITS, ANY_BITS, ODD_BITS, NORM, GREATEST, LEAST, FIND } Operation;

typedef struct {
  Operation operation;
  const Array *array, *mask, *sought;
  bool wants_place, back;
} Fold;

// The sum of squares is in `real`, in units of the greatest magnitude so far, so that it cannot overflow.
HELPER Number with_square(Number sum, double value) {
  double size = __builtin_fabs(value), unit = sum.imaginary;
  if (size > unit) return (Number){0, 1 + sum.real * (unit / size) * (unit / size), size};
  if (size != 0) sum.real += size == unit ? 1 : (size / unit) * (size / unit);
  return sum;
}

HELPER bool is_better(const Fold *f, Number value, Number best) {
  if (best.real != best.real) return f->back || value.real == value.real;
  Number low = f->operation == GREATEST ? best : value, high = f->operation == GREATEST ? value : best;
  if (is_integer(f->array)) return (int64_t)low.whole < (int64_t)high.whole || (f->back && low.whole == high.whole);
  return low.real < high.real || (f->back && low.real == high.real);
}

HELPER bool is_sought(const Fold *f, Number value) {
  Number sought = number_at(f->sought, 0);
  if (is_integer(f->array) && is_integer(f->sought)) return value.whole == sought.whole;
  bool is_single = f->array->type != REAL_8 && f->array->type != COMPLEX_8 && f->sought->type != REAL_8 && f->sought->type != COMPLEX_8;
  return (is_single ? (float)value.real == (float)sought.real : value.real == sought.real) && value.imaginary == sought.imaginary;
}

HELPER Number of_no_elements(const Fold *f) {
  uint64_t most = UINT64_MAX >> (65 - 8 * MIN(f->array->element_bytes, 8));
  double huge = f->array->type == REAL_4 ? __FLT_MAX__ : __DBL_MAX__;
  if (f->operation == GREATEST) return (Number){~most, -huge};
  if (f->operation == LEAST) return (Number){most, huge};
  if (f->operation == ALL_BITS) return whole_number(is_logical(f->array) ? 1 : -1);
  return whole_number(f->operation == PRODUCT);
}

// A place counts from 1, and is 0 if there is none.
ROUTINE Number fold_line(const Fold *f, int64_t first, int64_t step, int64_t count) {
  Number result = of_no_elements(f);
  int64_t place = 0;
  for (int64_t i = 0; i < count; i++) {
    if (!is_chosen(f->mask, first + i * step)) continue;
    Number value = number_at(f->array, first + i * step);
    switch (f->operation) {
    case SUM: result = plus(result, value); break;
    case PRODUCT: result = times(result, value); break;
    case ALL_BITS: result.whole &= value.whole; break;
    case ANY_BITS: result.whole |= value.whole; break;
    case ODD_BITS: result.whole ^= value.whole; break;
    case NORM: result = with_square(result, value.real); break;
    case FIND: place = (!place || f->back) && is_sought(f, value) ? i + 1 : place; break;
    default:
      if (!place || is_better(f, value, result)) result = value, place = i + 1;
    }
  }
  if (f->operation == NORM) result.real = result.imaginary * __builtin_sqrt(result.real);
  return f->wants_place ? whole_number(place) : result;
}

HELPER Number fold_all(Fold f) {
  if (f.mask && f.mask->rank && !have_same_shape(f.mask, f.array)) fail(FAILED, "mask= has another shape than the array");
  return fold_line(&f, 0, 1, elements(f.array));
}

// Flang has given each result its type and rank.
ROUTINE void fold_along(Array *result, int dim, Fold f) {
  if (f.mask && f.mask->rank && !have_same_shape(f.mask, f.array)) fail(FAILED, "mask= has another shape than the array");
  int along = dimension_of(f.array, dim);
  for (int d = 0; d < result->rank; d++) set_extent(result, d, extent(f.array, d + (d >= along)));
  allocate(result);
  int64_t step = elements_before(f.array, along), length = extent(f.array, along);
  for (int64_t i = 0, count = elements(result); i < count; i++) set_number(result, i, fold_line(&f, i % step + i / step * step * length, step, length));
}

ROUTINE void locate(Array *result, Fold f) {
  set_extent(result, 0, f.array->rank);
  allocate(result);
  uint64_t place = fold_all(f).whole, number = place - 1;
  for (int d = 0; d < f.array->rank; d++) {
    set_number(result, d, whole_number(place ? number % extent(f.array, d) + 1 : 0));
    if (place) number /= extent(f.array, d);
  }
}

#define WHOLE(name, type, part, operation) \
  type _FortranA##name(const Array *a, PLACE, int dim, const Array *mask) { return fold_all((Fold){operation, a, mask}).part; }
#define INTEGERS(name, operation)                                                       \
  WHOLE(name##1, int8_t, whole, operation) WHOLE(name##2, int16_t, whole, operation)    \
  WHOLE(name##4, int32_t, whole, operation) WHOLE(name##8, int64_t, whole, operation)
#define BY_LINES(name, operation)                                                                   \
  void _FortranA##name##Dim(Array *result, const Array *a, int dim, PLACE, const Array *mask) {  \
    fold_along(result, dim, (Fold){operation, a, mask});                                         \
  }
#define BITWISE(name, operation) INTEGERS(name, operation) BY_LINES(name, operation)
#define NUMERIC(name, operation) \
  INTEGERS(name##Integer, operation) WHOLE(name##Real4, float, real, operation) WHOLE(name##Real8, double, real, operation) BY_LINES(name, operation)
#define COMPLEX(name, kind, operation)                                                               \
  void _FortranACpp##name##Complex##kind(void *result, const Array *a, PLACE, int dim, const Array *mask) { \
    store_number(result, COMPLEX_##kind, 0, fold_all((Fold){operation, a, mask}));                   \
  }
#define UNMASKED(name, type, part, operation) \
  type _FortranA##name(const Array *a, PLACE, int dim) { return fold_all((Fold){operation, a}).part; }
#define UNMASKED_BY_LINES(name, operation) \
  void _FortranA##name##Dim(Array *result, const Array *a, int dim, PLACE) { fold_along(result, dim, (Fold){operation, a}); }
#define LOGICAL(name, operation) UNMASKED(name, bool, whole, operation) UNMASKED_BY_LINES(name, operation)
#define PLACE_IN(name, operation)                                                               \
  void _FortranA##name(Array *result, const Array *a, int kind, PLACE, const Array *mask, bool back) { \
    locate(result, (Fold){operation, a, mask, NULL, true, back});                               \
  }
#define PLACES(name, operation)                                                                                      \
  PLACE_IN(name##Integer1, operation) PLACE_IN(name##Integer2, operation) PLACE_IN(name##Integer4, operation)        \
  PLACE_IN(name##Integer8, operation) PLACE_IN(name##Real4, operation) PLACE_IN(name##Real8, operation)              \
  void _FortranA##name##Dim(Array *result, const Array *a, int kind, int dim, PLACE, const Array *mask, bool back) { \
    fold_along(result, dim, (Fold){operation, a, mask, NULL, true, back});                                           \
  }

NUMERIC(Sum, SUM) COMPLEX(Sum, 4, SUM) COMPLEX(Sum, 8, SUM)
NUMERIC(Product, PRODUCT) COMPLEX(Product, 4, PRODUCT) COMPLEX(Product, 8, PRODUCT)
NUMERIC(Maxval, GREATEST) PLACES(Maxloc, GREATEST)
NUMERIC(Minval, LEAST) PLACES(Minloc, LEAST)
BITWISE(IAll, ALL_BITS) BITWISE(IAny, ANY_BITS) BITWISE(IParity, ODD_BITS)
LOGICAL(All, ALL_BITS) LOGICAL(Any, ANY_BITS) LOGICAL(Parity, ODD_BITS)
UNMASKED(Norm2_4, float, real, NORM) UNMASKED(Norm2_8, double, real, NORM) UNMASKED_BY_LINES(Norm2, NORM)
UNMASKED(Count, int64_t, whole, SUM)

void _FortranACountDim(Array *result, const Array *a, int dim, int kind, PLACE) { fold_along(result, dim, (Fold){SUM, a}); }

void _FortranAFindloc(Array *result, const Array *a, const Array *sought, int kind, PLACE, const Array *mask, bool back) {
  locate(result, (Fold){FIND, a, mask, sought, true, back});
}

void _FortranAFindlocDim(Array *result, const Array *a, const Array *sought, int kind, int dim, PLACE, const Array *mask, bool back) {
  fold_along(result, dim, (Fold){FIND, a, mask, sought, true, back});
}
