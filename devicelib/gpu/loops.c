// Loops that are shared among teams or threads. The compilers number a loop's iterations upwards by one.
//
// Which thread gets an iteration never depends on timing, so a floating-point sum is the same in every run.
#include "team.h"

// The compilers' kinds of schedule. Each has a twin, for a loop with an ordered clause, that is ORDERED higher.
enum {
  STATIC_CHUNKS = 33, STATIC = 34, RUNTIME = 37, SIMD_CHUNKS = 45, DISTRIBUTE_CHUNKS = 91,
  ACROSS_TEAMS = 93, // clang 23 has the threads of all teams share some combined loops
  ORDERED = 32, FIRST_ORDERED = 65, MODIFIERS = 3 << 29,
};

// The loop that the members take chunks of.
static SHARED uint64_t loop_first, loop_last, loop_chunk; // a chunk of 0 means one share for each thread
static SHARED bool loop_is_ordered;
// The iterations depend on each other, through ordered(n), so the first thread runs them all.
static SHARED bool loop_is_serial;

HELPER void start_loops(void) { loop_is_serial = false; }

static void set_serial(bool is_serial) {
  if (team_size() == 1) return;
  members_barrier();
  loop_is_serial = is_serial;
}

void __kmpc_doacross_init(void *location, int32_t thread, int32_t dimensions, void *bounds) { set_serial(true); }
void __kmpc_doacross_fini(void *location, int32_t thread) { set_serial(false); }
INLINE void __kmpc_doacross_wait(void *location, int32_t thread, int64_t *iteration) {}
INLINE void __kmpc_doacross_post(void *location, int32_t thread, int64_t *iteration) {}

HELPER uint32_t loop_threads(void) { return loop_is_serial ? 1 : team_size(); }

// Every loop has a barrier first, as a thread may still be taking chunks of one that has nowait.
static void start_dispatch(int32_t kind, uint64_t first, uint64_t last, int64_t chunk) {
  enum { OMP_SCHED_STATIC = 1, OMP_SCHED_MONOTONIC = 1u << 31 };
  if (team_size() == 1) return;
  kind &= ~MODIFIERS;
  bool is_ordered = kind >= FIRST_ORDERED;
  if (is_ordered) kind -= ORDERED;
  if (kind == RUNTIME) {
    chunk = wanted_schedule.chunk;
    if ((wanted_schedule.kind & ~OMP_SCHED_MONOTONIC) == OMP_SCHED_STATIC && chunk < 1) kind = STATIC;
  }
  members_barrier();
  loop_first = first, loop_last = last, loop_chunk = kind == STATIC ? 0 : MAX(chunk, 1), loop_is_ordered = is_ordered;
}

// The chunks of an ordered loop run one after another, so these have nothing to wait for.
INLINE void __kmpc_ordered(void *location, int32_t thread) {}
INLINE void __kmpc_end_ordered(void *location, int32_t thread) {}

INLINE void __kmpc_for_static_fini(void *location, int32_t thread) {}
INLINE void __kmpc_distribute_static_fini(void *location, int32_t thread) {}
INLINE void __kmpc_dispatch_deinit(void *location, int32_t thread) {}

#define TYPED(name) name##_4
#define Index int32_t
#define Count uint32_t
#include "loops.h"

#define TYPED(name) name##_4u
#define Index uint32_t
#define Count uint32_t
#include "loops.h"

#define TYPED(name) name##_8
#define Index int64_t
#define Count uint64_t
#include "loops.h"

#define TYPED(name) name##_8u
#define Index uint64_t
#define Count uint64_t
#include "loops.h"
