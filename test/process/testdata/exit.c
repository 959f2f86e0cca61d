// The program ends while other threads make its first constructs. With LIBRARY, this is their loop.
// Arguments: who exits (main or thread), the kind of construct (0 to 3), and microseconds to wait first.
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *offload_for_ever(void *kind);

#ifndef USES_LIBRARY
void *offload_for_ever(void *kind) {
  for (int on_host = 0; !on_host;) {
    if ((long)kind == 0) {
#pragma omp target map(from : on_host)
      on_host = omp_is_initial_device();
    } else if ((long)kind == 1) {
#pragma omp target map(from : on_host) nowait
      on_host = omp_is_initial_device();
#pragma omp taskwait
    } else if ((long)kind == 2) {
#pragma omp target teams distribute parallel for reduction(+ : on_host)
      for (int i = 0; i < 50; i++) on_host += omp_is_initial_device();
    } else {
#pragma omp target data map(on_host)
      {
#pragma omp target update from(on_host)
      }
    }
  }
  fputs("a region ran on the host\n", stderr);
  _exit(3);
}
#endif

#ifndef LIBRARY
static void *leave(void *microseconds) {
  usleep((long)microseconds);
  puts("ok");
  exit(0);
}

int main(int count, char **arguments) {
  pthread_t thread;
  long kind = atol(arguments[2]), microseconds = atol(arguments[3]);
  for (int i = 0; i < 6; i++) pthread_create(&thread, NULL, offload_for_ever, (void *)kind);
  if (!strcmp(arguments[1], "thread")) {
    pthread_create(&thread, NULL, leave, (void *)microseconds);
    pthread_join(thread, NULL);
  }
  usleep(microseconds);
  puts("ok");
}
#endif
