// Random graphs of target tasks, data constructs and host tasks give what running them in order
// gives, in serial code and in each thread of a team.
#include "expect.h"

enum { CELLS = 4, STEPS = 300, THREADS = 4 };

#pragma omp begin declare target
static unsigned mix(unsigned into, unsigned from) { return into * 31 + from + 1; }
#pragma omp end declare target

// Cells are resident throughout, or mapped anew by each region.
static void run_graph(unsigned seed, int resident) {
  unsigned expected[CELLS] = {0}, *cells = calloc(CELLS, sizeof *cells);
#pragma omp target enter data map(to : cells[0 : CELLS]) if (resident)
  for (int step = 0; step < STEPS; step++) {
    int i = rand_r(&seed) % CELLS, j = (i + 1 + rand_r(&seed) % (CELLS - 1)) % CELLS, kind = rand_r(&seed) % 8;
    unsigned *into = cells + i, *from = cells + j;
    expected[i] = mix(expected[i], expected[j]);
    if (kind > 1) {
      // A false if clause makes a host task of the same construct.
      int offloads = resident || kind > 2;
#pragma omp target nowait if (offloads) map(tofrom : into[0 : 1]) map(to : from[0 : 1]) depend(inout : *into) depend(in : *from)
      *into = mix(*into, *from);
      continue;
    }
#pragma omp target update nowait if (resident) from(into[0 : 1], from[0 : 1]) depend(inout : *into, *from)
#pragma omp task depend(inout : *into) depend(in : *from)
    *into = mix(*into, *from);
#pragma omp target update nowait if (resident) to(into[0 : 1]) depend(inout : *into)
  }
#pragma omp target exit data nowait if (resident) map(from : cells[0 : CELLS]) depend(inout : cells[0], cells[1], cells[2], cells[3])
#pragma omp taskwait
  for (int i = 0; i < CELLS; i++) EXPECT(cells[i] == expected[i] && !is_present(cells + i));
  free(cells);
}

int main(void) {
  run_graph(1, 1), run_graph(2, 0);
#pragma omp parallel num_threads(THREADS)
  for (int resident = 0; resident < 2; resident++) run_graph(3 + omp_get_thread_num(), resident);
  return passed();
}
