// Parallel regions: their sizes, their nesting, their barriers, and the variables that their threads share.
#include "check.h"

// Passes a value around a ring of threads, with barriers between, and counts those that get the right one.
static void pass_around(int *ring, int *right) {
  int own = omp_get_thread_num(), threads = omp_get_num_threads(), value = own;
  for (int step = 0; step < 3; step++) {
    ring[own] = value;
#pragma omp barrier
    value = ring[(own + 1) % threads];
#pragma omp barrier
  }
  if (value == (own + 3) % threads) {
#pragma omp atomic
    ++*right;
  }
}

static void any_number_of_threads_meets_at_barriers(void) {
  FOR_EACH_SIZE(threads) {
    int ring[128], right[3] = {0};
#pragma omp target parallel num_threads(threads) map(alloc : ring)
    pass_around(ring, &right[0]);
#pragma omp target map(alloc : ring)
    {
      STAY_GENERIC();
#pragma omp parallel num_threads(threads)
      pass_around(ring, &right[1]);
    }
#pragma omp target teams num_teams(1) thread_limit(128) map(alloc : ring)
    for (int size = threads, round = 0; round < 2; round++, size = 128) {
#pragma omp parallel num_threads(size)
      pass_around(ring, &right[2]);
    }
    CHECK(right[0] == threads && right[1] == threads && right[2] == threads + 128);
  }
}

static void a_small_thread_limit_is_met(void) {
  int threads = 0, limit = 0, count = 0;
#pragma omp target teams num_teams(1) thread_limit(3) map(tofrom : threads, limit, count)
  {
    STAY_GENERIC();
    limit = omp_get_thread_limit();
#pragma omp parallel
    {
#pragma omp atomic
      count++;
#pragma omp masked
      threads = omp_get_num_threads();
    }
  }
  CHECK(threads == 3 && limit == 3 && count == 3);
}

static int inner_region_is_right(int outer_number, int outer_size) {
  int right = 0;
#pragma omp parallel num_threads(4)
  {
#pragma omp barrier
    right = omp_get_level() == 2 && omp_get_num_threads() == 1 && omp_get_thread_num() == 0 &&
            omp_get_ancestor_thread_num(1) == outer_number && omp_get_team_size(1) == outer_size &&
            omp_get_active_level() == (outer_size > 1) && omp_get_team_size(3) == -1;
  }
  return right && omp_get_level() == 1 && omp_get_thread_num() == outer_number;
}

static void regions_nest_and_may_be_conditional(void) {
  for (int is_parallel = 0; is_parallel < 2; is_parallel++) {
    int right[2] = {0}, outside = 0;
#pragma omp target parallel num_threads(40) if (parallel : is_parallel) reduction(+ : right[0])
    right[0] += omp_get_thread_num() % 2 || inner_region_is_right(omp_get_thread_num(), is_parallel ? 40 : 1);
#pragma omp target map(tofrom : outside)
    {
      STAY_GENERIC();
#pragma omp parallel num_threads(40) if (is_parallel) reduction(+ : right[1])
      right[1] += inner_region_is_right(omp_get_thread_num(), is_parallel ? 40 : 1);
      outside = omp_get_level() == 0 && !omp_in_parallel() && omp_get_num_threads() == 1 && omp_get_thread_num() == 0;
    }
    CHECK(right[0] == (is_parallel ? 40 : 1) && right[1] == right[0] && outside);
  }
}

static void the_number_of_threads_can_be_set(void) {
  int threads = 0, most = 0;
#pragma omp target map(from : threads, most)
  {
    omp_set_num_threads(5);
    most = omp_get_max_threads();
#pragma omp parallel
#pragma omp single
    threads = omp_get_num_threads();
  }
  CHECK(threads == 5 && most == 5);
}

static void one_team_sets_no_bound_on_later_leagues(void) {
  int most = -1;
#pragma omp target map(from : most)
  most = omp_get_max_teams();
  CHECK(most == 0);
}

static void threads_share_the_kernels_own_copies(void) {
  struct { int cells[70]; } object = {{0}};
  int scalar = 1, seen[2] = {0};
#pragma omp target
#pragma omp parallel num_threads(70)
  {
#pragma omp single
    scalar = 2;
#pragma omp atomic
    seen[0] += scalar;
  }
#pragma omp target teams num_teams(3) firstprivate(object)
#pragma omp parallel num_threads(70)
  {
    object.cells[omp_get_thread_num()] = 1;
#pragma omp barrier
#pragma omp atomic
    seen[1] += object.cells[69 - omp_get_thread_num()];
  }
  CHECK(seen[0] == 2 * 70 && seen[1] == 3 * 70 && scalar == 1);
}

static void threads_share_locals_of_any_size(void) {
  int numbers[3] = {1, 2, 3}, sums[2] = {0};
#pragma omp target teams num_teams(2) firstprivate(numbers)
  {
    STAY_GENERIC();
    int small = 5, large[1500];
#pragma omp parallel for
    for (int i = 0; i < 1500; i++) large[i] = small + numbers[i % 3];
    for (int i = 0; i < 1500; i++) sums[omp_get_team_num()] += large[i];
  }
  CHECK(sums[0] == 1500 * 7 && sums[1] == sums[0]);
}

// Like a function in another file, it is still there at the link.
__attribute__((noinline)) static void set(int *variable, int value) { *variable = value; }

static int global;
#pragma omp declare target(global)

static void a_function_may_set_shared_variables(void) {
  int seen = 1;
#pragma omp target map(tofrom : seen)
  {
    int local;
    set(&local, seen + 1), set(&global, seen + 2);
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
    seen = local + global;
  }
  CHECK(seen == 5);
}

static void one_thread_hands_its_private_values_to_the_others(void) {
  int right = 0;
#pragma omp target parallel num_threads(70) reduction(+ : right)
  {
    int value = 0;
    double values[3] = {0};
#pragma omp single copyprivate(value, values)
    value = 42, values[2] = 0.5;
    right += value == 42 && values[2] == 0.5;
  }
  CHECK(right == 70);
}

#define TEN(each, p) each(p##0) each(p##1) each(p##2) each(p##3) each(p##4) each(p##5) each(p##6) each(p##7) each(p##8) each(p##9)
#define FORTY(each) TEN(each, a) TEN(each, b) TEN(each, c) TEN(each, d)
#define DECLARE(name) int name = ++count;
#define ADD(name) +name

static void a_region_may_use_many_variables(void) {
  int count = 0, sums[3] = {0};
  FORTY(DECLARE)
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 1; i++) sums[0] = FORTY(ADD);
#pragma omp target
  for (int threads = 1; threads <= 2; threads++) {
    STAY_GENERIC();
#pragma omp parallel num_threads(threads)
#pragma omp masked
    sums[threads] = FORTY(ADD);
  }
  CHECK(sums[0] == 820 && sums[1] == 820 && sums[2] == 820);
}

int main(void) {
  any_number_of_threads_meets_at_barriers();
  a_small_thread_limit_is_met();
  regions_nest_and_may_be_conditional();
  the_number_of_threads_can_be_set();
  one_team_sets_no_bound_on_later_leagues();
  threads_share_the_kernels_own_copies();
  threads_share_locals_of_any_size();
  a_function_may_set_shared_variables();
  one_thread_hands_its_private_values_to_the_others();
  a_region_may_use_many_variables();
  return finish();
}
