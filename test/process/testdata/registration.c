// Prints the ids of its process and of the one that runs its kernels, and then ends as its argument says.
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments) {
  const char *ending = arguments[1];
  int worker = 0, *volatile missing = NULL, values[4] = {0};
#pragma omp target map(worker)
  worker = omp_is_initial_device() ? 0 : getpid();
  if (!worker) return 3;
  printf("%d %d\n", getpid(), worker), fflush(stdout);
  if (!strcmp(ending, "report")) {
#pragma omp target update from(present : values)
  } else if (!strcmp(ending, "fault")) {
#pragma omp target firstprivate(missing)
    *missing = 1;
  } else if (!strcmp(ending, "fork")) {
    if (!fork()) {
      printf("%d\n", getpid());
#pragma omp parallel num_threads(1)
      values[0] = omp_get_num_threads();
#pragma omp target
      ;
    }
    wait(NULL);
  }
  puts("ok");
}
