#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                                     \
  do {                                                                                                       \
    if (!(condition)) {                                                                                      \
      printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                                         \
      exit(1);                                                                                               \
    }                                                                                                        \
  } while (0)

/* Ends a test, which proves nothing unless compute constructs leave the host. */
static int finish(void) {
  int on_device = 0;
#pragma acc serial copyout(on_device)
  on_device = acc_on_device(acc_device_not_host);
  CHECK(on_device);
  puts("ok");
  return 0;
}
