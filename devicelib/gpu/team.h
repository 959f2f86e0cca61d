// The state of a team, and what a thread can ask of it.
//
// In an SPMD kernel all of a block's threads run the serial code alike. In a generic kernel the main thread,
// which has the last warp to itself, runs it alone, and hands parallel regions to the workers before it.
// Either way, the members of a region are the block's first threads. A region inside another has one thread.
//
// Wherever several threads write a variable here, they write the same value, with a barrier before they write
// another. Each thread so reads what it wrote itself, which lets the optimizer keep that in a register.
#pragma once
#include "host.h"

enum { MODE_GENERIC = 1, MODE_SPMD = 2 }; // both, if the optimizer made a generic kernel SPMD

// The hidden argument of a kernel that reduces across teams. The host starts the counters at zero.
typedef struct {
  void *records_since_23, *records; // one for each team; the host sets the one that the kernel's compiler expects
  uint32_t arrivals[60];
} Launch;

typedef struct {
  uint32_t kind;
  int32_t chunk;
} Schedule;

static SHARED uint8_t mode;
static SHARED bool may_nest;
static Launch *SHARED launch;

static SHARED bool in_region;
// How many threads run the region, or else the serial code. ALL is a constant that the optimizer can follow.
static SHARED uint32_t some_members;
enum { ALL = 0 };
// The regions around each thread, less the outermost. It is kept only if the kernel may nest them.
static SHARED uint8_t inner_regions[MOST_THREADS];

// What the program has set, or 0.
static SHARED uint32_t wanted_threads;
static SHARED Schedule wanted_schedule;

HELPER bool is_spmd(void) { return mode & MODE_SPMD; }
HELPER uint32_t main_thread(void) { return (block_size() - 1) & -warp_size(); }
HELPER uint32_t workers(void) { return block_size() > warp_size() ? block_size() - warp_size() : 0; }
HELPER uint32_t thread_limit(void) { return is_spmd() ? block_size() : MAX(workers(), 1); }
// The main thread does not run beside the first worker, so it can take that one's number.
HELPER uint32_t own_number(void) { return !is_spmd() && block_thread() == main_thread() ? 0 : block_thread(); }

HELPER uint32_t members(void) { return some_members == ALL ? block_size() : some_members; }
HELPER uint32_t nesting(void) { return may_nest ? inner_regions[own_number()] : 0; }
HELPER bool is_alone(void) { return !in_region || nesting(); }
HELPER uint32_t team_size(void) { return is_alone() ? 1 : members(); }
HELPER uint32_t thread_number(void) { return is_alone() ? 0 : own_number(); }

// Returns how many threads a region's clauses and the settings allow it, or ALL.
HELPER uint32_t allowed_threads(bool condition, int32_t asked) {
  uint32_t most = !condition ? 1 : asked > 0 ? asked : wanted_threads;
  return most && most < thread_limit() ? most : ALL;
}

HELPER uint32_t count_of(uint32_t allowed) { return allowed == ALL ? thread_limit() : allowed; }

HELPER Lanes member_lanes(void) { return first_lanes(MIN(members() - warp() * warp_size(), warp_size())); }

// Waits for all the members. The thread is in no inner region.
HELPER void members_barrier(void);

HELPER void team_barrier(void) {
  if (!nesting()) members_barrier();
}

// Each file with state of its own prepares it when a kernel starts.
HELPER void start_barriers(void);
HELPER void start_locals(void);
HELPER void start_loops(void);
HELPER void start_tasks(void);

// A worker's life in a generic kernel, and its end.
HELPER void serve_regions(void);
HELPER void dismiss_workers(void);

void *__kmpc_alloc_shared(size_t);
void __kmpc_free_shared(void *, size_t);
