// Sums on a device. An argument first makes the process as unkind to a child as some programs are.
#include <math.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma omp declare target
double scale = 3;
#pragma omp end declare target

static void reap(int signal) {
  while (waitpid(-1, NULL, WNOHANG) > 0) {
  }
}

int main(int count, char **arguments) {
  const char *habit = count > 1 ? arguments[1] : "";
  if (!strcmp(habit, "ignores-children")) signal(SIGCHLD, SIG_IGN);
  if (!strcmp(habit, "reaps-children")) signal(SIGCHLD, reap);
  if (!strcmp(habit, "closes-descriptors")) {
    close(0);
    for (int number = 2; number < 256; number++) close(number);
  }
  if (!strcmp(habit, "only-counts")) return printf("%d devices\n", omp_get_num_devices()) < 0;

  double sum = 0;
  int on_device = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum, on_device)
  for (int i = 0; i < 100; i++) {
#if !defined __NVPTX__ && !defined __AMDGCN__ // the image needs libm
    sum += scale * round(cbrt((double)i * i * i));
#else
    sum += scale * i;
#endif
    on_device += !omp_is_initial_device();
  }
  puts(sum != 14850 ? "wrong" : on_device ? "ok" : "on the host");
}
