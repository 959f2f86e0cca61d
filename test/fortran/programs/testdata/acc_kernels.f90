! A kernels construct gives what its statements give in order, whichever of them run in parallel.
include 'check.h'
module work
  use checks
  implicit none
contains
  subroutine stale_scalar(a, n)
    integer :: n, a(:)
    !$acc kernels
    a(:n) = n
    !$acc end kernels
  end subroutine

  subroutine shifted(to, from)
    integer, pointer :: to(:), from(:)
    integer :: i
    !$acc kernels
    do i = 1, size(to)
      to(i) = from(i) + 1
    end do
    !$acc end kernels
  end subroutine
end module

program main
  use work
  implicit none
  integer, parameter :: n = 50
  integer :: i, j, step, t, last, m
  integer, target :: a(n)
  integer, pointer :: p(:), q(:)
  real(8), allocatable :: u(:, :), v(:, :), want(:, :)
  real(8) :: total, top
  allocate(u(0:n + 1, 0:4), v(0:n + 1, 0:4), want(0:n + 1, 0:4))

  !$acc kernels
  u = 1
  u(0, :) = 9
  v = u
  do step = 1, 3
    v(1:n, :) = (u(0:n - 1, :) + u(2:, :)) / 2 + step
    u(1:n, :) = v(1:n, :)
  end do
  total = sum(u * 2) + maxval(v) + count(u > 7) + dot_product(u(:, 1), v(:, 2))
  !$acc end kernels
  want = 1
  want(0, :) = 9
  do step = 1, 3
    want(1:n, :) = (want(0:n - 1, :) + want(2:, :)) / 2 + step
  end do
  call check(all(u == want), 'array syntax in a loop of the host')
  call check(total == sum(want * 2) + maxval(want) + count(want > 7) + sum(want(:, 1)**2), 'reducing intrinsics')

  a = [(i, i = 1, n)]
  !$acc kernels
  a(2:) = a(:n - 1)
  a = a(n:1:-1)
  a = a * 2 / a(1)
  where (a == 0) a = -1
  !$acc end kernels
  call check(a(1) == 2 .and. a(2) == 1 .and. a(n) == -1, 'assignments whose sides overlap')

  total = 0
  top = 0
  !$acc kernels
  a(1) = 1
  do i = 2, n
    a(i) = a(i - 1) + 1
  end do
  do j = 0, 4
    do i = 1, n
      t = a(i) * j
      u(i, j) = t
      total = total + t
      top = max(top, u(i, j))
    end do
  end do
  do i = 1, n, 2
    last = a(i)
  end do
  m = i
  !$acc end kernels
  call check(total == 5 * n * (n + 1) .and. top == 4 * n, 'reductions with no clause')
  call check(last == n - 1 .and. m == n + 1, 'last values')

  t = 0
  !$acc kernels
  do i = 1, n
    t = t + 0.6 * mod(i, 3)
  end do
  do i = 1, n
    if (a(i) > 5) exit
    a(i) = 0
  end do
  !$acc end kernels
  call check(t == 17 .and. sum(a(:6)) == 6, 'loops that must keep their order')

  a = 0
  p => a(2:)
  q => a(:n - 1)
  call shifted(p, q)
  call check(a(n) == n - 1, 'pointers that overlap')

  a = 0
  m = 2
  !$acc enter data copyin(m)
  m = 9
  call stale_scalar(a, m)
  !$acc exit data delete(m)
  call check(sum(a) == 4, 'a scalar that is present')
  block
    use openacc
    logical :: on_device
    !$acc kernels copyout(on_device)
    on_device = acc_on_device(acc_device_not_host)
    !$acc end kernels
    call check(on_device, 'kernels ran on the host')
  end block
  call finish()
end program
