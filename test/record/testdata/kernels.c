// Each argument runs one kind of kernel. The program prints ok if all ran on a device and were right.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1000 };

static int failures;
static void want(int holds) { failures += !holds; }

struct row { int length; double *values; };
struct grid { char tag; struct row *rows; long count; };
#pragma omp declare mapper(struct row r) map(r, r.values[:r.length])

static void deep(void) {
  struct grid grid = {'g', calloc(4, sizeof(struct row)), 4};
  for (int r = 0; r < 4; r++) {
    grid.rows[r] = (struct row){32, malloc(32 * sizeof(double))};
    for (int i = 0; i < 32; i++) grid.rows[r].values[i] = r + i;
  }
#pragma omp target enter data map(to : grid, grid.rows[:4])
#pragma omp target teams distribute
  for (int r = 0; r < 4; r++)
    for (int i = 0; i < grid.rows[r].length; i++) grid.rows[r].values[i] *= 2;
#pragma omp target exit data map(from : grid.rows[:4])
  want(grid.rows[3].values[5] == 16);
}

struct node { struct node *next; long value; };

// No clause names the nodes, and a kernel has linked them.
static void list(void) {
  struct node *head = NULL;
  for (long i = 1; i <= 5; i++) {
    struct node *fresh = omp_target_alloc(sizeof *fresh, 0);
#pragma omp target is_device_ptr(fresh, head)
    *fresh = (struct node){head, i};
    head = fresh;
  }
  long digits = 0;
#pragma omp target is_device_ptr(head) map(digits)
  for (struct node *n = head, *before = NULL, *after; n; before = n, n = after) digits = digits * 10 + n->value, after = n->next, n->next = before;
  want(digits == 54321);
}

struct range { double *begin, *end; };

// The end of one block must not be taken for the start of the next, nor a section's origin for a place in another.
static void edges(void) {
  static double first[64], second[64], whole[N];
  struct range range;
  double *part = whole, sum = 0;
  for (int i = 0; i < 64; i++) first[i] = 1, second[i] = 100, whole[64 + i] = 2;
#pragma omp target data map(to : first, second, part[64:64]) map(alloc : range)
  {
#pragma omp target
    range = (struct range){first, first + 64};
#pragma omp target map(sum)
    {
      for (double *p = range.begin; p != range.end; p++) sum += *p;
      sum += part[64] + second[0];
    }
  }
  want(sum == 166);
}

#pragma omp declare target
const int weights[4] = {1, 2, 3, 4};
double scale = 1, totals[4];
#pragma omp end declare target

static void globals(void) {
  scale = 2.5;
#pragma omp target update to(scale)
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 4; i++) totals[i] += scale * weights[i];
#pragma omp target update from(totals)
  want(totals[3] == 10);
}

static void steps(void) {
  static float heat[N];
  double sum = 0;
#pragma omp target data map(heat)
  for (int step = 1; step <= 5; step++) {
    sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(sum) nowait
    for (int i = 0; i < N; i++) sum += heat[i] += step;
#pragma omp taskwait
  }
  want(sum == 15 * N);
}

// Threads change neighbouring parts of one mapping, and map and free others.
static void threads(void) {
  static int counts[4][N];
#pragma omp target data map(counts)
#pragma omp parallel num_threads(4)
  for (int turn = 0, own = omp_get_thread_num(); turn < 200; turn++) {
    int scratch[64] = {1};
#pragma omp target map(to : scratch)
    for (int i = 0; i < N; i++) counts[own][i] += scratch[0];
  }
  want(counts[3][N - 1] == 200);
}

struct cell { char kind; float mass; double speed[3]; };

// A GPU gives another result than a CPU, and so does a CPU device that is not the program's only one.
#pragma omp declare target
static int where(void) { return omp_get_num_devices() > 1; }
#pragma omp begin declare variant match(device = {kind(gpu)})
static int where(void) { return 1; }
#pragma omp end declare variant
#pragma omp end declare target

static void planted(void) {
  struct cell *cells = calloc(N, sizeof *cells);
#pragma omp target teams distribute parallel for map(cells[:N])
  for (int i = 0; i < N; i++) cells[i].speed[2] = i + (i == 700 || i == 800 ? where() * 0.5 : 0);
  want(cells[3].speed[2] == 3);
}

static void rounding(void) {
  double *energy = calloc(N, sizeof *energy);
#pragma omp target teams distribute parallel for map(energy[:N])
  for (int i = 0; i < N; i++) energy[i] = 1 + (i == 9) * where() * 1e-13;
  want(energy[0] == 1);
}

static void shape(void) {
  int teams = 0;
#pragma omp target teams map(teams)
  if (omp_get_team_num() == 0) teams = omp_get_num_teams();
  want(teams > 0);
}

static void crashes(void) {
  for (long step = 1; step <= 3; step++) {
    int values[N] = {0};
#pragma omp target map(values)
    values[step == 3 ? 1L << 40 : 0] = 1;
  }
}

static void overruns(void) {
  double *samples = calloc(2 * N, sizeof *samples), sum = 0;
#pragma omp target map(to : samples[:N]) map(sum)
  for (int i = 0; i <= N; i++) sum += i == N ? (samples[i] == 12345) : samples[i];
}

static void large(void) {
  long count = 3 << 20;
  double *field = calloc(count, sizeof *field);
#pragma omp target teams distribute parallel for map(field[:count])
  for (long i = 0; i < count; i++) field[i] = i;
  want(field[count - 1] == count - 1);
}

#pragma omp declare target
const char *greeting = "hello";
static int ticket(void) {
  static int given;
  return ++given;
}
#pragma omp end declare target

static void literal(void) {
  char letter = 0;
#pragma omp target map(letter)
  letter = greeting[1];
  want(letter == 'e');
}

static void statics(void) {
  int number = 0;
#pragma omp target map(number)
  number = ticket();
  want(number == 1);
}

int main(int count, char **arguments) {
  int on_device = 0;
#pragma omp target map(on_device)
  on_device = !omp_is_initial_device();
#define CASE(name) if (!strcmp(arguments[i], #name)) name()
  for (int i = 1; i < count; i++) {
    CASE(deep); CASE(list); CASE(edges); CASE(globals); CASE(steps); CASE(threads); CASE(planted); CASE(rounding);
    CASE(shape); CASE(crashes); CASE(overruns); CASE(large); CASE(literal); CASE(statics);
  }
  if (on_device && !failures) puts("ok");
  return !on_device || failures;
}
