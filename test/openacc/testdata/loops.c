// Loops, private variables and reductions give the results of the sequential program.
#include "check.h"
#include <math.h>
#include <omp.h>

enum { N = 64, M = 300 };
static double grid[N][M];

static void scratch_scalars_and_counters_are_private(void) {
  int i = -1, j = -1;
  double t = -1, sums[N];
#pragma acc parallel loop copyout(grid, sums)
  for (i = 0; i < N; i++) {
    t = 0;
    for (j = 0; j < M; j++)
      t += grid[i][j] = i + j;
    sums[i] = t;
  }
  CHECK(i == -1 && j == -1 && t == -1);
  for (i = 0; i < N; i++)
    CHECK(sums[i] == i * M + M * (M - 1) / 2);
}

static void reductions_cross_nested_loops(void) {
  double total = 5, largest = 0, rows[N];
#pragma acc parallel loop reduction(+ : total) reduction(max : largest)
  for (int i = 0; i < N; i++) {
    double row = 0;
#pragma acc loop vector reduction(+ : row) reduction(max : largest)
    for (int j = 0; j < M; j++) {
      row += grid[i][j];
      largest = fmax(largest, grid[i][j]);
    }
    total += rows[i] = row;
  }
  CHECK(total == 5 + N * M * (N + M - 2) / 2 && largest == N + M - 2 && rows[1] == M * (M + 1) / 2);

  long count = 1, triangle = 0;
#pragma acc parallel
  {
#pragma acc loop gang reduction(+ : count)
    for (int i = 0; i < N; i++)
#pragma acc loop worker reduction(+ : count)
      for (int j = 0; j < M; j++)
#pragma acc loop vector reduction(+ : count)
        for (int k = 0; k < 3; k++)
          count++;
#pragma acc loop reduction(+ : triangle)
    for (int i = 0; i < N; i++)
#pragma acc loop
      for (int j = 0; j < i; j++)
        triangle += 1;
  }
  CHECK(count == 1 + 3 * N * M && triangle == N * (N - 1) / 2);
}

static void reductions_take_sections(int *counts) {
#pragma acc parallel loop reduction(+ : counts[1:4])
  for (int j = 0; j < M; j++)
    counts[1 + j % 4]++;
#pragma acc serial loop reduction(+ : counts[1:4])
  for (int j = 0; j < M; j++)
    counts[1 + j % 4]++;
  CHECK(counts[0] == 0 && counts[1] == M / 2 && counts[4] == M / 2);
}

static void a_result_used_inside_the_construct_is_complete(void) {
  double sum = 99, mean = 0;
#pragma acc parallel copy(sum, mean)
  {
    sum = 0;
#pragma acc loop reduction(+ : sum)
    for (int j = 0; j < M; j++)
      sum += j;
    mean = sum / M;
  }
  CHECK(mean == (M - 1) / 2.0);
}

static void a_gang_iterates_on_its_own_reduction(int m) {
  int rounds[N];
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
    double sum = 0;
    for (rounds[i] = 0; sum < 3 * m && rounds[i] < 9; rounds[i]++) {
      sum = 0;
#pragma acc loop reduction(+ : sum)
      for (int j = 0; j < m; j++)
        sum += rounds[i];
    }
  }
  CHECK(rounds[0] == 4 && rounds[N - 1] == 4);
}

static void gangs_repeat_only_what_is_outside_gang_loops(void) {
  int gangs = 0, visits[M] = {0};
#pragma acc parallel num_gangs(2) copy(gangs)
  {
#pragma acc atomic
    gangs++;
#pragma acc loop
    for (int j = 0; j < M; j++)
      visits[j]++;
  }
  CHECK(gangs == 2);
#pragma acc parallel num_gangs(2)
  {
#pragma acc loop
    for (int j = 0, k = 0; j < M; j++, k++)
      visits[k]++;
  }
  for (int j = 0; j < M; j++)
    CHECK(visits[j] == 2);
}

#pragma acc routine seq
static int who(void) { return omp_get_team_num() * 1024 + omp_get_thread_num(); }

static int is_shared_out(const int *owners, int n) { return owners[0] != owners[n / 2] || owners[0] != owners[n - 1]; }

static void loops_run_in_parallel(void) {
  static int gang[M], worker[M], vector[M], bare[M], kernels[M], seq[M];
#pragma acc parallel loop gang
  for (int j = 0; j < M; j++)
    gang[j] = who();
#pragma acc parallel num_gangs(1)
  {
#pragma acc loop worker
    for (int j = 0; j < M; j++)
      worker[j] = who();
#pragma acc loop vector
    for (int j = 0; j < M; j++)
      vector[j] = who();
#pragma acc loop seq
    for (int j = 0; j < M; j++)
      seq[j] = who();
  }
#pragma acc parallel
  {
#pragma acc loop
    for (int j = 0; j < M; j++)
      bare[j] = who();
  }
#pragma acc kernels
  {
#pragma acc loop independent
    for (int j = 0; j < M; j++)
      kernels[j] = who();
  }
  CHECK(is_shared_out(gang, M) && is_shared_out(worker, M) && is_shared_out(vector, M));
  CHECK(is_shared_out(bare, M) && is_shared_out(kernels, M) && !is_shared_out(seq, M));
}

static void kernels_keep_the_sequential_meaning(void) {
  static long a[M], b[M];
  long last = 0, sum = 0, scale = 0;
  int i;
#pragma acc kernels
  {
    const int first = 1;
    scale = 3;
    for (i = 0; i < M; i++) {
      last = i * scale;
      a[i] = last;
    }
    for (i = first; i < M; i++)
      a[i] += a[i - 1];
    for (int step = 0; step < 4; step++) {
      for (int j = 0; j < M; j++)
        b[j] = a[M - 1 - j] + step;
      for (int j = 0; j < M; j++)
        a[j] = b[j];
    }
    long offset = a[0];
    for (int j = 0; j < M; j++)
      sum += a[j] - offset;
  }
  CHECK(scale == 3 && last == 3 * (M - 1) && i == M);
#pragma acc kernels
  for (i = 3; i < M; i += 7)
    b[i] = last = -i;
  CHECK(last == -297 && i == 304);
  CHECK(a[0] == 6 && a[10] == 3 * 55 + 6 && sum == 3L * (M - 1) * M * (M + 1) / 6);
}

static void kernels_pass_pointers_on(void) {
  int first[M] = {0}, second[M] = {0}, *from = first, *to = second, *other;
#pragma acc kernels copy(first, second)
  for (int step = 0; step < 3; step++) {
#pragma acc loop independent
    for (int j = 0; j < M; j++)
      to[j] = from[j] + 1;
    other = from, from = to, to = other;
  }
  CHECK(first[M - 1] == 2 && second[0] == 3);
}

static void private_sections_and_pointers(int m) {
  double *row = malloc(m * sizeof *row), *cursor = &grid[0][0], out[N], window[4];
  for (int j = 0; j < m; j++)
    row[j] = 1;
#pragma acc parallel loop gang private(row[0:m])
  for (int i = 0; i < N; i++) {
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      row[j] = i;
    out[i] = row[0] + row[m - 1];
  }
  CHECK(out[N - 1] == 2 * (N - 1) && row[0] == 1);
#pragma acc parallel loop private(row[1:2])
  for (int i = 0; i < N; i++) {
    row[1] = row[2] = i;
    out[i] = row[1] * row[2];
  }
  CHECK(out[7] == 49);
#pragma acc parallel firstprivate(row[0:m]) private(window) copyin(grid)
  {
    cursor += M;
#pragma acc loop gang
    for (int i = 0; i < N; i++) {
      window[0] = i;
      out[i] = window[0] + row[m - 1] + cursor[i];
    }
  }
  for (int i = 0; i < N; i++)
    CHECK(out[i] == 2 * i + 2);
  free(row);
}

#pragma acc routine vector
static double dot(const double *x, int n) {
  double sum = 0;
#pragma acc loop vector reduction(+ : sum)
  for (int j = 0; j < n; j++)
    sum += x[j];
  return sum;
}

static int on_device_version(void) { return 2; }
#pragma acc routine seq bind(on_device_version)
static int version(void) { return 1; }

static void routines_tiles_and_atomics(void) {
  double rows[N];
  int next = 0, slots[N * 4] = {0}, called = 0;
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++)
    rows[i] = dot(grid[i], M);
  CHECK(rows[1] == M * (M + 1) / 2);
#pragma acc parallel loop tile(8, *) copy(next)
  for (int i = 0; i < N; i++)
    for (int j = 0; j < 4; j++) {
      int slot;
#pragma acc cache(rows[i:1])
#pragma acc atomic capture
      slot = next++;
      slots[slot]++;
    }
  for (int i = 0; i < N * 4; i++)
    CHECK(slots[i] == 1);
#pragma acc serial copyout(called)
  called = version();
  CHECK(called == 2 && version() == 1);
}

int main(void) {
  scratch_scalars_and_counters_are_private();
  reductions_cross_nested_loops();
  reductions_take_sections((int[5]){0});
  a_result_used_inside_the_construct_is_complete();
  a_gang_iterates_on_its_own_reduction(M);
  gangs_repeat_only_what_is_outside_gang_loops();
  loops_run_in_parallel();
  kernels_keep_the_sequential_meaning();
  kernels_pass_pointers_on();
  private_sections_and_pointers(100);
  routines_tiles_and_atomics();
  return finish();
}
