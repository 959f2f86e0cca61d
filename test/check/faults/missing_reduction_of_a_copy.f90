! No clause names the total, so the kernel has a copy of it.
! flags: -fopenacc
! expect: race reduction(<operator>: total) missing_reduction_of_a_copy.f90:10
program lost
  integer :: i, total

  total = 0
  !$acc parallel loop
  do i = 1, 1000
    total = total + i
  end do
end program
