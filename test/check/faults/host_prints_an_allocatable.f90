! An update is missing before a print.
! expect: stale-data heat host_prints_an_allocatable.f90:14
! flags: -fopenacc
program prints
  implicit none
  real, allocatable :: heat(:)
  integer :: i
  allocate(heat(20), source=1.0)
  !$acc data copy(heat)
  !$acc parallel loop
  do i = 1, 20
    heat(i) = heat(i) + i
  end do
  print *, heat
  !$acc end data
end program
