// Loops, reductions and last values stay right with more teams than libomp can start.
#include <omp.h>
#include <stdio.h>

enum { MOST = 5000 };

static int distribute(int teams, long trips, int chunk) {
  int owners[MOST] = {0}, seen = 0;
  long sum = 0, chunked = 0, last = -1, last_chunked = -1;
#pragma omp target teams distribute num_teams(teams) reduction(+ : sum) lastprivate(last) map(tofrom : seen, last)
  for (long i = 0; i < trips; i++) {
    sum += i, last = i;
    if (i == 0) seen = omp_get_num_teams();
  }
#pragma omp target teams distribute parallel for num_teams(teams) dist_schedule(static, chunk) reduction(+ : chunked) \
    lastprivate(last_chunked) map(tofrom : last_chunked)
  for (unsigned i = 0; i < trips; i++) chunked += i, last_chunked = i, owners[i] = omp_get_team_num();
  for (int i = 0; i < trips; i++)
    if (owners[i] != i / chunk % teams) return 0;
  return seen == teams && sum == trips * (trips - 1) / 2 && chunked == sum && last == trips - 1 && last_chunked == last;
}

int main(void) {
  const int cases[][3] = {{1, 10, 3}, {700, 1, 1}, {700, 699, 2}, {700, MOST, 3}, {701, 701, 1000}};
  for (int i = 0; i < 5; i++)
    if (!distribute(cases[i][0], cases[i][1], cases[i][2])) return printf("case %d\n", i), 1;
  int teams = 0;
#pragma omp target teams reduction(+ : teams)
  teams += omp_get_team_num() < omp_get_num_teams();
  puts(teams > 1000 ? "ok" : "too few teams");
}
