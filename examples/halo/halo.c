// Diffuses a wave on a periodic grid that is split by rows among MPI ranks. Each rank keeps its rows on
// its device, and before every step trades only its first and last row with its neighbours.
// The wave fades by a known factor at each step, which checks the result.
#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

// Each rank has ROWS rows of its own, with a halo row before and after them.
enum { COLUMNS = 256, ROWS = 32, CELLS = (ROWS + 2) * COLUMNS, STEPS = 50 };
static const double RATIO = 0.2;

static void exchange_halos(double *grid, int above, int below) {
  enum { TOP_HALO = 0, FIRST = COLUMNS, LAST = ROWS * COLUMNS, BOTTOM_HALO = LAST + COLUMNS };
#pragma omp target update from(grid[FIRST : COLUMNS])
#pragma omp target update from(grid[LAST : COLUMNS])
  MPI_Sendrecv(grid + FIRST, COLUMNS, MPI_DOUBLE, above, 0, grid + BOTTOM_HALO, COLUMNS, MPI_DOUBLE, below, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(grid + LAST, COLUMNS, MPI_DOUBLE, below, 1, grid + TOP_HALO, COLUMNS, MPI_DOUBLE, above, 1,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma omp target update to(grid[TOP_HALO : COLUMNS])
#pragma omp target update to(grid[BOTTOM_HALO : COLUMNS])
}

static void advance(const double *now, double *next) {
#pragma omp target teams distribute parallel for collapse(2) map(present, alloc : now[0 : CELLS], next[0 : CELLS])
  for (int y = 1; y <= ROWS; y++)
    for (int x = 0; x < COLUMNS; x++) {
      const double *row = now + y * COLUMNS;
      double around = row[(x + COLUMNS - 1) % COLUMNS] + row[(x + 1) % COLUMNS] + row[x - COLUMNS] + row[x + COLUMNS];
      next[y * COLUMNS + x] = row[x] + RATIO * (around - 4 * row[x]);
    }
}

static double wave(int cell, int rank, int ranks) {
  double y = rank * ROWS + cell / COLUMNS - 1, x = cell % COLUMNS;
  return sin(2 * M_PI * (y / (ranks * ROWS) + x / COLUMNS));
}

int main(int argc, char **argv) {
  int provided, rank, ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  static double grid[CELLS], scratch[CELLS];
  double *now = grid, *next = scratch;
  for (int cell = COLUMNS; cell < CELLS - COLUMNS; cell++) now[cell] = wave(cell, rank, ranks);

  int on_device = 0;
#pragma omp target map(from : on_device)
  on_device = !omp_is_initial_device();

#pragma omp target data map(to : grid) map(alloc : scratch)
  {
    for (int step = 0; step < STEPS; step++) {
      exchange_halos(now, (rank + ranks - 1) % ranks, (rank + 1) % ranks);
      advance(now, next);
      double *old = now;
      now = next, next = old;
    }
#pragma omp target update from(now[0 : CELLS])
  }

  double fade = pow(1 + RATIO * (2 * cos(2 * M_PI / (ranks * ROWS)) + 2 * cos(2 * M_PI / COLUMNS) - 4), STEPS);
  int wrong = 0;
  for (int cell = COLUMNS; cell < CELLS - COLUMNS; cell++)
    wrong += !(fabs(now[cell] - fade * wave(cell, rank, ranks)) < 1e-12);

  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &on_device, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d ranks, %d on a device, %d wrong cells\n%s\n", ranks, on_device, wrong, wrong ? "WRONG" : "ok");
  MPI_Finalize();
  return wrong != 0;
}
