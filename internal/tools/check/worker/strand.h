// A checked kernel's teams and threads are strands: coroutines that take turns on one processor. So their number
// and their order are the same on every machine and in every run.
#pragma once
#include "../../../device/isolated/worker/worker.h"
#include "../kernel.h"

typedef struct strand strand;

// A group is the teams of a league, or the threads of a parallel region.
typedef struct {
  const cpu_call *body; // its first two arguments are left for the thread's numbers
  int32_t size;
  bool is_league;
  uint32_t phase;   // see races.c
  uint8_t acquired; // the most that any member has
  void *broadcast;  // for copyprivate
} group;

// A region is one thread's view of a parallel region that it is in.
typedef struct region {
  struct region *outer;
  int32_t level, size, number, outer_threads;
  bool is_serial_loop; // the next loop is a doacross
  struct {
    uint64_t lower, trips, chunk, next, step;
  } loop;
} region;

struct strand {
  void *stack_pointer;
  uintptr_t stack, stack_bytes;
  strand *parent, *next;
  group *group; // null for a kernel's first strand
  int32_t number;
  enum { RUNNING, AT_BARRIER, FINISHED } state;

  const checked_operation *operation;
  const cpu_call *kernel;
  region *region, alone;
  int32_t team, teams, thread_limit, threads;
  struct {
    int32_t teams, thread_limit, threads;
  } clauses;

  uint32_t segment, team_segment, first_segment, floor;
  uint32_t locks;
  uint8_t acquired;
};

extern strand *running;
extern uint32_t call_site; // the description of the last call that instrumented code made to a library

// run_group returns when the running strand's new children have all finished.
void run_group(group *);
// give_way lets the other strands run. A strand that waits calls it in a loop.
void give_way(void);
// share_processor lets the kernels of other host threads run, if any is waiting.
void share_processor(void);
// meet waits for the other threads of the running strand's region.
void meet(void);

// start_member gives a new strand its numbers, and runs its group's body. It is in teams.c.
void start_member(strand *);

// These are in races.c.
void begin_operation(strand *first);
void begin_segment(strand *, uint32_t phase);
uint32_t next_segment(void);
void resume_watching(void);
void pause_watching(bool interleaves);
void publish_written(void);
void note_acquire(int orders);
void note_release(void);
void note_range(uintptr_t address, size_t size, bool writes, uint32_t description);
