// The kernels of the conformance suite. The suite launches them by function name, with the
// variables of each region as arguments, in the order of their first use. The host never calls them.
#include <omp.h>

long counter = 40, constructed;
#pragma omp declare target(counter, constructed)

#if __clang_major__ >= 23 // tells the suite where a kernel's hidden argument goes
char environment_is_last;
#pragma omp declare target(environment_is_last)
#endif

#pragma omp begin declare target device_type(nohost)
__attribute__((constructor)) static void construct(void) {
  *(volatile long *)&constructed += 1;
}
#pragma omp end declare target

// Repeated steps do not commute, so their result shows their order.
void step(unsigned *values, int count, unsigned addend) {
#pragma omp target teams distribute parallel for is_device_ptr(values)
  for (int i = 0; i < count; i++)
    values[i] = 3 * values[i] + addend;
}

void echo(long *out, char small, int middle, long large, double real) {
#pragma omp target teams distribute parallel for is_device_ptr(out)
  for (int i = 0; i < 1; i++) {
    out[0] = small;
    out[1] = middle;
    out[2] = large;
    ((double *)out)[3] = real;
  }
}

void geometry(int *out) {
#pragma omp target teams is_device_ptr(out)
#pragma omp parallel
  {
    int *mine = out + 3 * (omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num());
    mine[0] = omp_get_num_teams();
    mine[1] = omp_get_num_threads();
    mine[2] = omp_get_team_num();
  }
}

void count(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 1; i++)
    counter += 2;
}
