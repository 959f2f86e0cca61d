// Prints the teams and threads that each device gives a construct with no clause, before and after the
// program sets them. With arguments, it only sets that many teams and threads on that device.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int omp_get_device_num_teams(int), omp_get_device_teams_thread_limit(int);
void omp_set_device_num_teams(int, int), omp_set_device_teams_thread_limit(int, int);

static void show(int device) {
  int teams = 0, threads = 0, most = 0, on_device = 0, with_clause = 0;
#pragma omp target teams device(device) map(teams, threads, most, on_device)
#pragma omp parallel
  if (omp_get_team_num() == 0 && omp_get_thread_num() == 0)
    teams = omp_get_num_teams(), threads = omp_get_num_threads(), most = omp_get_max_teams(), on_device = !omp_is_initial_device();
#pragma omp target teams device(device) thread_limit(1) map(with_clause)
  if (omp_get_team_num() == 0) with_clause = omp_get_num_teams();
  int set_teams = omp_get_device_num_teams(device), set_threads = omp_get_device_teams_thread_limit(device);
  if (on_device && teams == set_teams && most == teams && with_clause == teams && threads >= 1 && threads <= set_threads)
    printf(" %dx%d", set_teams, set_threads);
  else
    printf(" (%dx%d gave %dx%d, max %d, %d with a clause)", set_teams, set_threads, teams, threads, most, with_clause);
}

static void show_all(void) {
  printf("host %dx%d, devices", omp_get_max_teams(), omp_get_device_teams_thread_limit(omp_get_initial_device()));
  for (int device = 0; device < omp_get_num_devices(); device++) show(device);
  puts("");
}

int main(int count, char **arguments) {
  if (count > 3) {
    omp_set_device_num_teams(atoi(arguments[1]), atoi(arguments[3]));
    omp_set_device_teams_thread_limit(atoi(arguments[2]), atoi(arguments[3]));
    return 0;
  }
  show_all();
  omp_set_device_num_teams(1, 0), omp_set_device_teams_thread_limit(1, 0);
  omp_set_device_num_teams(6, omp_get_initial_device());
  show_all();
  puts(omp_get_device_num_teams(99) == 0 && omp_get_device_teams_thread_limit(-2) == 0 ? "ok" : "a device that is not there has teams");
}
