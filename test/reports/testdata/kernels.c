// Kernels that fault.
#include "cases.h"

struct grid {
  int size;
  long id;
  double *cells;
};

static void member(void) {
  struct grid grid = {100, 0, calloc(100, sizeof(double))};
  grid.id = (long)&grid; // an integer, whatever it looks like
#pragma omp target teams distribute parallel for map(tofrom : grid) // @member
  for (int i = 0; i < grid.size; i++)
    grid.cells[i] = i; // @member_access
}

static void argument(void) {
  double *weights = calloc(1000, sizeof *weights), sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) // @argument
  for (int i = 0; i < 1000; i++)
    sum += weights[i];
  printf("%g\n", sum);
}

static void claimed(void) {
  int *counts = calloc(8, sizeof *counts);
#pragma omp target is_device_ptr(counts) // @claimed
  counts[1] = 1;
}

struct level {
  int depth;
  struct grid faces[3];
};

struct mesh {
  struct level *fine;
};

static void deep(void) {
  struct mesh mesh = {calloc(1, sizeof(struct level))};
  mesh.fine->faces[2].cells = calloc(10, sizeof(double));
#pragma omp target enter data map(to : mesh, mesh.fine[0 : 1]) // @deep_mapped
#pragma omp target map(alloc : mesh) // @deep
  mesh.fine->faces[2].cells[3] = 1;
}

static void unattached(void) {
  double *cells = calloc(10, sizeof *cells);
  struct grid *grids = calloc(5000, sizeof *grids);
  for (int i = 40; i < 5000; i++) grids[i].cells = cells;
#pragma omp target enter data map(to : cells[0 : 10]) // @unattached_mapped
#pragma omp target map(to : grids[40 : 4000]) // @unattached
  grids[40].cells[0] = 1;
}

// Clang gives the struct around these members no name.
static void some_members(void) {
  struct grid part = {100, 0, calloc(100, sizeof(double))};
#pragma omp target map(to : part.size, part.cells) // @some_members
  part.cells[0] = part.size;
}

struct pair {
  int *keys, *values;
};

static void one_of_two(void) {
  struct pair *table = &(struct pair){calloc(4, sizeof(int)), calloc(4000, sizeof(int))};
#pragma omp target map(to : table->keys, table->keys[0 : 4], table->values) // @one_of_two
  table->values[0] = table->keys[0];
}

#pragma omp declare mapper(keys_only : struct pair p) map(p, p.keys[0 : 4])

static void short_mapper(void) {
  struct pair index = {calloc(4, sizeof(int)), calloc(4000, sizeof(int))};
#pragma omp target map(mapper(keys_only), to : index) // @short_mapper
  index.values[0] = index.keys[0];
}

static void null_member(void) {
  struct grid grid = {100};
#pragma omp target map(tofrom : grid) // @null_member
  grid.cells[4] = 1; // @null_access
}

static void far_index(void) {
  long far = 1 << 26;
  int *values = calloc(1000, sizeof *values);
#pragma omp target map(tofrom : values[0 : 1000]) // @far_index
  values[far] = 1;
}

float *table;
#pragma omp declare target(table)

static void global(void) {
  table = calloc(10, sizeof *table);
#pragma omp target update to(table)
#pragma omp target // @global
  table[1] = 1;
}

static void trap(void) {
  int fails = 1;
#pragma omp target teams distribute parallel for // @trap
  for (int i = 0; i < 100; i++)
    if (fails && i == 99) __builtin_trap();
}

// Only the last of many launches faults, by which time a back end may run and await them another way.
static void late(int traps) {
  struct grid grid = {100};
#pragma omp target data map(to : grid)
  for (int left = 200; left >= 0; left--) {
#pragma omp target map(alloc : grid) // @late
    if (left == 0 && traps) __builtin_trap();
    else if (left == 0) grid.cells[4] = 1;
  }
}

static void late_access(void) { late(0); }
static void late_trap(void) { late(1); }

static void crowd(void) {
#pragma omp parallel num_threads(32)
  {
    struct grid grid = {100};
#pragma omp barrier
#pragma omp target map(tofrom : grid) // @crowd
    grid.cells[4] = 1;
  }
}

// The threads that see the fault first are most likely innocent.
static void bystanders(void) {
  struct grid grid = {100, 0, calloc(100, sizeof(double))};
#pragma omp parallel num_threads(8)
  for (int turn = 0, own = 0; turn < 1000000; turn++) {
#pragma omp target map(tofrom : own)
    own++;
    if (turn == 20 && omp_get_thread_num() == 5) {
#pragma omp target map(tofrom : grid) // @bystanders
      grid.cells[4] = 1;
    }
  }
}

static void deferred(void) {
  struct grid grid = {100, 0, calloc(100, sizeof(double))};
  int token = 0;
#pragma omp target nowait map(token) // @deferred_first
  token++;
#pragma omp target nowait map(to : grid) // @deferred
  grid.cells[4] = 1;
#pragma omp taskwait
}

int main(int argc, char **argv) {
  CASE(member);
  CASE(argument);
  CASE(claimed);
  CASE(deep);
  CASE(unattached);
  CASE(some_members);
  CASE(one_of_two);
  CASE(short_mapper);
  CASE(null_member);
  CASE(far_index);
  CASE(global);
  CASE(trap);
  CASE(late_access);
  CASE(late_trap);
  CASE(crowd);
  CASE(bystanders);
  CASE(deferred);
  return 2;
}
