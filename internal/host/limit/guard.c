// Go's runtime gets its memory and threads from the C library, and dies with a dump of its own when it
// is refused. The linker sends those calls here, from this binary alone.
#include "guard.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "limit.h"

typeof(mmap) __real_mmap;
typeof(malloc) __real_malloc;
typeof(pthread_create) __real_pthread_create;

void limit_end(const char *what, int error) {
  static atomic_flag ending;
  while (atomic_flag_test_and_set(&ending)) pause();
  if (limit_before_end) limit_before_end();
  limit_report(what, strerror(error), error);
  fflush(stderr);
  _exit(1);
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
  void *got = __real_mmap(address, size, protection, flags, file, offset);
  if (got == MAP_FAILED && errno == ENOMEM) limit_end("Ferry cannot map memory for its own use", ENOMEM);
  return got;
}

extern void __lsan_ignore_object(const void *block) __attribute__((weak));

void limit_hold(void *block) {
  if (__lsan_ignore_object && block) __lsan_ignore_object(block);
}

void *__wrap_malloc(size_t size) {
  void *got = __real_malloc(size);
  if (!got && size) limit_end("Ferry cannot allocate memory for its own use", ENOMEM);
  limit_hold(got);
  return got;
}

void *limit_try_malloc(size_t size) { return __real_malloc(size); }

static bool stack_fits(const pthread_attr_t *attributes) {
  size_t size;
  pthread_attr_getstacksize(attributes, &size);
  void *stack = __real_mmap(NULL, size += getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return stack != MAP_FAILED && !munmap(stack, size);
}

enum { MOST_THREAD_IDS = 1 << 22 }; // Linux's own bound
static _Atomic unsigned char started[MOST_THREAD_IDS / 8];

bool limit_has_started(int thread_id) { return started[thread_id / 8] >> thread_id % 8 & 1; }

static void note_start(pthread_t thread) {
  clockid_t clock; // its number holds the thread's id, which the C library gives no other way
  if (!pthread_getcpuclockid(thread, &clock)) started[(~clock >> 3) / 8] |= 1 << (~clock >> 3) % 8;
}

static int start_or_end(const char *failure, pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
  // Linux also refuses for a moment while another thread calls exec, or until an ended thread is gone.
  enum { TRIES = 20, PAUSE_MICROSECONDS = 10000 };
  for (int tried = 0; tried < TRIES; tried++, usleep(PAUSE_MICROSECONDS)) {
    int error = __real_pthread_create(thread, attributes, routine, argument);
    if (!error) note_start(*thread);
    if (error != EAGAIN) return error;
  }
  limit_end(failure, !attributes || stack_fits(attributes) ? EAGAIN : ENOMEM);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
  return start_or_end("Ferry cannot start a thread", thread, attributes, routine, argument);
}

int limit_start_team_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
  return start_or_end("a team cannot start its threads", thread, attributes, routine, argument);
}

void *limit_malloc_for_libomp(size_t size) {
  enum { SMALL = 4096 }; // the program's omp_alloc, which may return null, asks for more
  void *got = __real_malloc(size);
  if (!got && size && size <= SMALL) limit_end("libomp cannot allocate memory", ENOMEM);
  return got;
}
