// Work on a queue keeps its order, and a wait brings its results to the host.
#include "check.h"

enum { N = 4096, QUEUES = 4 };

static void copies_keep_their_order(void) {
  static int a[N];
  for (int round = 0; round < 20; round++) {
#pragma acc parallel loop copy(a) async(1)
    for (int i = 0; i < N; i++)
      a[i] += round;
  }
#pragma acc wait(1)
  CHECK(acc_async_test(1) && a[0] == 190 && a[N - 1] == 190);
}

static void queues_join(void) {
  static int parts[QUEUES][N], sum[N];
  long total = 0;
#pragma acc data create(parts) copyout(sum) async(9)
  {
    for (int q = 0; q < QUEUES; q++) {
#pragma acc kernels async(q) wait(9)
      for (int i = 0; i < N; i++)
        parts[q][i] = q * i;
    }
#pragma acc wait async(9)
#pragma acc parallel loop async(9) reduction(+ : total)
    for (int i = 0; i < N; i++)
      total += sum[i] = parts[0][i] + parts[1][i] + parts[2][i] + parts[3][i];
  }
  while (!acc_async_test_all())
    continue;
  CHECK(sum[10] == 60 && total == 3L * N * (N - 1) && !acc_is_present(sum, 1));
}

static void routines_use_queues(void) {
  static int a[N], b[N];
  int pending[] = {acc_async_sync, 5};
  acc_set_default_async(5);
  CHECK(acc_get_default_async() == 5);
  a[7] = 7;
  acc_copyin_async(a, sizeof a, acc_async_noval);
#pragma acc parallel loop present(a) async
  for (int i = 0; i < N; i++)
    a[i] *= 3;
  acc_wait_async(5, 6);
  acc_memcpy_from_device_async(b, acc_deviceptr(a), sizeof b, 6);
  acc_copyout_async(a, sizeof a, 5);
  CHECK(acc_wait_any(2, pending) == 1 && a[7] == 21);
  acc_wait_all();
  CHECK(b[7] == 21);
#pragma acc set default_async(acc_async_default)
  CHECK(acc_get_default_async() != 5);
}

static void threads_share_data_and_queues(void) {
  static int table[N], rows[QUEUES][N];
  struct {
    int *values;
  } shared = {table};
  table[5] = 5;
#pragma omp parallel for num_threads(QUEUES)
  for (int t = 0; t < QUEUES; t++)
    for (int round = 0; round < 50; round++) {
      int *row = rows[t];
#pragma acc data copyin(shared, shared.values[0:N]) copy(row[0:8])
      {
#pragma acc serial async(t % 2)
        row[5] += shared.values[5];
#pragma acc wait(t % 2)
      }
    }
  for (int t = 0; t < QUEUES; t++)
    CHECK(rows[t][5] == 250);
  CHECK(!acc_is_present(table, 1) && shared.values == table);
}

int main(void) {
  copies_keep_their_order();
  queues_join();
  routines_use_queues();
  threads_share_data_and_queues();
  return finish();
}
