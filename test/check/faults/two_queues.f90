! The data region ends while a queue still works.
! expect: missing-wait heat two_queues.f90:12
! flags: -fopenacc
program queues
  implicit none
  real :: heat(64)
  integer :: i
  heat = 0
  !$acc data copy(heat)
  !$acc parallel loop async(3)
  do i = 1, 64
    heat(i) = i
  end do
  !$acc end data
  !$acc wait
  print *, heat(2)
end program
