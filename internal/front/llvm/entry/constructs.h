// Clang's structures, as far as the C entry points fill them in. Package llvm reads them.
#pragma once
#include <stdint.h>

typedef struct {
  int64_t count;
  void *bases, *begins, *sizes, *types, *names, *mappers;
} item_lists;

typedef struct {
  uint32_t version, count;
  void *bases, *begins, *sizes, *types, *names, *mappers;
  uint64_t trip_count, flags;
  uint32_t teams[3], threads[3], shared_bytes;
} kernel_arguments;

enum { ENTER_DATA = 1, EXIT_DATA, UPDATE };
