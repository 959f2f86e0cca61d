// The functions of the C library that compilers expect a GPU to have.
#include "hardware.h"

REPLACEABLE int memcmp(const void *left, const void *right, size_t bytes) {
  const unsigned char *a = left, *b = right;
  for (size_t i = 0; i < bytes; i++)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

REPLACEABLE size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

REPLACEABLE int strcmp(const char *left, const char *right) { return memcmp(left, right, strlen(left) + 1); }

REPLACEABLE void *calloc(size_t count, size_t size) {
  size_t bytes;
  void *memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
  return memory ? __builtin_memset(memory, 0, bytes) : NULL;
}
