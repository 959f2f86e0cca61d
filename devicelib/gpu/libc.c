// The functions of the C library that compilers expect a GPU to have.
#include "hardware.h"

#ifdef __NVPTX__
int vprintf(const char *format, void *arguments); // the driver's
// Clang 19 packs printf's arguments for this. Later ones call vprintf.
INLINE int __llvm_omp_vprintf(const char *format, void *arguments, uint32_t bytes) { return vprintf(format, arguments); }
#else
// AMD's printf is in LLVM's C library for GPUs. Without it, a call prints nothing and says that it failed.
int __llvm_omp_vprintf(const char *format, void *arguments, uint32_t bytes) { return -1; }
REPLACEABLE int printf(const char *format, ...) { return -1; }
#endif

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
