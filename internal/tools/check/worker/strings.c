// The C library's copies and fills, as a checked image calls them. Compilers turn loops into these.
#include "access.h"

#include <string.h>

#include "../shadow.h"
#include "strand.h"

#define CALLER ((uintptr_t)__builtin_return_address(0))

// find returns the first byte of a range that has that shadow, or 0.
static uintptr_t find(uintptr_t address, size_t size, uint8_t state) {
  char *found = memchr((void *)shadow_of(address), state, size);
  return found ? (uintptr_t)found - DEVICE_SPAN : 0;
}

static bool is_all(const void *bytes, size_t size, uint8_t value) {
  return *(const uint8_t *)bytes == value && !memcmp(bytes, (const char *)bytes + 1, size - 1);
}

// is_checked reports whether a range has a shadow that is not all sound.
static bool is_checked(uintptr_t address, size_t size) {
  return size && has_shadow(address, size) && !is_all((void *)shadow_of(address), size, SHADOW_SOUND);
}

static void check_bounds(uintptr_t address, size_t size, bool writes, uintptr_t caller) {
  uintptr_t outside = is_workers_own(address) ? 0 : find(address, size, SHADOW_NOTHING);
  if (!outside) return;
  uintptr_t last = (uintptr_t)memrchr((void *)shadow_of(address), SHADOW_NOTHING, size) - DEVICE_SPAN;
  record(SHADOW_NOTHING, writes, outside, last, caller);
}

// check_read returns true if what is read is partly unfilled: a struct's padding, perhaps.
static bool check_read(uintptr_t address, size_t size, uintptr_t caller) {
  if (!is_checked(address, size)) return false;
  check_bounds(address, size, false, caller);
  uintptr_t stale = find(address, size, SHADOW_STALE);
  if (stale) record(SHADOW_STALE, false, stale, stale, caller);
  uintptr_t outdated = find(address, size, SHADOW_OUTDATED);
  if (outdated) record(SHADOW_OUTDATED, false, outdated, outdated, caller);
  if (!is_all((void *)shadow_of(address), size, SHADOW_UNFILLED) || !is_all((void *)address, size, POISON))
    return find(address, size, SHADOW_UNFILLED);
  record(SHADOW_UNFILLED, false, address, address + size - 1, caller);
  return false;
}

static void check_write(uintptr_t address, size_t size, uintptr_t caller) {
  if (!is_checked(address, size)) return;
  check_bounds(address, size, true, caller);
  uint8_t *shadow = (uint8_t *)shadow_of(address);
  if (!find(address, size, SHADOW_NOTHING))
    memset(shadow, SHADOW_SOUND, size);
  else
    for (size_t i = 0; i < size; i++)
      if (shadow[i] != SHADOW_NOTHING) shadow[i] = SHADOW_SOUND;
}

void *checked_memmove(void *target, const void *source, size_t size) {
  uintptr_t to = (uintptr_t)target, from = (uintptr_t)source;
  note_range(from, size, false, call_site), note_range(to, size, true, call_site);
  bool has_holes = check_read(from, size, CALLER);
  check_write(to, size, CALLER);
  memmove(target, source, size);
  if (has_holes && has_shadow(to, size) && !is_workers_own(to))
    for (size_t i = 0; i < size; i++)
      if (shadow_of(from)[i] == SHADOW_UNFILLED && shadow_of(to)[i] == SHADOW_SOUND && ((uint8_t *)to)[i] == POISON)
        shadow_of(to)[i] = SHADOW_UNFILLED;
  return target;
}

void *checked_memcpy(void *, const void *, size_t) __attribute__((alias("checked_memmove")));

void *checked_memset(void *target, int value, size_t size) {
  note_range((uintptr_t)target, size, true, call_site);
  check_write((uintptr_t)target, size, CALLER);
  return memset(target, value, size);
}
