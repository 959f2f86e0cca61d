! With -fdo-concurrent-to-openmp=device, each form of do concurrent gives what it gives on the host.
include 'check.h'
program main
  use checks
  implicit none
  integer, parameter :: n = 40
  real(8), allocatable :: a(:, :)
  real(8) :: s, top, t, scratch(3)
  integer :: i, j, k, where_, order(n), seen(n)
  logical :: found
  interface
    pure integer function on_host() bind(c, name='omp_is_initial_device')
    end function
  end interface
  allocate(a(n, 0:n - 1))
  do concurrent (i = 1:n, j = 0:n - 1)
    t = i + j
    a(i, j) = twice(t)
  end do
  call check(sum(a) == 2d0 * n * n * n, 'scalar scratch and a pure call')

  s = 5
  top = 0
  do concurrent (j = 0:n - 1, i = 1:n, i > j) reduce(+:s) reduce(max:top)
    s = s + 1
    top = max(top, a(i, j))
  end do
  call check(s == 5 + n * (n + 1) / 2 .and. top == 2 * (2 * n - 1), 'reduce with a mask')

  found = .false.
  where_ = 0
  order = [(n + 1 - i, i = 1, n)]
  do concurrent (i = 1:n)
    seen(order(i)) = i
    if (order(i) == 7) found = .true.
    if (order(i) == 9) where_ = i
  end do
  call check(found .and. where_ == n - 8 .and. all(seen == order), 'what one iteration sets')

  t = 3
  do concurrent (i = 1:n) local(scratch) local_init(t)
    scratch = [1, 2, 3] * t * i
    t = 0
    a(i, 0) = sum(scratch)
  end do
  call check(all(a(:, 0) == [(18 * i, i = 1, n)]) .and. t == 3, 'local and local_init')

  do concurrent (i = 1:n)
    do k = 1, 3
      scratch(k) = i * k
    end do
    a(i, 1) = scratch(1) + scratch(3)
  end do
  call check(all(a(:, 1) == [(4 * i, i = 1, n)]), 'an array that all iterations use as scratch')

  do concurrent (i = 1:n)
    seen(i) = on_host()
  end do
  call check(all(seen == 0), 'do concurrent ran on the host')
  call finish()
contains
  pure real(8) function twice(x)
    real(8), intent(in) :: x
    twice = 2 * x
  end function
end program
