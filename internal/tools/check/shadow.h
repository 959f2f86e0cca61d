// What the checker shares with the worker. Each byte of a device's addresses has a shadow byte,
// DEVICE_SPAN above it, that says what a kernel may do there.
#pragma once
#include <stdint.h>

enum {
  SHADOW_NOTHING = 0,  // no mapping or allocation has the byte
  SHADOW_UNFILLED = 1, // nothing is known to have written it
  SHADOW_STALE = 2,    // the host's copy has changed
  SHADOW_HALF_STALE = 3, // only in a sighting: each word is stale in part, which matters if it is one number
  SHADOW_OUTDATED = 4, // it came from host memory that lacked a kernel's result
  SHADOW_SOUND = 0xff,
  // Unfilled memory holds this, so that a write by code that is not instrumented still shows.
  POISON = 0xfb,
};

// An instrumented access passes its size, and one of these above it. The instrument package has the same list.
enum { USE_LOAD, USE_DENSE_LOAD, USE_SPARSE_LOAD, USE_BITS_LOAD, USE_UPDATE, USE_BITS_UPDATE, USE_STORE, USE_MAY_STORE };

enum { SIGHTING_SLOTS = 1024 };

// A sighting is one instruction's accesses to one kind of unsound byte.
typedef struct {
  uint64_t key; // 0 in a free slot
  uint32_t ready;
  uint8_t shadow, writes;
  uintptr_t return_address;
  uintptr_t address;         // the first unsound byte that was seen
  uintptr_t lowest, highest; // of all that were
} sighting;

// The table is at the device's SCRATCH_OFFSET. Kernels fill slots, and the checker empties them.
typedef struct {
  uint32_t pending;
  sighting slots[SIGHTING_SLOTS];
} sighting_table;
