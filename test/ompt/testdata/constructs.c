// Each construct and routine that has a device event. The arrays are told apart by their sizes.
#include <assert.h>
#include <omp.h>
#include <stdio.h>

int main(void) {
  int a[100] = {1}, b[200] = {2}, c[300] = {0};
  int host = omp_get_initial_device();

#pragma omp target enter data map(to : a) map(alloc : c)
#pragma omp target teams num_teams(2) map(tofrom : b)
  if (omp_get_team_num() == 0) b[0] += a[0], c[0] = omp_is_initial_device() ? 0 : 7;
#pragma omp target update from(c)
#pragma omp target exit data map(release : a) map(delete : c)
  assert(b[0] == 3 && c[0] == 7);

#pragma omp target map(tofrom : a) nowait
  a[0]++;
#pragma omp taskwait

  void *first = omp_target_alloc(sizeof a, 0), *second = omp_target_alloc(sizeof b, 0);
  omp_target_memcpy(first, a, sizeof a, 0, 0, 0, host);
  omp_target_memcpy(second, first, sizeof a, 0, 0, 0, 0);
  omp_target_memcpy(b, second, sizeof a, 0, 0, host, 0);
  omp_target_associate_ptr(a, first, sizeof a, 0, 0);
  omp_target_disassociate_ptr(a, 0);
  omp_target_free(first, 0);
  omp_target_free(second, 0);
  puts(b[0] == 2 ? "ok" : "wrong");
}
