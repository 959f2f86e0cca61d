// Work that the runtime does unasked must not be under way in a forked child, or while the process exits.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "process.h"

enum { PATIENCE_SECONDS = 5 };

// The work itself may fork.
static pthread_mutex_t working = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Atomic bool stopped;

static void stop(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += PATIENCE_SECONDS;
  stopped = true;
  if (!process_forked && !pthread_mutex_timedlock(&working, &deadline)) pthread_mutex_unlock(&working);
}

void process_watch_aside(void) { pthread_atfork(stop, NULL, NULL), atexit(stop); }

bool process_begin_aside(void) { return pthread_mutex_lock(&working), !stopped; }
void process_end_aside(void) { pthread_mutex_unlock(&working); }
