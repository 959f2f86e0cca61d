// Repeats regions in the way that argument 1 names. Built with -DLIBRARY, it is the library of argument 2.
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 100 };

// Runs a region in each of several grids, with an argument that changes every tenth round.
int repeat(int grids) {
  long cell = 0;
#pragma omp target data map(tofrom : cell)
  for (int round = 0; round < ROUNDS; round++)
    for (int teams = 1; teams <= grids; teams++) {
      long amount = round / 10;
#pragma omp target teams num_teams(teams) map(tofrom : cell)
      if (omp_get_team_num() == 0 && !omp_is_initial_device()) cell += amount;
    }
  return cell == 450 * grids;
}

#ifndef LIBRARY
static int reload(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  int right = library && ((int (*)(int))dlsym(library, "repeat"))(1);
  return right && !dlclose(library);
}

static int take_turns(void) {
  int sum = 0;
#pragma omp target data map(tofrom : sum)
#pragma omp parallel for ordered schedule(static, 1) num_threads(2)
  for (int round = 0; round < 2 * ROUNDS; round++) {
#pragma omp ordered
#pragma omp target map(tofrom : sum)
    sum += !omp_is_initial_device();
  }
  return sum == 2 * ROUNDS;
}

static int copy_each_time(void) {
  static int large[1 << 14];
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target map(tofrom : large)
    large[0] += !omp_is_initial_device();
  }
  return large[0] == ROUNDS;
}

int main(int argc, char **argv) {
  int right = 0;
  if (!strcmp(argv[1], "one grid")) right = repeat(1);
  if (!strcmp(argv[1], "three grids")) right = repeat(3);
  if (!strcmp(argv[1], "reload")) right = reload(argv[2]) && reload(argv[2]);
  if (!strcmp(argv[1], "turns")) right = take_turns();
  if (!strcmp(argv[1], "copies")) right = copy_each_time();
  puts(right ? "ok" : "wrong");
}
#endif
