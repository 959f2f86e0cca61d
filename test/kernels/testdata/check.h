// Shared by the device runtime's programs: each prints "ok" only if its results are right and came from a device.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The test that is running may say here what it was given.
static char context[100];

#define CHECK(condition)                                                          \
  do {                                                                            \
    if (!(condition)) {                                                           \
      printf("%s:%d: failed: %s %s\n", __FILE__, __LINE__, #condition, context);  \
      exit(1);                                                                    \
    }                                                                             \
  } while (0)

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

// Whole warps and parts of them, on GPUs with 32 lanes and with 64.
static const int team_sizes[] = {1, 2, 7, 32, 33, 64, 65, 100, 128};
#define FOR_EACH_SIZE(threads)                                                                      \
  for (int size_at = 0, threads; size_at < (int)(sizeof team_sizes / sizeof *team_sizes) &&        \
                                 (threads = team_sizes[size_at], sprintf(context, "with %d threads", threads)); size_at++)

// The optimizer cannot tell what this does, so it leaves a kernel that has it generic.
#define STAY_GENERIC() ({ __asm__ volatile("" ::: "memory"); })

static int finish(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  CHECK(!on_host);
  puts("ok");
  return 0;
}
