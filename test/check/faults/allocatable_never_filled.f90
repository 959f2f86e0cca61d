! expect: uninitialized element 3 of heat, allocatable_never_filled.f90:7 map heat with
program unfilled
  implicit none
  real, allocatable :: heat(:)
  allocate(heat(100))
  !$omp target map(from: heat)
  heat(3) = heat(3) + 1
  !$omp end target
end program
