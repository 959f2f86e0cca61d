#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uintptr_t base, begin;
  int64_t size, type;
  uintptr_t name;
} component;

typedef struct {
  component *items, *allocated;
  size_t count, capacity;
} components;

// expand_mapper lists the components that a mapper gives an item: in room if they fit, and otherwise
// in the result's allocated, which the caller frees.
components expand_mapper(component *room, size_t capacity, uintptr_t mapper, uintptr_t base, uintptr_t begin, int64_t size, int64_t type,
                         uintptr_t name);
