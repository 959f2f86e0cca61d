! Loops of each form and level give what they give in order.
include 'check.h'
module work
  use checks
  implicit none
contains
  subroutine private_arrays(n, m)
    integer :: n, m, i, j, column(0:m), start(m), total(n), table(m, n)
    integer, allocatable :: grown(:)
    allocate(grown(-1:m))
    start = [(j, j = 1, m)]
    !$acc parallel loop private(column, grown) firstprivate(start)
    do i = 1, n
      column(0) = 0
      do j = 1, m
        grown(j) = i * start(j)
        column(j) = column(j - 1) + grown(j)
      end do
      total(i) = column(m) + lbound(grown, 1)
    end do
    call check(all(total == [(i * m * (m + 1) / 2 - 1, i = 1, n)]), 'private arrays of a thread')

    !$acc parallel num_gangs(3) firstprivate(start)
    start(1) = start(1) + 1
    !$acc loop gang private(column)
    do i = 1, n
      !$acc loop vector private(grown)
      do j = 1, m
        grown(1:2) = [i, start(j)]
        column(j) = grown(1) * grown(2)
      end do
      !$acc loop vector
      do j = 1, m
        table(j, i) = column(m + 1 - j)
      end do
    end do
    !$acc end parallel
    call check(all(table(1, :) == [(i * m, i = 1, n)]) .and. table(m, n) == 2 * n .and. start(1) == 1, 'private arrays of a gang')
  end subroutine

  subroutine scale_row(row, factor)
    !$acc routine vector
    integer :: row(:), factor, i, pair(size(row))
    !$acc loop vector private(pair)
    do i = 1, size(row)
      pair(1) = factor
      row(i) = row(i) * pair(1)
    end do
  end subroutine

  subroutine raise_all(row, n)
    !$acc routine gang
    integer :: n, row(n), i
    !$acc loop gang
    do i = 1, n
      row(i) = row(i) + 1
    end do
  end subroutine
end module

program main
  use work
  implicit none
  integer, parameter :: n = 70
  integer :: i, j, k, t, last, a(n), b(n, 5), bins(0:3), limit, bits
  integer(8) :: big
  real :: low, high
  complex :: z
  logical :: every, some

  a = 0
  i = -1
  !$acc parallel loop
  do i = n, 2, -3
    a(i) = i
  end do
  !$acc parallel loop
  do j = 5, 4
    a(j) = -1
  end do
  call check(sum(a) == sum([(k, k = n, 2, -3)]) .and. i == -1, 'a negative step, and no iteration')

  !$acc parallel loop collapse(2)
  do j = 1, 5
    do i = 1, n, 1
      k = i
      t = 0
      do while (k > 1)
        k = k / 2
        t = t + 1
      end do
      select case (j)
      case (1)
        t = -t
      case (2)
        b(i, j) = 0
        cycle
      end select
      do k = 1, 9
        if (k > j) exit
      end do
      b(i, j) = t * k
    end do
  end do
  call check(all(b(64, :) == [-12, 0, 24, 30, 36]), 'jumps within a loop')

  !$acc parallel loop tile(4, *)
  do j = 1, 5
    do i = 1, n
      b(i, j) = i * j
    end do
  end do
  !$acc parallel loop gang
  do j = 1, 5
    t = 0
    !$acc loop vector reduction(+:t)
    do i = j, n
      t = t + b(i, j)
    end do
    a(j) = t
  end do
  call check(all(a(1:5) == [(j * (n * (n + 1) - j * (j - 1)) / 2, j = 1, 5)]), 'a reduction in each gang')

  big = 2_8**40
  low = 9
  high = -9
  z = (1, 0)
  bits = 0
  every = .true.
  some = .false.
  !$acc parallel loop reduction(+:big) reduction(min:low) reduction(max:high) reduction(*:z) reduction(ieor:bits) &
  !$acc   reduction(.and.:every) reduction(.or.:some)
  do i = 1, n
    big = big + i
    low = min(low, real(i))
    high = max(high, -real(i))
    if (i <= 2) z = z * (0, 1)
    bits = ieor(bits, i)
    every = every .and. i < n
    some = some .or. i == n
  end do
  call check(big == 2_8**40 + 2485 .and. low == 1 .and. high == -1 .and. z == -1 .and. bits == 71, 'reductions of numbers')
  call check(some .and. .not. every, 'reductions of logicals')

  bins = 1
  !$acc parallel loop reduction(+:bins)
  do i = 1, n
    bins(mod(i, 4)) = bins(mod(i, 4)) + 1
  end do
  call check(all(bins == [18, 19, 19, 18]), 'a reduction of an array')

  t = 10
  !$acc parallel reduction(+:t)
  !$acc loop gang
  do j = 1, 5
    !$acc loop vector
    do i = 1, j
      t = t + 1
    end do
  end do
  !$acc loop
  do i = 1, n
    t = t + 1
  end do
  !$acc end parallel
  call check(t == 25 + n, 'a reduction of the construct')

  limit = 1
  a = 0
  !$acc data copyin(limit)
  !$acc serial
  limit = n - 1
  !$acc end serial
  !$acc parallel loop
  do i = 1, limit
    a(i) = 1
  end do
  !$acc end data
  call check(sum(a) == n - 1, 'a bound that only the device has')

  bins = 0
  last = 0
  !$acc parallel loop copy(last)
  do i = 1, n
    !$acc atomic capture
    last = last + 1
    k = last
    !$acc end atomic
    a(k) = k
    !$acc atomic
    bins(mod(i, 2)) = max(bins(mod(i, 2)), i)
  end do
  call check(all(a == [(i, i = 1, n)]) .and. bins(1) == n - 1, 'atomics')

  b = 1
  !$acc parallel loop gang
  do j = 1, 5
    call scale_row(b(:, j), j)
  end do
  !$acc parallel num_gangs(4)
  call raise_all(b, 5 * n)
  !$acc end parallel
  call check(all(b(n, :) == [2, 3, 4, 5, 6]), 'routines')

  !$acc parallel loop if(n < 0) reduction(+:t)
  do i = 1, n
    t = t - 1
  end do
  !$acc parallel loop gang if(n < 0) reduction(+:t)
  do j = 1, 5
    !$acc loop vector reduction(+:t)
    do i = 1, j
      t = t - 1
    end do
  end do
  call check(t == 10, 'constructs that run on the host')
  call private_arrays(n, 6)
  block
    use openacc
    logical :: on_device
    !$acc parallel num_gangs(1) copyout(on_device)
    on_device = acc_on_device(acc_device_not_host)
    !$acc end parallel
    call check(on_device, 'parallel ran on the host')
  end block
  call finish()
end program
