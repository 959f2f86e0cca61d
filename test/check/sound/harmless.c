// Patterns that look like mapping bugs and are none.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
// flags: -lm

#define WANT(condition) \
  if (!(condition)) printf("line %d\n", __LINE__), exit(1)

enum { N = 1000 };

static void stale_but_never_read(void) {
  struct { float x, y; } points[N] = {0};
  float sums[N];
  int tail[N] = {0}, sum = 0;
#pragma omp target data map(to : points, tail)
  {
    for (int i = 0; i < N; i++) points[i].y = i + 1;
    tail[N - 1] = 1;
#pragma omp target map(from : sums) map(tofrom : sum)
    {
      for (int i = 0; i < N; i++) sums[i] = points[i].x + 1;
      for (int i = 0; i < N - 1; i++) sum += tail[i];
    }
  }
  WANT(sums[5] == 1 && sum == 0);
}

static void changed_on_both_sides_in_turn(void) {
  double out[N] = {0};
#pragma omp target data map(tofrom : out)
  for (int step = 0; step < 3; step++) {
    memset(out, 1, sizeof out);
#pragma omp target
    for (int i = 0; i < N; i++) out[i] = i;
#pragma omp target
    for (int i = 0; i < N; i++) out[i] *= 2;
#pragma omp target update from(out)
  }
  WANT(out[3] == 6);
}

static void scratch_and_atomics(void) {
  int scratch[N], bins[4] = {0};
#pragma omp target data map(alloc : scratch)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N / 2; i++) scratch[i] = i % 4;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N / 2; i++)
#pragma omp atomic
      bins[scratch[i]]++;
  }
  WANT(bins[3] == N / 8);
}

typedef struct {
  char tag;
  double value;
  unsigned live : 1, kind : 5;
  long double wide;
  char name[24];
  short last;
} padded;

static void padding(void) {
  padded made[10], copies[10], moved[10], one;
#pragma omp target map(from : made, copies, moved, one)
  {
    for (int i = 0; i < 10; i++) {
      made[i].tag = 1, made[i].value = i, made[i].live = 1, made[i].kind = i, made[i].wide = i, made[i].last = 2;
      snprintf(made[i].name, sizeof made[i].name, "number %d of ten", i);
      copies[i] = made[i];
    }
    memcpy(moved, copies, sizeof moved);
    one = made[3];
  }
  WANT(moved[9].kind == 9 && one.wide == 3);
}

static void padded_rows(void) {
  float rows[8][16];
#pragma omp target map(from : rows)
  for (int row = 0; row < 8; row++)
    for (int i = 0; i < 13; i++) rows[row][i] = i;
  WANT(rows[7][12] == 12);
}

static void written_by_a_library(void) {
  double whole[4], sum = 0;
#pragma omp target map(from : whole) map(tofrom : sum)
  for (int i = 0; i < 4; i++) modf(i + sum / 16, &whole[i]), sum += whole[i];
  WANT(sum == 6);
}

static void only_a_checksum_comes_back(void) {
  double state[N] = {0}, sum = 0;
#pragma omp target data map(to : state)
  {
    for (int step = 0; step < 3; step++) {
#pragma omp target
      for (int i = 0; i < N; i++) state[i] += 1;
    }
#pragma omp target map(tofrom : sum)
    for (int i = 0; i < N; i++) sum += state[i];
  }
  WANT(sum == 3 * N);
}

static void a_member_is_read_by_a_later_kernel(void) {
  struct { int *cells; } grid = {calloc(N, sizeof(int))};
  int last;
#pragma omp target data map(to : grid, grid.cells[0 : N])
  {
#pragma omp target
    for (int i = 0; i < N; i++) grid.cells[i] = i;
#pragma omp target map(from : last)
    last = grid.cells[N - 1];
  }
  WANT(last == N - 1);
}

static void private_copies_and_the_heap(void) {
  int seed[N] = {1}, result;
#pragma omp target firstprivate(seed) map(from : result)
  {
    volatile int *heap = malloc(N * sizeof *heap);
    for (int i = 1; i < N; i++) heap[i] = seed[i] = seed[i - 1] + 1;
    result = heap[N - 1];
    free((void *)heap);
  }
  WANT(result == N);
}

static void routines(void) {
  int host = omp_get_initial_device(), values[N] = {7}, back[N];
  int *first = omp_target_alloc(sizeof values, 0), *second = omp_target_alloc(2 * sizeof values, 0);
  omp_target_memcpy(first, values, sizeof values, 0, 0, 0, host);
  omp_target_memcpy(second, first, sizeof values, sizeof values, 0, 0, 0);
  omp_target_associate_ptr(back, second, sizeof back, sizeof values, 0);
#pragma omp target
  back[0]++;
#pragma omp target update from(back)
  omp_target_disassociate_ptr(back, 0);
  omp_target_free(first, 0), omp_target_free(second, 0);
  WANT(back[0] == 8);
}

int table[4] = {1, 2, 3, 4}, *cursor = table, setting;
#pragma omp declare target(table, cursor, setting)

static void globals(void) {
  int result;
  setting = 5;
#pragma omp target update to(setting)
#pragma omp target map(from : result)
  result = *cursor++ + setting;
  WANT(result == 6);
}

static void host_memory_is_gone(void) {
  char *large = calloc(1, 1 << 22);
  int other = 0;
#pragma omp target enter data map(to : large[0 : 1 << 22])
  free(large);
#pragma omp target map(tofrom : other)
  other++;
#pragma omp target exit data map(delete : large[0 : 1 << 22])
}

int main(void) {
  stale_but_never_read();
  changed_on_both_sides_in_turn();
  scratch_and_atomics();
  padding();
  padded_rows();
  written_by_a_library();
  only_a_checksum_comes_back();
  a_member_is_read_by_a_later_kernel();
  private_copies_and_the_heap();
  routines();
  globals();
  host_memory_is_gone();
  puts("ok");
}
