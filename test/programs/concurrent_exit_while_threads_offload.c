// A program can exit, with its own status, while its other threads are in the middle of constructs.
#include <pthread.h>
#include <sched.h>

#include "expect.h"

enum { THREADS = 8 };
static _Atomic int regions;

static void *offload_forever(void *unused) {
  for (int values[256] = {0};; regions++) {
#pragma omp target map(tofrom : values)
    values[255]++;
  }
}

int main(void) {
  pthread_t thread;
  for (int i = 0; i < THREADS; i++) EXPECT(!pthread_create(&thread, NULL, offload_forever, NULL));
  while (regions < 500) sched_yield();
  exit(passed());
}
