! Prints ok if an OpenACC kernel on a queue was right.
program queues
  use openacc
  implicit none
  real(8), allocatable :: field(:, :)
  real(8) :: total
  logical :: on_host
  integer :: i, j

  allocate (field(10, 20))
  field = 1
  total = 0
  on_host = .false.
  !$acc parallel loop collapse(2) copy(field) reduction(+:total) reduction(.or.:on_host) async(1)
  do j = 1, 20
    do i = 1, 10
      field(i, j) = field(i, j) + i
      total = total + field(i, j)
      on_host = on_host .or. acc_on_device(acc_device_host)
    end do
  end do
  !$acc wait
  if (total == 1300 .and. .not. on_host) print '(a)', 'ok'
end program
