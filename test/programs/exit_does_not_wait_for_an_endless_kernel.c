// Exit waits a while for other threads' constructs, and then goes on without them.
// test-devices: cpu (its kernel can show the host that it has started)
#include <pthread.h>
#include <sched.h>

#include "expect.h"

static _Atomic int started;

static void *offload(void *unused) {
  _Atomic int *flag = &started;
#pragma omp target is_device_ptr(flag)
  for (;;) *flag = 1;
  return NULL;
}

int main(void) {
  pthread_t thread;
  EXPECT(!pthread_create(&thread, NULL, offload, NULL));
  while (!started) sched_yield();
  exit(passed());
}
