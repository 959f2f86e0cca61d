// The slow path of the host's probes. It runs between two of the program's instructions, so it uses no vector
// register unless it has saved them.
#define _GNU_SOURCE
#include <execinfo.h>
#include <pthread.h>
#include <unistd.h>

#include "../vectors.h"
#include "marks.h"

#pragma GCC target("general-regs-only")

enum { UNIT = 1 << UNIT_BITS, ALL_BUT_BLOCK_END = (1 << PLANE_BLOCK_END) - 1, EACH_PLANE = 0x01010101 };

host_watch watch;
__thread host_thread watched_thread = {.stack_mark = UINTPTR_MAX};

static uintptr_t folded(uintptr_t address) { return address & ((1ull << ADDRESS_BITS) - 1); }
static volatile uint32_t *marks_of(uintptr_t address) { return watch.marks + folded(address) / 8; }
static volatile uint8_t *summary_of(uintptr_t address) { return watch.summary + folded(address) / UNIT; }

static uint32_t bytes_within(uintptr_t granule, uintptr_t begin, uintptr_t end) {
  return 0xff << (begin > granule ? begin - granule : 0) & 0xff >> (end < granule + 8 ? granule + 8 - end : 0);
}

// next_marked returns the first granule from address on whose unit claims some of those marks, or end.
static uintptr_t next_marked(uintptr_t address, uintptr_t end, uint8_t kinds) {
  while (address < end && !(*summary_of(address) & kinds)) {
    bool are_eight_clear = address % (8 * UNIT) == 0 && !(*(volatile uint64_t *)summary_of(address) & kinds * 0x0101010101010101);
    address = (address & -UNIT) + (are_eight_clear ? 8 : 1) * UNIT;
  }
  return address < end ? address & -8 : end;
}

static bool is_unit_clear(uintptr_t unit) {
  uint32_t all = 0;
  for (int i = 0; i < UNIT / 8; i++) all |= marks_of(unit)[i];
  return !(all & ALL_BUT_BLOCK_END);
}

// tidy spares later accesses the slow path. Whoever marks writes the summary last, so a mark that comes meanwhile is seen.
static void tidy(uintptr_t address) {
  if (!(*summary_of(address) & SOME_MARK) || !is_unit_clear(address & -UNIT)) return;
  __sync_fetch_and_and(summary_of(address), ~SOME_MARK);
  if (!is_unit_clear(address & -UNIT)) __sync_fetch_and_or(summary_of(address), SOME_MARK);
}

static void trace(void *sighting) {
  watched_thread.is_unwatched = true;
  backtrace(((host_sighting *)sighting)->frames, HOST_FRAMES);
  watched_thread.is_unwatched = false;
}

// One instruction of a library may read several variables, so each has a few slots.
static void record(uintptr_t granule, uint32_t marks, bool writes, uintptr_t origin) {
  enum { SLOTS_EACH = 8, NEAR = 256 };
  for (unsigned turn = 0, hash = origin * 0x9e3779b97f4a7c15 >> 40; turn < SLOTS_EACH; turn++) {
    volatile host_sighting *slot = &watch.slots[(hash + turn) % HOST_SLOTS];
    if (slot->origin == origin && granule - slot->granule < NEAR) return;
    if (slot->origin || !__sync_bool_compare_and_swap(&slot->origin, 0, origin)) continue;
    slot->granule = granule, slot->marks = marks, slot->writes = writes, slot->contents = *(volatile uint64_t *)granule;
    for (int i = 0; i < HOST_FRAMES; i++) slot->frames[i] = 0;
    keeping_vectors(trace, (void *)slot);
    slot->ready = true;
    __sync_fetch_and_or(&watch.pending, true);
    return;
  }
}

void host_access(uintptr_t address, size_t size, unsigned use, uintptr_t origin) {
  uint32_t forbidding = 1 << PLANE_INCOMING | (use & HOST_READS ? 1 << PLANE_STALE : 0) | (use & HOST_WRITES ? 1 << PLANE_IN_USE : 0);
  uintptr_t end = address + size;
  for (uintptr_t granule = address; (granule = next_marked(granule, end, SOME_MARK)) < end; granule += 8) {
    uint32_t marks = *marks_of(granule), bytes = bytes_within(granule, address, end);
    if (marks & bytes * forbidding && !watched_thread.is_unwatched) record(granule, marks & bytes * forbidding, use & HOST_WRITES, origin);
    if (use & HOST_WRITES && marks & bytes << PLANE_STALE) marks = __sync_and_and_fetch(marks_of(granule), ~(bytes << PLANE_STALE));
    if (!(marks & ALL_BUT_BLOCK_END) && (granule + 8) % UNIT == 0) tidy(granule);
  }
}

void host_forget(uintptr_t address, size_t size) {
  uintptr_t end = address + size;
  for (uintptr_t granule = address; (granule = next_marked(granule, end, SOME_MARK | SOME_BLOCK_END)) < end; granule += 8) {
    uint32_t ended = bytes_within(granule, address, end) * EACH_PLANE;
    if (*marks_of(granule) & ended) __sync_fetch_and_and(marks_of(granule), ~ended);
    if ((granule + 8) % UNIT == 0) tidy(granule);
  }
}

void host_mark_block_end(uintptr_t address) {
  __sync_fetch_and_or(marks_of(address), 1u << PLANE_BLOCK_END << address % 8);
  if (!(*summary_of(address) & SOME_BLOCK_END)) __sync_fetch_and_or(summary_of(address), SOME_BLOCK_END);
}

__attribute__((visibility("hidden"))) void host_probed(uintptr_t address, unsigned description, uintptr_t origin) {
  if (!(description & HOST_RETURNS)) return host_access(address, description & 0xff, description, origin);
  if (address >= watched_thread.stack_end) return; // it is on another stack, as a signal's handler may be
  host_forget(watched_thread.stack_mark, address - watched_thread.stack_mark);
  watched_thread.stack_mark = address;
}

static host_thread *first_thread;

void host_watch_stack(uintptr_t address) {
  host_thread *own = &watched_thread;
  pthread_attr_t attributes;
  if (!own->stack_end && !pthread_getattr_np(pthread_self(), &attributes)) {
    pthread_attr_getstack(&attributes, (void **)&own->stack, &own->stack_end);
    own->stack_end += own->stack;
    pthread_attr_destroy(&attributes);
    if (gettid() == getpid()) first_thread = own;
  }
  if (first_thread && address >= first_thread->stack) own = first_thread;
  if (own->stack <= address && address < own->stack_end && address < own->stack_mark) own->stack_mark = address;
}

host_watch *host_state(void) { return &watch; }
uintptr_t host_slow_path(void) { return (uintptr_t)host_probe; }
intptr_t host_thread_offset(void) { return (char *)&watched_thread - (char *)__builtin_thread_pointer(); }
