// The terminator falls one byte past the section, inside the word that holds its end.
// expect: out-of-bounds 1 byte past text[13] one_char_too_many.c:8
#include <stdlib.h>

int main(void) {
  char *text = calloc(32, 1);

#pragma omp target map(tofrom : text[0 : 13])
  text[13] = 0;
  return 0;
}
