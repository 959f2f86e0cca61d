// Checks for the test programs.
#pragma once
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                      \
  do {                                                                         \
    if (!(condition)) {                                                        \
      printf("%s:%d: expected %s\n", __FILE__, __LINE__, #condition);          \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

static inline int is_present(const void *address) { return omp_target_is_present(address, omp_get_default_device()); }

// Ends a program that has passed its checks, unless its regions run on the host.
static inline int passed(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  EXPECT(!on_host);
  puts("ok");
  return 0;
}
