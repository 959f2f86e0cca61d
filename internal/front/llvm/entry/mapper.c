#include "../mapper.h"

#include <stdlib.h>
#include <string.h>

#include "_cgo_export.h"

// A mapper calls these once for each component, which is too often to enter Go.
int64_t ferry___tgt_mapper_num_components(components *list) { return list->count; }

static void grow(components *list) {
  list->capacity = 2 * list->capacity + 16;
  component *larger = realloc(list->allocated, list->capacity * sizeof(component));
  if (!larger) ferryHostIsFull();
  if (!list->allocated && list->count) memcpy(larger, list->items, list->count * sizeof(component));
  list->items = list->allocated = larger;
}

void ferry___tgt_push_mapper_component(components *list, void *base, void *begin, int64_t size, int64_t type, void *name) {
  if (list->count == list->capacity) grow(list);
  list->items[list->count++] = (component){(uintptr_t)base, (uintptr_t)begin, size, type, (uintptr_t)name};
}
