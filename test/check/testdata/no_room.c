// After its first kernel this program can write no file, as if the disk were full.
#include <signal.h>
#include <sys/resource.h>

int main(void) {
  int cells[4] = {0};
#pragma omp target enter data map(to : cells[0 : 2])
#pragma omp target map(tofrom : cells[0 : 2])
  cells[0] = 1;
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
#pragma omp target update from(cells)
}
