// What the checker tells the worker about an operation, and what it learns of the operation's accesses.
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { MOST_UNORDERED = 256 };

// A checked_operation is a kernel, or a copy if it has a size. Operations are numbered from 1 as they start.
typedef struct {
  uint32_t number;
  bool finds_races;
  bool sees_threads; // the program can tell how many a team has
  bool writes;
  uintptr_t address, size;
  uint32_t unordered_count;
  uint32_t unordered[MOST_UNORDERED]; // earlier operations that nothing puts before this one, in ascending order
} checked_operation;

// An instrumented access describes itself in a word. The instrument package has the same layout.
enum {
  NOTE_GUARDED = 1 << 8, // it is atomic, or under a lock; the bits below are for the bytes that it touches
  NOTE_SITE_SHIFT = 9,   // the site numbers the instruction; 0 is a copy
  NOTE_SIZE_SHIFT = 32, // 0 for a call of memcpy or its kin
  NOTE_WRITES_SHIFT = 40,
  NOTE_SYNC_SHIFT = 41,
};

// What an atomic instruction or a lock may order after another thread's earlier work.
enum { ORDERS_NOTHING, ORDERS_READS, ORDERS_ALL };

enum { RACE_SLOTS = 1024, RACES_OFFSET = 256 << 10 };

// A race is two accesses to the same bytes that nothing orders. The other one came first.
typedef struct {
  uint64_t key; // 0 in a free slot
  uint32_t ready;
  uint32_t site, other_site, operation, other_operation;
  bool writes, other_writes, across_teams;
  bool in_stack; // of the thread that started the region
  uintptr_t address;
  uintptr_t region; // the function of a region that was given the variable, or 0
  uint32_t parameter;
} race;

// The table is RACES_OFFSET after the sightings, and is used as theirs is.
typedef struct {
  uintptr_t written; // the device's written_list
  uint32_t pending;
  race slots[RACE_SLOTS];
} race_table;

enum { CHUNK_BYTES = 512 };

typedef struct {
  uintptr_t address;
  uint32_t operation;
  bool was_read; // the kernel also read the first bytes that it wrote there
  uint64_t bits[CHUNK_BYTES / 64]; // one for each byte
} written_chunk;

// The chunks follow this header. The three are counts since the start, and the list begins with chunk number `first`.
typedef struct {
  uint64_t first, published, consumed;
} written_list;
