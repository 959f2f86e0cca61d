// The slow path of an instrumented access. It runs between two instructions of a kernel, so it calls
// no library and uses no vector register.
#include "../shadow.h"
#include "access.h"

#pragma GCC target("general-regs-only")

void record(uint8_t shadow, bool writes, uintptr_t first, uintptr_t last, uintptr_t return_address) {
  sighting_table *table = (sighting_table *)((char *)control + SCRATCH_OFFSET);
  uint64_t key = return_address << 8 | writes << 7 | shadow;
  for (unsigned turn = 0, hash = key * 0x9e3779b97f4a7c15 >> 40; turn < 32; turn++) {
    volatile sighting *slot = &table->slots[(hash + turn) % SIGHTING_SLOTS];
    if (!slot->key && __sync_bool_compare_and_swap(&slot->key, 0, key)) {
      slot->shadow = shadow, slot->writes = writes, slot->return_address = return_address;
      slot->address = slot->lowest = first, slot->highest = last;
      slot->ready = true;
      __sync_fetch_and_or(&table->pending, true);
      return;
    }
    if (slot->key != key) continue;
    if (!slot->ready) return;
    for (uintptr_t seen; first < (seen = slot->lowest);) __sync_bool_compare_and_swap(&slot->lowest, seen, first);
    for (uintptr_t seen; last > (seen = slot->highest);) __sync_bool_compare_and_swap(&slot->highest, seen, last);
    return;
  }
}

// Stacks and the device's heap are sound. Their shadow learns that a page at a time.
static void trust_page(uintptr_t address) {
  enum { PAGE = 4096 };
  volatile uint64_t *word = (uint64_t *)shadow_of(address & -PAGE);
  for (int i = 0; i < PAGE / 8; i++)
    if (!word[i]) word[i] = -1;
}

// These return a bit for each byte.
static uint64_t bytes_in_state(uintptr_t address, unsigned size, uint8_t state) {
  uint64_t bits = 0;
  for (unsigned i = 0; i < size; i++) bits |= (uint64_t)(shadow_of(address)[i] == state) << i;
  return bits;
}

static uint64_t poisoned_bytes(uintptr_t address, unsigned size) {
  uint64_t bits = 0;
  for (unsigned i = 0; i < size; i++) bits |= (uint64_t)(((volatile uint8_t *)address)[i] == POISON) << i;
  return bits;
}

static void record_bits(uint8_t shadow, bool writes, uintptr_t address, uint64_t bits, uintptr_t return_address) {
  if (bits) record(shadow, writes, address + __builtin_ctzll(bits), address + 63 - __builtin_clzll(bits), return_address);
}

// Padding is copied along with a struct, so only a load of nothing but unfilled bytes counts, or of a
// whole unfilled element where every element is used.
static uint64_t unfilled_bytes(uintptr_t address, unsigned size, int use) {
  uint64_t unfilled = bytes_in_state(address, size, SHADOW_UNFILLED);
  if (!unfilled || use == USE_BITS_LOAD || use == USE_BITS_UPDATE) return 0;
  uint64_t poisoned = poisoned_bytes(address, size);
  if (unfilled & ~poisoned)
    for (unsigned i = 0; i < size; i++)
      if ((unfilled & ~poisoned) >> i & 1) shadow_of(address)[i] = SHADOW_SOUND;
  unfilled &= poisoned;
  if (use == USE_DENSE_LOAD) return (unfilled & unfilled >> 1 & unfilled >> 2 & unfilled >> 3 & 0x1111111111111111) * 0xf;
  return unfilled == -1ull >> (64 - size) ? unfilled : 0;
}

static bool is_in_every_lane(uint64_t bits, unsigned size, unsigned lane) {
  for (unsigned i = 0; i < size; i += lane)
    if (!(bits >> i & ((1 << lane) - 1))) return false;
  return true;
}

// A sparse load may pass over the members that the host changed, unless it changed them all.
static void judge_stale(uintptr_t address, unsigned size, int use, uintptr_t return_address) {
  uint64_t stale = bytes_in_state(address, size, SHADOW_STALE);
  if (use != USE_SPARSE_LOAD || is_in_every_lane(stale, size, 4))
    record_bits(SHADOW_STALE, false, address, stale, return_address);
  else if (is_in_every_lane(stale, size, 8))
    record_bits(SHADOW_HALF_STALE, false, address, stale, return_address);
}

void judge_access(uintptr_t address, unsigned description, uintptr_t return_address) {
  unsigned size = description & 0xff, use = description >> 8;
  volatile uint8_t *shadow = shadow_of(address);
  if (!has_shadow(address, size)) return;
  if (use == USE_STORE && size % 4 == 0) { // the first write to fresh memory is the common case
    unsigned i = 0;
    for (volatile uint32_t *word = (uint32_t *)shadow; i < size && *word == SHADOW_UNFILLED * 0x01010101; i += 4) *word++ = -1;
    if (i == size) return;
  }
  uint64_t nothing = bytes_in_state(address, size, SHADOW_NOTHING);
  if (nothing && is_workers_own(address)) return trust_page(address), trust_page(address + size - 1);
  if (use != USE_MAY_STORE) record_bits(SHADOW_NOTHING, use >= USE_UPDATE, address, nothing, return_address);
  if (use < USE_STORE) {
    judge_stale(address, size, use, return_address);
    if (use != USE_SPARSE_LOAD) record_bits(SHADOW_OUTDATED, false, address, bytes_in_state(address, size, SHADOW_OUTDATED), return_address);
    record_bits(SHADOW_UNFILLED, false, address, unfilled_bytes(address, size, use), return_address);
  }
  for (unsigned i = 0; use >= USE_UPDATE && i < size; i++)
    if (shadow[i] == SHADOW_STALE || shadow[i] == SHADOW_OUTDATED || (shadow[i] == SHADOW_UNFILLED && use != USE_MAY_STORE)) shadow[i] = SHADOW_SOUND;
}
