program teams
  use omp_lib
  implicit none
  integer :: count
  !$omp target teams map(from: count)
  if (omp_get_team_num() == 0) count = merge(0, omp_get_num_teams(), omp_is_initial_device())
  !$omp end target teams
  print '(i0, a)', count, ' teams'
end program
