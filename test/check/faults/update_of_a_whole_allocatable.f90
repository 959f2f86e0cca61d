! expect: partly-mapped update_of_a_whole_allocatable.f90:7 heat ends 200 heat(1:50)
program partly
  implicit none
  real, allocatable :: heat(:)
  allocate(heat(100), source=1.0)
  !$omp target enter data map(to: heat(1:50))
  !$omp target update from(heat)
end program
