#include "strand.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
  MOST_STACK_BYTES = 64 << 20,
  GUARD_BYTES = 1 << 20,
  // While this many strands wait, a league starts no further team, as a full GPU does not.
  MOST_WAITING = 4096,
};

void switch_stacks(void **own, void *other);
void strand_entry(void);

strand *running;
static strand *spare;
static int live;

// One kernel at a time has the processor, in the order in which they asked.
static pthread_mutex_t turn_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_changed = PTHREAD_COND_INITIALIZER;
static _Atomic uint64_t turns_given, turn;

static void take_processor(strand *own) {
  pthread_mutex_lock(&turn_lock);
  for (uint64_t mine = turns_given++; turn != mine;) pthread_cond_wait(&turn_changed, &turn_lock);
  pthread_mutex_unlock(&turn_lock);
  running = own;
}

static void leave_processor(void) {
  publish_written();
  pthread_mutex_lock(&turn_lock);
  turn++;
  pthread_cond_broadcast(&turn_changed);
  pthread_mutex_unlock(&turn_lock);
}

void share_processor(void) {
  if (turns_given == turn + 1) return;
  strand *own = running;
  pause_watching(true);
  leave_processor();
  take_processor(own);
  pause_watching(true);
  resume_watching();
}

static void leave_for(strand *other) {
  strand *own = running;
  pause_watching(false);
  running = other;
  switch_stacks(&own->stack_pointer, other->stack_pointer);
  resume_watching();
}

__attribute__((visibility("hidden"))) void run_strand(void) {
  strand *own = running;
  begin_segment(own, own->group->phase);
  start_member(own);
  own->state = FINISHED;
  leave_for(own->parent);
}

static strand *new_member(group *of, int32_t number) {
  size_t bytes = MIN(control->stack_bytes, MOST_STACK_BYTES) & -4096;
  strand *member = spare;
  if (member) {
    spare = member->next;
  } else {
    char *pages = mmap(NULL, GUARD_BYTES + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + GUARD_BYTES, bytes, PROT_READ | PROT_WRITE)) give_up("mapping a thread's stack");
    member = (strand *)(((uintptr_t)pages + GUARD_BYTES + bytes - sizeof *member) & -64);
    member->stack = (uintptr_t)pages + GUARD_BYTES;
  }
  uintptr_t stack = member->stack;
  *member = *running;
  member->stack = stack, member->stack_bytes = bytes, member->parent = running, member->next = NULL;
  member->group = of, member->number = number, member->state = RUNNING, member->locks = 0;
  enum { SAVED_REGISTERS = 6 };
  void **top = (void **)member;
  top[-1] = strand_entry, member->stack_pointer = top - 1 - SAVED_REGISTERS;
  return live++, member;
}

// advance runs the member at a place in a list until it stops, and returns the place after it.
static strand **advance(strand **place) {
  strand *member = *place;
  if (member->state == RUNNING) leave_for(member);
  member->group->acquired = MAX(member->group->acquired, member->acquired);
  if (member->state != FINISHED) return &member->next;
  *place = member->next, member->next = spare, spare = member, live--;
  return place;
}

static bool are_all_at_barrier(const strand *members) {
  while (members && members->state == AT_BARRIER) members = members->next;
  return !members;
}

void run_group(group *g) {
  strand *members = NULL, **end = &members;
  g->phase = next_segment();
  for (int32_t started = 0;;) {
    while (started < g->size && (!g->is_league || !members || live < MOST_WAITING)) *end = new_member(g, started++), end = advance(end);
    if (!members) break;
    if (are_all_at_barrier(members)) {
      g->phase = next_segment();
      for (strand *member = members; member; member = member->next) member->state = RUNNING;
    } else {
      give_way();
    }
    for (end = &members; *end;) end = advance(end);
  }
  running->acquired = MAX(running->acquired, g->acquired);
  begin_segment(running, next_segment());
}

void give_way(void) {
  pause_watching(true);
  running->parent ? leave_for(running->parent) : share_processor();
  resume_watching();
}

void meet(void) {
  strand *own = running;
  if (!own->region || own->region->size == 1) return;
  own->state = AT_BARRIER;
  leave_for(own->parent);
  own->acquired = MAX(own->acquired, own->group->acquired);
  begin_segment(own, own->group->phase);
}

// checked_run is the device's runner. Loading and unloading run an image's code too.
const char *checked_run(worker_channel *channel, const char *perform(worker_channel *)) {
  if (channel->request == OPEN_CHANNEL) return perform(channel);
  const checked_operation *operation = channel->request == RUN_KERNEL ? (void *)channel->text : &(checked_operation){0};
  const char *failure = NULL;
  uintptr_t top = (uintptr_t)__builtin_frame_address(0);
  strand first = {
      .stack = top - control->stack_bytes, .stack_bytes = control->stack_bytes,
      .operation = operation, .kernel = &channel->call, .teams = 1, .thread_limit = channel->call.thread_limit,
  };
  take_processor(&first);
  begin_operation(&first);
  if (operation->size)
    note_range(operation->address, operation->size, operation->writes, 0);
  else
    failure = perform(channel);
  pause_watching(false);
  leave_processor();
  return failure;
}
