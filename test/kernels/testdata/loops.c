// Loops: each iteration runs once, where its schedule puts it, and the last one's value is kept.
#include "check.h"

enum { MOST = 300 };
static const int lengths[] = {0, 1, 5, 129, MOST};

typedef struct {
  int runs[MOST], team[MOST], thread[MOST];
} Trace;

static void note(Trace *trace, long i) {
#pragma omp atomic
  trace->runs[i]++;
  trace->team[i] = omp_get_team_num(), trace->thread[i] = omp_get_thread_num();
}

// Runs a loop of each length, and checks what holds for each of its iterations.
#define LOOP(Index, holds, ...)                                            \
  for (int length = 0; length < 5; length++) {                             \
    Index n = lengths[length];                                             \
    Trace t = {{0}};                                                       \
    int last = -1;                                                         \
    __VA_ARGS__ for (Index i = 0; i < n; i++) note(&t, i), KEEP(i);        \
    for (int i = 0; i < MOST; i++) {                                       \
      sprintf(context, "at %d of %d", i, (int)n);                          \
      CHECK(t.runs[i] == (i < (int)n) && (i >= (int)n || (holds)));        \
    }                                                                      \
  }

#define COMBINED(...) PRAGMA(omp target teams distribute parallel for num_teams(3) __VA_ARGS__)
#define ONE_TEAM(...) PRAGMA(omp target parallel for num_threads(7) __VA_ARGS__)
#define KEEP(i) (void)0

static void combined_loops(void) {
  LOOP(int, 1, COMBINED())
  LOOP(unsigned, 1, COMBINED(num_threads(33)))
  LOOP(long, t.thread[i] == 0, COMBINED(if (parallel : n < 0)))
  LOOP(unsigned long, t.team[i] == i / 10 % 3, COMBINED(dist_schedule(static, 10)))
  LOOP(int, t.team[i] == i / 8 % 3 && t.thread[i] == i % 8 / 2, COMBINED(num_threads(4) dist_schedule(static, 8) schedule(static, 2)))
  LOOP(int, i == 0 || t.team[i] >= t.team[i - 1], COMBINED(dist_schedule(static) schedule(dynamic, 3)))
  LOOP(int, 1, COMBINED(schedule(guided)))
  LOOP(int, t.team[i] == i / 4 % 3, PRAGMA(omp target teams distribute num_teams(3) dist_schedule(static, 4)))
}

static void loops_of_one_team(void) {
  LOOP(int, t.thread[i] == i / 3 % 7, ONE_TEAM(schedule(static, 3)))
  LOOP(unsigned, n < 7 ? t.thread[i] == i : i == 0 || t.thread[i] - t.thread[i - 1] <= 1u, ONE_TEAM(schedule(static)))
  LOOP(int, t.thread[i] == 0, ONE_TEAM(schedule(static, 2000000000)))
  LOOP(long, t.thread[i] == t.thread[i / 4 * 4], ONE_TEAM(schedule(nonmonotonic : dynamic, 4)))
  LOOP(unsigned long, 1, ONE_TEAM(schedule(auto)))
  LOOP(int, 1, ONE_TEAM(schedule(runtime)))
  LOOP(int, 1, ONE_TEAM(schedule(dynamic) if (parallel : n < 0)))
}

#undef KEEP
#define KEEP(i) last = i
#define KEPT lastprivate(last) map(tofrom : last)

static void the_last_value_is_kept(void) {
  LOOP(int, last == n - 1, COMBINED(KEPT))
  LOOP(int, last == n - 1, COMBINED(KEPT dist_schedule(static, 7) schedule(dynamic)))
  LOOP(int, last == n - 1, ONE_TEAM(KEPT schedule(static, 3)))
  LOOP(int, last == n - 1, PRAGMA(omp target teams distribute num_teams(3) KEPT))
}

static void the_runtime_schedule_can_be_set(void) {
  Trace t = {{0}};
#pragma omp target
  {
    omp_set_schedule(omp_sched_static, 5);
#pragma omp parallel for schedule(runtime) num_threads(7)
    for (int i = 0; i < MOST; i++) note(&t, i);
  }
  for (int i = 0; i < MOST; i++) CHECK(t.runs[i] == 1 && t.thread[i] == i / 5 % 7);
}

static void collapsed_loops_cover_their_space(void) {
  Trace t = {{0}};
#pragma omp target teams distribute parallel for simd collapse(2)
  for (int row = 29; row >= 0; row--)
    for (int column = 0; column < 20; column += 2) note(&t, row * 10 + column / 2);
  for (int i = 0; i < MOST; i++) CHECK(t.runs[i] == 1);
}

static void dynamic_loops_follow_each_other_and_nest(void) {
  Trace t = {{0}};
#pragma omp target parallel num_threads(70)
  {
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < 100; i++) note(&t, i);
#pragma omp for schedule(dynamic, 2)
    for (int outer = 10; outer < 30; outer++) {
#pragma omp parallel for schedule(dynamic, 3)
      for (int inner = 0; inner < 10; inner++) note(&t, outer * 10 + inner);
    }
  }
  for (int i = 0; i < MOST; i++) CHECK(t.runs[i] == 1);
}

static void ordered_parts_run_in_order(void) {
  int order[2][100], next[2] = {0}, sums[100] = {0}, owners = 0;
#pragma omp target parallel num_threads(70) map(tofrom : owners)
  {
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < 100; i++) {
#pragma omp ordered
      order[0][next[0]++] = i;
    }
#pragma omp for ordered schedule(static, 2)
    for (int i = 0; i < 100; i++) {
#pragma omp ordered
      order[1][next[1]++] = i, owners += omp_get_thread_num() == i / 2;
    }
#pragma omp for ordered(1)
    for (int i = 1; i < 100; i++) {
#pragma omp ordered depend(sink : i - 1)
      sums[i] = sums[i - 1] + i;
#pragma omp ordered depend(source)
    }
  }
  for (int i = 0; i < 100; i++) CHECK(order[0][i] == i && order[1][i] == i);
  CHECK(owners == 100 && sums[99] == 4950);
}

static void each_section_runs_once(void) {
  int runs[3] = {0};
  for (int threads = 1; threads <= 4; threads++) {
#pragma omp target
#pragma omp parallel sections num_threads(threads)
    {
      runs[0]++;
#pragma omp section
      runs[1]++;
#pragma omp section
      runs[2]++;
    }
  }
  CHECK(runs[0] == 4 && runs[1] == 4 && runs[2] == 4);
}

int main(void) {
  combined_loops();
  loops_of_one_team();
  the_last_value_is_kept();
  the_runtime_schedule_can_be_set();
  collapsed_loops_cover_their_space();
  dynamic_loops_follow_each_other_and_nest();
  ordered_parts_run_in_order();
  each_section_runs_once();
  return finish();
}
