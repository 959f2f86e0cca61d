// Reductions of every kind of variable, within a team and across teams.
#include "check.h"

enum { N = 500 };

static void any_number_of_threads_adds_up() {
  FOR_EACH_SIZE(threads) {
    long sum = 1, inner = 0;
    double high = -1;
#pragma omp target teams distribute parallel for num_teams(3) num_threads(threads) reduction(+ : sum) reduction(max : high)
    for (int i = 0; i < N; i++) sum += i, high = i > high ? i : high;
#pragma omp target map(tofrom : inner)
    {
      STAY_GENERIC();
#pragma omp parallel num_threads(threads) reduction(+ : inner)
      inner += 1 + omp_get_thread_num();
    }
    CHECK(sum == 1 + N * (N - 1) / 2 && high == N - 1 && inner == threads * (threads + 1) / 2);
  }
}

// Past 32 teams for each thread that adds, the teams are summed in groups. Past 1,024, LLVM's would take turns.
static void any_number_of_teams_adds_up() {
  for (int teams : (int[]){1, 2, 33, 64, 65, 1100}) {
    sprintf(context, "with %d teams", teams);
    long combined = 0, serial = 0, optimized = 0;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(2) reduction(+ : combined)
    for (int i = 0; i < 2 * teams; i++) combined += i;
#pragma omp target teams num_teams(teams) thread_limit(2) reduction(+ : serial)
    STAY_GENERIC(), serial += omp_get_team_num();
#pragma omp target teams distribute num_teams(teams) thread_limit(2) reduction(+ : optimized)
    for (int i = 0; i < teams; i++) {
      long row = 0;
#pragma omp parallel for reduction(+ : row)
      for (int j = 0; j < 3; j++) row += i;
      optimized += row;
    }
    CHECK(combined == teams * (2L * teams - 1) && serial == teams * (teams - 1L) / 2 && optimized == 3 * serial);
  }
}

// Its size need be no multiple of a word, and it need not be aligned like one.
template <class T, int length> static void an_array_adds_up() {
  T sums[length] = {};
#pragma omp target teams distribute parallel for num_teams(3) num_threads(100) reduction(+ : sums)
  for (int i = 0; i < 300; i++) sums[i % length] += i % 3 == 0;
  for (int at = 0; at < length; at++) {
    int expected = 0;
    for (int i = at; i < 300; i += length) expected += i % 3 == 0;
    sprintf(context, "at %d of %d, of %zu bytes each", at, length, sizeof(T));
    CHECK(sums[at] == expected);
  }
}

static void small_and_complex_numbers_add_up() {
  bool all = true;
  char bits = 0;
  short count = 0;
  _Complex float turn = 0;
#pragma omp target teams distribute parallel for num_teams(2) reduction(&& : all) reduction(| : bits) reduction(+ : count, turn)
  for (int i = 0; i < N; i++) all = all && i != 400, bits |= 1 << i % 7, count++, turn += (_Complex float){1, 2};
  CHECK(!all && bits == 127 && count == N && __real__ turn == N && __imag__ turn == 2 * N);
}

struct Least {
  float value;
  int at;
  char tag;
};
#pragma omp declare reduction(least : Least : omp_out = omp_in.value < omp_out.value ? omp_in : omp_out) initializer(omp_priv = {1e9, -1, 0})

static void a_program_defines_its_own() {
  Least found = {1e9, -1, 0};
#pragma omp target teams distribute parallel for num_teams(3) reduction(least : found)
  for (int i = 0; i < N; i++)
    if (float value = (i - 321) * (i - 321); value < found.value) found = {value, i, char(i % 100)};
  CHECK(found.value == 0 && found.at == 321 && found.tag == 21);
}

// As in miniqmc: each team reduces several sums of one walker, in its own local variables.
static void each_team_reduces_its_own_batch() {
  enum { WALKERS = 5, ORBITALS = 200 };
  float values[WALKERS][ORBITALS], results[WALKERS][2];
  for (int w = 0; w < WALKERS; w++)
    for (int o = 0; o < ORBITALS; o++) values[w][o] = w + o % 2;
#pragma omp target teams distribute num_teams(2) map(to : values) map(from : results)
  for (int w = 0; w < WALKERS; w++) {
    float ratio = 0, gradient = 0;
#pragma omp parallel for reduction(+ : ratio, gradient)
    for (int o = 0; o < ORBITALS; o++) ratio += values[w][o], gradient += 2 * values[w][o];
    results[w][0] = ratio, results[w][1] = gradient;
  }
  for (int w = 0; w < WALKERS; w++) CHECK(results[w][0] == w * ORBITALS + ORBITALS / 2 && results[w][1] == 2 * results[w][0]);
}

static void threads_may_add_to_their_teams_variable_themselves() {
  int count = 0;
#pragma omp target teams num_teams(3) reduction(+ : count)
#pragma omp parallel num_threads(70)
#pragma omp atomic
  count++;
  CHECK(count == 3 * 70);
}

static void a_rounded_sum_is_the_same_each_time() {
  float first = 0;
  for (int round = 0; round < 4; round++) {
    float sum = 0;
#pragma omp target teams distribute parallel for num_teams(40) thread_limit(8) schedule(dynamic) reduction(+ : sum)
    for (int i = 1; i < 4 * N; i++) sum += 1.0f / i;
    if (round == 0) first = sum;
    CHECK(sum == first && sum > 8.17f && sum < 8.19f);
  }
}

int main() {
  any_number_of_threads_adds_up();
  any_number_of_teams_adds_up();
  an_array_adds_up<char, 11>();
  an_array_adds_up<short, 3>();
  an_array_adds_up<float, 5>();
  an_array_adds_up<double, 40>();
  small_and_complex_numbers_add_up();
  a_program_defines_its_own();
  each_team_reduces_its_own_batch();
  threads_may_add_to_their_teams_variable_themselves();
  a_rounded_sum_is_the_same_each_time();
  return finish();
}
