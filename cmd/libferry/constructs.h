// Clang's structures, as far as the C entry points fill them in. Package abi reads them.
#pragma once
#include <stddef.h>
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

typedef struct {
  uintptr_t base, begin;
  int64_t size, type;
  uintptr_t name;
} component;

typedef struct {
  component *items, *allocated;
  size_t count, capacity;
} components;

enum { ENTER_DATA = 1, EXIT_DATA, UPDATE };

// expand_mapper lists the components that a mapper gives an item: in room if they fit, and otherwise
// in the result's allocated, which the caller frees.
components expand_mapper(component *room, size_t capacity, uintptr_t mapper, uintptr_t base, uintptr_t begin, int64_t size, int64_t type,
                         uintptr_t name);
