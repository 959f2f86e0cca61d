// Data clauses, reference counts and attachment counts follow the OpenACC specification.
#include "check.h"

enum { N = 100 };

int table[N];
#pragma acc declare create(table)
double linked[N];
#pragma acc declare link(linked)

#pragma acc routine seq
static double look_up(int i) { return table[i] + linked[i]; }

static int on_device(const int *host) {
  int value;
  acc_memcpy_from_device(&value, acc_deviceptr((void *)host), sizeof value);
  return value;
}

static void counts_are_separate(void) {
  int a[N] = {1};
#pragma acc data copy(a)
  {
#pragma acc enter data copyin(a)
    acc_copyin(a, sizeof a);
#pragma acc serial
    a[0] = 2;
#pragma acc exit data copyout(a) finalize
#pragma acc exit data delete(a)
    CHECK(acc_is_present(a, sizeof a) && a[0] == 1);
  }
  CHECK(!acc_is_present(a, sizeof a) && a[0] == 2);

#pragma acc enter data pcopyin(a)
#pragma acc enter data create(a[5:10])
#pragma acc serial present(a[0:N])
  a[0] = 3;
  acc_copyout(a, sizeof a);
  CHECK(acc_is_present(a, sizeof a) && a[0] == 2);
#pragma acc exit data copyout(a[:])
  CHECK(!acc_is_present(a, 1) && a[0] == 3);
#pragma acc update self(a) if_present
#pragma acc exit data copyout(a)
}

struct series {
  int *values;
  int low[4], high[4];
};

static int *device_values(struct series *s) {
  struct series copy;
  acc_memcpy_from_device(&copy, acc_deviceptr(s), sizeof copy);
  return copy.values;
}

static void attachments_are_counted(void) {
  int a[N] = {0};
  struct series s = {a, {0}, {0}};
#pragma acc enter data copyin(a, s)
  CHECK(device_values(&s) == a);
#pragma acc enter data attach(s.values)
  acc_attach((void **)&s.values);
#pragma acc data present(s.values[0:N])
  CHECK(device_values(&s) == acc_deviceptr(a));
#pragma acc exit data detach(s.values)
  CHECK(device_values(&s) == acc_deviceptr(a));
  acc_detach((void **)&s.values);
  CHECK(device_values(&s) == a);
  acc_attach((void **)&s.values);
  acc_attach((void **)&s.values);
  acc_detach_finalize((void **)&s.values);
  CHECK(device_values(&s) == a);
#pragma acc exit data delete(a, s)

#pragma acc data copy(s.values[10:5])
#pragma acc parallel loop
  for (int i = 10; i < 15; i++)
    s.values[i] = i;
  CHECK(s.values == a && a[14] == 14);
#pragma acc parallel loop copyin(s.low[0:4]) copyout(s.high[0:4])
  for (int i = 0; i < 4; i++)
    s.high[i] = s.low[i] + 7;
  CHECK(s.high[3] == 7);
}

static void fill(int n, int rows[8][N]) {
#pragma acc declare copyout(rows)
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < n; j++)
      rows[i][j] = i + j;
}

static void sections(void) {
  int *p = calloc(N, sizeof *p), *rows[8], block[8][N], n = 20;
  fill(N, block);
  CHECK(block[7][N - 1] == N + 6);
  p[45] = 9;
#pragma acc data copyout(zero: p[40:n])
  {
    n = 0;
#pragma acc parallel loop
    for (int i = 50; i < 60; i++)
      p[i] += i;
  }
  CHECK(p[45] == 0 && p[59] == 59);

  for (int i = 0; i < 8; i++)
    rows[i] = block[7 - i];
  int **indirect = rows;
#pragma acc parallel loop collapse(2) copy(indirect[2:4][1:3])
  for (int i = 2; i < 6; i++)
    for (int j = 1; j < 4; j++)
      indirect[i][j] = -i;
  CHECK(block[5][1] == -2 && block[5][0] == 5 && rows[2] == block[5] && !acc_is_present(rows + 2, 1));

#pragma acc data copyin(block)
  {
    block[1][1] = block[2][1] = block[1][2] = 77;
#pragma acc update device(block[1:2][1:1])
    CHECK(on_device(&block[2][1]) == 77 && on_device(&block[1][2]) == 3);
  }
  free(p);
}

static void conditions_and_device_addresses(void) {
  int a[N] = {0}, absent[N], where = -1, *p = a, *seen = NULL;
  struct series *none = NULL;
#pragma acc enter data copyin(none->values[0:N]) if (none)
#pragma acc serial copy(where) if (none != NULL)
  where = acc_on_device(acc_device_host);
  CHECK(where == 1);
#pragma acc serial copy(where) self
  where += acc_on_device(acc_device_host);
  CHECK(where == 2);
#pragma acc data copy(a) no_create(absent, p[0:N])
  {
    CHECK(!acc_is_present(absent, 1));
#pragma acc host_data use_device(p)
    {
      seen = p;
#pragma acc serial deviceptr(p)
      p[1] = 5;
    }
    CHECK(seen == acc_deviceptr(a) && acc_hostptr(seen) == a);
#pragma acc host_data use_device(absent) if_present
    seen = absent;
    CHECK(seen == absent);
  }
  CHECK(a[1] == 5);

  int *memory = acc_malloc(sizeof a);
  acc_map_data(a, memory, sizeof a);
  acc_update_device(a, sizeof a);
  CHECK(acc_deviceptr(a + 1) == memory + 1 && on_device(a + 1) == 5);
  acc_unmap_data(a);
  CHECK(!acc_is_present(a, 1));
  acc_free(memory);
}

static void smooth(const int *from, int *to, int rows, int columns) {
#pragma acc kernels
  for (int j = 1; j < rows - 1; j++)
    for (int i = 0; i <= columns - 1; i++)
      if (to[j * columns + i] == 0)
        to[j * columns + i] = from[(j - 1) * columns + i] + from[(j + 1) * columns + i];
}

static void twice(const int *from, int *to, int n) {
#pragma acc parallel loop
  for (int i = 2; i < n; i++)
    to[i] = 2 * from[n - i];
}

static void sections_follow_from_loop_bounds(void) {
  int a[N], b[N] = {0}, *memory = acc_malloc(sizeof a);
  for (int i = 0; i < N; i++)
    a[i] = i;
  twice(a, b, N);
  twice(NULL, NULL, 0);
  CHECK(b[1] == 0 && b[2] == 2 * (N - 2) && b[N - 1] == 2 && !acc_is_present(b + 2, 1));
  twice(a, memory, N);
  twice(memory, b, N - 1);
  CHECK(b[N - 3] == 4 * (N - 2));
  acc_free(memory);
#pragma acc data copyin(a, b)
  {
    a[1] = b[N - 1] = -1;
    twice(a, b, N);
    CHECK(b[N - 1] == -1 && on_device(b + N - 1) == 2);
  }
  int sums[N] = {0};
#pragma acc data copyin(a)
  smooth(a, sums, 10, 10);
  CHECK(sums[9] == 0 && sums[10] == 20 && sums[89] == 178 && sums[90] == 0);
}

static void globals_and_openmp(void) {
  double found = 0;
  int shared[N] = {4};
  table[3] = 30, linked[3] = 0.5;
#pragma acc update device(table[3:1])
#pragma acc enter data copyin(linked)
#pragma acc serial copyout(found)
  found = look_up(3);
  CHECK(found == 30.5);
#pragma omp target data map(tofrom : shared)
  {
#pragma acc serial default(present)
    shared[0]++;
#pragma omp target
    shared[0] *= 2;
  }
  CHECK(shared[0] == 10);
}

int main(void) {
  counts_are_separate();
  attachments_are_counted();
  sections();
  conditions_and_device_addresses();
  sections_follow_from_loop_bounds();
  globals_and_openmp();
  return finish();
}
