// Kernels whose threads share data in each way that is right.
#include <omp.h>
#include <stdio.h>

enum { N = 200 };
static int failures;
#define EXPECT(condition) ((condition) || (failures++, printf("line %d: %s\n", __LINE__, #condition)))

static void reductions_and_atomics(void) {
  int bins[3] = {0}, found = 0, last = 0, next = 0, order[N];
  double sum = 0, total = 0;
  char letters[N];
#pragma omp target teams distribute parallel for reduction(+ : sum) lastprivate(last) map(tofrom : bins, found, next, total, last) map(from : order, letters)
  for (int i = 0; i < N; i++) {
    int place;
    sum += i * !omp_is_initial_device(), last = i, letters[i] = i;
#pragma omp atomic
    bins[i % 3]++;
#pragma omp atomic
    total += 0.5;
#pragma omp atomic capture
    place = next++;
    order[place] = i;
    if (i % 50 == 0) found = 1;
  }
  EXPECT(sum == N * (N - 1) / 2 && bins[1] == 67 && total == N / 2 && found && last == N - 1 && next == N);
}

static void barriers_and_locks(void) {
  int rows[N], counted = 0, locked = 0, chain[N] = {0};
#pragma omp target map(from : rows) map(tofrom : counted, locked, chain)
  {
    int shared[N], offset;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(5)
    {
      int own;
#pragma omp single copyprivate(own)
      own = 1, offset = 2;
#pragma omp for schedule(dynamic, 3)
      for (int i = 0; i < N; i++) shared[i] = i + own;
#pragma omp for schedule(static, 7) nowait
      for (int i = 0; i < N; i++) rows[i] = shared[N - 1 - i] + offset;
#pragma omp critical
      counted += omp_get_num_threads() > 0;
      omp_set_lock(&lock), locked++, omp_unset_lock(&lock);
#pragma omp for ordered
      for (int i = 1; i < N; i++) {
#pragma omp ordered
        chain[i] = chain[i - 1] + 1;
      }
#pragma omp for ordered(1)
      for (int i = 1; i < N; i++) {
#pragma omp ordered depend(sink : i - 1)
        chain[i] += chain[i - 1] > 0;
#pragma omp ordered depend(source)
      }
    }
  }
  EXPECT(rows[0] == N + 2 && counted == locked && counted > 0 && chain[N - 1] == N);
}

// The last team to arrive reads what all have written.
static void last_one_sums(void) {
  int parts[6], arrived = 0, sum = 0;
#pragma omp target teams num_teams(6) map(alloc : parts) map(tofrom : arrived, sum)
  {
    int before;
    parts[omp_get_team_num()] = 1;
#pragma omp parallel num_threads(1) shared(before)
#pragma omp atomic capture seq_cst
    before = arrived++;
    for (int i = 0; before == omp_get_num_teams() - 1 && i < omp_get_num_teams(); i++) sum += parts[i];
  }
  EXPECT(sum == arrived && sum > 0);
}

int main(void) {
  reductions_and_atomics(), barriers_and_locks(), last_one_sums();
  puts(failures ? "wrong" : "ok");
}
