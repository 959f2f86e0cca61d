// Offloads from four threads. Given a resource's letter and a value, it first offloads once and then
// sets that limit for itself.
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static void *offload(void *unused) {
  enum { PIECES = 2000 };
  static int all_pieces[5][PIECES][8];
  static _Atomic int calls;
  int(*pieces)[8] = all_pieces[calls++], on_host = 1;
  for (int i = 0; i < PIECES; i++) {
#pragma omp target enter data map(to : pieces[i][0 : 4])
  }
#pragma omp target map(on_host)
#pragma omp parallel num_threads(4)
#pragma omp masked
  on_host = omp_is_initial_device();
  if (on_host) puts("a region ran on the host"), exit(3);
  return NULL;
}

int main(int count, char **arguments) {
  offload(NULL);
  if (count > 2) {
    char letter = arguments[1][0];
    rlim_t value = atol(arguments[2]) * (letter == 'v' ? 1024 : 1);
    setrlimit(letter == 'v' ? RLIMIT_AS : letter == 'n' ? RLIMIT_NOFILE : RLIMIT_NPROC, &(struct rlimit){value, value});
  }
  pthread_t threads[3];
  int started = 0;
  while (started < 3 && !pthread_create(&threads[started], NULL, offload, NULL)) started++;
  offload(NULL);
  while (started) pthread_join(threads[--started], NULL);
  puts("ok");
}
