// List-directed output. A statement gathers its line and prints it at once, so that threads do not mix their items.
#include "number.h"

#ifdef __NVPTX__
int vprintf(const char *format, void *arguments);
HELPER void print_text(const char *text) { vprintf("%s", &text); }
#else
int printf(const char *format, ...);
HELPER void print_text(const char *text) { printf("%s", text); }
#endif

typedef struct {
  uint32_t length;
  bool follows_text;
  char text[235];
} Output;

HELPER void flush_output(Output *out) {
  out->text[out->length] = 0, out->length = 0;
  print_text(out->text);
}

ROUTINE void put_character(Output *out, char c) {
  if (out->length == sizeof out->text - 1) flush_output(out);
  out->text[out->length++] = c;
}

ROUTINE void put_word(Output *out, const char *word) {
  while (*word) put_character(out, *word++);
}

ROUTINE void put_digits(Output *out, uint64_t value, uint64_t least_unit) {
  uint64_t unit = least_unit;
  while (value / unit >= 10) unit *= 10;
  for (; unit; unit /= 10) put_character(out, '0' + value / unit % 10);
}

HELPER double times_power_of_ten(double x, int exponent) {
  for (int step; exponent; exponent -= step) {
    step = MAX(MIN(exponent, 22), -22); // the greatest that is exact
    double power = 1;
    for (int i = 0; i < __builtin_abs(step); i++) power *= 10;
    x = step > 0 ? x * power : x / power;
  }
  return x;
}

// With 7 digits for real(4), and 15 for real(8).
ROUTINE void put_real(Output *out, double x, bool is_single) {
  if (x != x) return put_word(out, "NaN");
  if (__builtin_signbit(x)) put_character(out, '-'), x = -x;
  if (__builtin_isinf(x)) return put_word(out, "Inf");
  int decimals = is_single ? 6 : 14, exponent = 0;
  uint64_t unit = times_power_of_ten(1, decimals), digits = 0;
  if (x != 0) {
    __builtin_frexp(x, &exponent);
    exponent = __builtin_floor((exponent - 1) * 0.30102999566); // right, or too low
    while ((digits = times_power_of_ten(x, decimals - exponent) + 0.5) >= 10 * unit) exponent++;
  }
  put_digits(out, digits / unit, 1), put_character(out, '.'), put_digits(out, digits % unit, unit / 10);
  put_word(out, exponent < 0 ? "E-" : "E+"), put_digits(out, __builtin_abs(exponent), 10);
}

ROUTINE bool put_number(Output *out, TypeCode type, Number value) {
  const Array *kind = &(Array){.type = type};
  put_character(out, ' '), out->follows_text = false;
  if (is_logical(kind)) {
    put_character(out, value.whole ? 'T' : 'F');
  } else if (is_integer(kind)) {
    if (value.real < 0) put_character(out, '-');
    put_digits(out, value.real < 0 ? -value.whole : value.whole, 1);
  } else if (is_complex(kind)) {
    put_character(out, '('), put_real(out, value.real, type == COMPLEX_4);
    put_character(out, ','), put_real(out, value.imaginary, type == COMPLEX_4), put_character(out, ')');
  } else {
    put_real(out, value.real, type == REAL_4);
  }
  return true;
}

Output *_FortranAioBeginExternalListOutput(int unit, PLACE) {
  enum { ERROR_UNIT = 0, OUTPUT_UNIT = 6 };
  if (unit != OUTPUT_UNIT && unit != ERROR_UNIT) __ferry_fail_at(UNSUPPORTED, c_text("a write to a file"), 0, file, line);
  Output *out = needed(malloc(sizeof *out));
  out->length = 0, out->follows_text = false;
  return out;
}

int _FortranAioEndIoStatement(Output *out) {
  put_character(out, '\n'), flush_output(out), free(out);
  return 0;
}

bool _FortranAioOutputAscii(Output *out, const char *text, size_t length) {
  if (!out->follows_text) put_character(out, ' ');
  for (size_t i = 0; i < length; i++) put_character(out, text[i]);
  return out->follows_text = true;
}

bool _FortranAioOutputLogical(Output *out, bool value) { return put_number(out, LOGICAL_1, whole_number(value)); }
bool _FortranAioOutputInteger8(Output *out, int8_t value) { return put_number(out, INTEGER_8, whole_number(value)); }
bool _FortranAioOutputInteger16(Output *out, int16_t value) { return put_number(out, INTEGER_8, whole_number(value)); }
bool _FortranAioOutputInteger32(Output *out, int32_t value) { return put_number(out, INTEGER_8, whole_number(value)); }
bool _FortranAioOutputInteger64(Output *out, int64_t value) { return put_number(out, INTEGER_8, whole_number(value)); }
bool _FortranAioOutputReal32(Output *out, float value) { return put_number(out, REAL_4, (Number){0, value}); }
bool _FortranAioOutputReal64(Output *out, double value) { return put_number(out, REAL_8, (Number){0, value}); }
bool _FortranAioOutputComplex32(Output *out, float real, float imaginary) { return put_number(out, COMPLEX_4, (Number){0, real, imaginary}); }
bool _FortranAioOutputComplex64(Output *out, double real, double imaginary) { return put_number(out, COMPLEX_8, (Number){0, real, imaginary}); }

bool _FortranAioOutputDescriptor(Output *out, const Array *a) {
  for (int64_t i = 0, count = elements(a); i < count; i++) {
    if (a->type == CHARACTER) _FortranAioOutputAscii(out, element(a, i), a->element_bytes);
    else put_number(out, a->type, number_at(a, i));
  }
  return true;
}
