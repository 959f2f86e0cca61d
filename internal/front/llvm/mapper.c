#include "mapper.h"

components expand_mapper(component *room, size_t capacity, uintptr_t mapper, uintptr_t base, uintptr_t begin, int64_t size, int64_t type,
                         uintptr_t name) {
  components list = {.items = room, .capacity = capacity};
  ((void (*)(components *, uintptr_t, uintptr_t, int64_t, int64_t, uintptr_t))mapper)(&list, base, begin, size, type, name);
  list.items = NULL; // it may be Go's memory, which C must not hand on
  return list;
}
