! Finds the steady temperature of a plate with one hot edge, by Jacobi's method in OpenACC.
program plate
  use openacc
  implicit none
  integer, parameter :: n = 49, middle = (n + 1) / 2
  real(8), allocatable :: heat(:, :), next(:, :)
  real(8) :: change
  logical :: on_device
  integer :: i, j

  allocate(heat(0:n + 1, 0:n + 1), next(n, n), source=0d0)
  heat(:, 0) = 100

  !$acc data copy(heat) create(next)
  do
    change = 0
    !$acc parallel loop collapse(2) reduction(max: change)
    do j = 1, n
      do i = 1, n
        next(i, j) = (heat(i - 1, j) + heat(i + 1, j) + heat(i, j - 1) + heat(i, j + 1)) / 4
        change = max(change, abs(next(i, j) - heat(i, j)))
      end do
    end do
    !$acc kernels
    heat(1:n, 1:n) = next
    !$acc end kernels
    if (change < 1d-6) exit
  end do
  !$acc end data

  !$acc serial copyout(on_device)
  on_device = acc_on_device(acc_device_not_host)
  !$acc end serial

  print '(a, f5.2, 2a)', 'the middle is at ', heat(middle, middle), ', worked out on ', merge('a device', 'the host', on_device)
  ! Four such plates, one for each edge, would add up to 100 everywhere.
  if (abs(heat(middle, middle) - 25) > 1d-2) error stop 'WRONG'
  print '(a)', 'ok'
end program
