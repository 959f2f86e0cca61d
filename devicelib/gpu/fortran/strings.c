// The intrinsics on strings of the default kind.
#include "array.h"

int _FortranACharacterCompareScalar1(const uint8_t *x, const uint8_t *y, size_t x_length, size_t y_length) {
  for (size_t i = 0; i < MAX(x_length, y_length); i++) {
    int left = i < x_length ? x[i] : ' ', right = i < y_length ? y[i] : ' ';
    if (left != right) return left < right ? -1 : 1;
  }
  return 0;
}

size_t _FortranALenTrim1(const char *text, size_t length) {
  while (length && text[length - 1] == ' ') length--;
  return length;
}

size_t _FortranAIndex1(const uint8_t *text, size_t length, const uint8_t *part, size_t part_length, bool back) {
  for (size_t i = 0; i + part_length <= length; i++) {
    size_t at = back ? length - part_length - i : i;
    if (!_FortranACharacterCompareScalar1(text + at, part, part_length, part_length)) return at + 1;
  }
  return 0;
}

ROUTINE size_t first_place(const uint8_t *text, size_t length, const uint8_t *set, size_t set_length, bool back, bool in_set) {
  for (size_t i = 0; i < length; i++) {
    size_t at = back ? length - 1 - i : i;
    if ((_FortranAIndex1(set, set_length, text + at, 1, false) != 0) == in_set) return at + 1;
  }
  return 0;
}

size_t _FortranAScan1(const uint8_t *text, size_t length, const uint8_t *set, size_t set_length, bool back) {
  return first_place(text, length, set, set_length, back, true);
}

size_t _FortranAVerify1(const uint8_t *text, size_t length, const uint8_t *set, size_t set_length, bool back) {
  return first_place(text, length, set, set_length, back, false);
}

HELPER void allocate_text(Array *result, const Array *source, size_t length) {
  if (source->type != CHARACTER) fail(UNSUPPORTED, "a Fortran intrinsic on wide characters");
  result->element_bytes = length;
  for (int d = 0; d < source->rank; d++) set_extent(result, d, extent(source, d));
  allocate(result);
}

void _FortranATrim(Array *result, const Array *text, PLACE) {
  allocate_text(result, text, _FortranALenTrim1(text->base, text->element_bytes));
  copy_bytes(result->base, text->base, result->element_bytes);
}

void _FortranARepeat(Array *result, const Array *text, int64_t copies, PLACE) {
  if (copies < 0) fail(FAILED, "repeat has a negative count");
  allocate_text(result, text, copies * text->element_bytes);
  for (int64_t i = 0; i < copies; i++) copy_bytes(result->base + i * text->element_bytes, text->base, text->element_bytes);
}

// Either way the blanks at one end go round to the other.
ROUTINE void adjust(Array *result, const Array *texts, bool to_left) {
  size_t length = texts->element_bytes;
  allocate_text(result, texts, length);
  for (int64_t i = 0, count = elements(texts); i < count; i++) {
    char *from = element(texts, i), *to = element(result, i);
    size_t cut = to_left ? 0 : _FortranALenTrim1(from, length);
    while (to_left && cut < length && from[cut] == ' ') cut++;
    copy_bytes(to, from + cut, length - cut), copy_bytes(to + length - cut, from, cut);
  }
}

void _FortranAAdjustl(Array *result, const Array *texts, PLACE) { adjust(result, texts, true); }
void _FortranAAdjustr(Array *result, const Array *texts, PLACE) { adjust(result, texts, false); }
