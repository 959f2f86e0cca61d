// The argument picks one way to move data. A comment on a construct's line names it for the test.
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { N = 4096, ROUNDS = 50 };
static double *in, *out;

static void same(void) {
  for (int round = 0; round < ROUNDS; round++) {
    double sum = 0;
#pragma omp target map(to : in[0:N]) map(tofrom : sum) // same
    for (int i = 0; i < N; i++) sum += in[i];
  }
}

static void bounce(void) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target map(tofrom : in[0:N], out[0:N]) // bounce
    for (int i = 0; i < N; i++) out[i] += in[i];
  }
}

static void unread(void) {
#pragma omp target data map(to : in[0:N], out[0:N]) // unread
  {
#pragma omp target update to(in[0:N / 2]) // overwritten
    in[0]++;
#pragma omp target update to(in[0:N / 2])
#pragma omp target
    in[1] = in[0];
  }
}

static void routines(void) {
  for (int round = 0; round < ROUNDS; round++) {
    void *block = omp_target_alloc(N, 0);                                // alloc
    omp_target_memcpy(block, in, N, 0, 0, 0, omp_get_initial_device()); // memcpy
    omp_target_free(block, 0);
  }
}

// Nothing here is wasted, though some of it looks so.
static void thrifty(void) {
  struct { double *cells; } grid = {in};
  double *lent = malloc(N * sizeof *lent), *asked = malloc(N * sizeof *asked), *address;
  memset(lent, 1, N * sizeof *lent), memset(asked, 2, N * sizeof *asked);
#pragma omp target data map(to : grid, grid.cells[0:N], lent[0:N], asked[0:N]) map(from : out[0:N])
  {
#pragma omp target data use_device_ptr(lent)
    address = lent;
    omp_target_memcpy(out, address, N, 0, 0, omp_get_initial_device(), 0);
    omp_get_mapped_ptr(asked, 0);
    for (int round = 0; round < ROUNDS; round++) {
      int flag = 0;
#pragma omp target map(tofrom : flag)
      for (int i = 0; i < N; i++) out[i] = grid.cells[i] + flag;
#pragma omp target update from(out[0:N])
      if (round + 1 == ROUNDS) break;
      in[N - 1 - round]++;
#pragma omp target update to(in[0:N])
    }
#pragma omp target
    out[0] = -1;
  }
}

// The kernels reach each array only through a pointer.
static void deep(void) {
  struct view { int length; double *cells; } near = {N, in}, far = {N, out}, *handle = &far;
  double sum = 0;
#pragma omp target map(to : near, near.cells[0:N]) map(tofrom : sum)
  sum += near.cells[near.length - 1];
#pragma omp target data map(to : far, far.cells[0:N])
#pragma omp target map(tofrom : sum)
  {
    struct view copy = *handle;
    sum += copy.cells[1];
  }
  struct { double *cells; } bare = {malloc(N * sizeof *in)}, *to_bare = &bare;
  memset(bare.cells, 0, N * sizeof *in);
#pragma omp target data map(to : bare, bare.cells[0:N])
#pragma omp target map(tofrom : sum)
  {
    typeof(bare) copy = *to_bare;
    sum += copy.cells[1];
  }
  if (sum != N) abort();
}

static void tasks(void) {
#pragma omp parallel num_threads(3)
  {
    int count = 0;
    for (int round = 0; round < 100; round++) {
#pragma omp target map(tofrom : count) nowait depend(inout : count) // tasks
      count++;
    }
#pragma omp taskwait
    if (count != 100) abort();
  }
}

static void many(int rounds) {
  for (int round = 0; round < rounds; round++) {
#pragma omp target // many
    {}
  }
}

static void stuck(void) {
  volatile int forever = 1;
  same();
  puts("going in"), fflush(stdout);
#pragma omp target map(to : forever) // stuck
  while (forever) {}
}

static void trapped(void) {
  same();
#pragma omp target map(tofrom : out[0:N]) // trapped
  __builtin_trap();
}

// The program knows a device address, so the host could tell if it ran ahead.
static void lending(void) {
  void *block = omp_target_alloc(N, 0);
  many(1000);
  omp_target_free(block, 0);
}

static void gridded(void) {
  for (int teams = 2; teams <= 6; teams++) {
#pragma omp target teams num_teams(teams) thread_limit(64) // gridded
    {}
  }
}

int main(int argc, char **argv) {
  in = calloc(N, sizeof *in), out = calloc(N, sizeof *out);
  for (int i = 0; i < N; i++) in[i] = i + 1;
#define ON(name) if (!strcmp(argv[1], #name))
  ON(same) same();
  ON(bounce) bounce();
  ON(unread) unread();
  ON(routines) routines();
  ON(thrifty) thrifty();
  ON(deep) deep();
  ON(tasks) tasks();
  ON(many) many(10000);
  ON(several) many(1000);
  ON(stuck) stuck();
  ON(trapped) trapped();
  ON(lending) lending();
  ON(gridded) gridded();
  ON(crash) same(), raise(SIGSEGV);
  ON(killed) same(), raise(SIGKILL);
  ON(status) same(), exit(7);
  ON(wander) same(), chdir("/"), fork() || (exit(0), 0);
  puts("ok");
}
