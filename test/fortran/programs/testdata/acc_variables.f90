! Each kind of Fortran variable reaches a kernel, with a data clause and without.
include 'check.h'
module shapes
  use checks
  implicit none
  type grid
    integer :: n
    real(8) :: fixed(3)
    real(8), allocatable :: cells(:, :)
    integer, pointer :: marks(:) => null()
  end type
  type point
    real :: x
    integer(1) :: tag
  end type
contains
  subroutine assumed_shape(a, first)
    integer :: first, i, j
    integer :: a(first:, 0:)
    !$acc parallel loop collapse(2)
    do j = 0, ubound(a, 2)
      do i = first, ubound(a, 1)
        a(i, j) = a(i, j) + 100 * i + j
      end do
    end do
  end subroutine

  subroutine strided(x)
    real :: x(:)
    integer :: i
    !$acc parallel loop copyout(x)
    do i = 1, size(x)
      x(i) = i
    end do
  end subroutine

  subroutine assumed_size(a, n)
    integer :: n, a(*), i
    !$acc parallel loop copy(a(3:n))
    do i = 3, n
      a(i) = -a(i)
    end do
  end subroutine

  subroutine optionals(a, b, c, d, scale)
    integer :: a(:), i
    integer, optional :: b(:), c(4), scale
    integer, allocatable, optional :: d(:)
    !$acc parallel loop copy(a) copyin(b)
    do i = 1, 4
      if (present(b)) a(i) = a(i) + b(i)
      if (present(c)) a(i) = a(i) + c(i)
      if (present(d)) a(i) = a(i) + d(i)
      if (present(scale)) a(i) = a(i) * scale
    end do
  end subroutine

  subroutine method(self)
    class(grid) :: self
    integer :: i
    !$acc parallel loop default(present)
    do i = 1, self%n
      self%cells(i, 2) = self%cells(i, 2) + self%fixed(2) + self%marks(i)
    end do
  end subroutine
end module

program main
  use shapes
  use openacc
  implicit none
  integer :: i, j, table(4, 3), row(6), four(4), c1, c2(3)
  integer, allocatable :: ones(:), never(:), single
  integer, target :: marks(5)
  integer, pointer :: p(:)
  integer, parameter :: primes(4) = [2, 3, 5, 7]
  type(grid) :: g
  type(point) :: points(5)
  complex(8) :: z, zs(3)
  character(5) :: word, words(2)
  integer(1) :: tiny
  logical :: yes
  common /block/ c1, c2

  table = 0
  call assumed_shape(table(4:1:-2, 2:3), -1)
  call check(all(table(:, 1) == 0) .and. all(table(:, 3) == [0, 1, 0, -99]), 'a reversed section with other bounds')

  points%tag = 9
  call strided(points%x)
  call check(all(points%x == [1, 2, 3, 4, 5]) .and. all(points%tag == 9), 'copyout leaves the gaps alone')

  row = 1
  call assumed_size(row, 5)
  call check(all(row == [1, 1, -1, -1, -1, 1]), 'assumed size')

  four = 1
  ones = [1, 1, 1, 1]
  call optionals(four)
  call optionals(four, b=primes, scale=2)
  call optionals(four, c=primes, d=ones)
  call check(all(four == 3 + 3 * primes), 'optional dummies')

  table = 7
  !$acc parallel loop copyout(table(2:3, 2:3))
  do j = 2, 3
    table(2:3, j) = j
  end do
  call check(sum(table) == 8 * 7 + 10, 'a section that is not contiguous')

  marks = [(i, i = 1, 5)]
  p(0:) => marks(5:1:-2)
  allocate(single)
  single = 10
  !$acc parallel loop copyin(never)
  do i = 0, 2
    if (allocated(never)) p(i) = never(i)
    p(i) = p(i) * single + primes(i + 1)
  end do
  call check(all(marks == [15, 2, 33, 4, 52]), 'a strided pointer, and an array that is not allocated')

  g%n = 5
  g%fixed = 100
  allocate(g%cells(5, 2:3), source=1d0)
  g%marks => marks
  !$acc enter data copyin(g)
  !$acc enter data copyin(g%cells, g%marks)
  call method(g)
  call check(all(g%cells == 1), 'the host is untouched until the copy')
  !$acc exit data copyout(g%cells) delete(g%marks)
  !$acc exit data copyout(g)
  call check(all(g%cells(:, 2) == 101 + marks) .and. associated(g%marks, marks), 'attached members')

  !$acc data copy(g%cells)
  !$acc parallel loop
  do i = 1, g%n
    g%cells(i, 3) = i
  end do
  !$acc end data
  call check(sum(g%cells(:, 3)) == 15, 'a member with no clause for its structure')

  c1 = 4
  c2 = 0
  !$acc data copy(/block/)
  !$acc serial
  c1 = c1 + 1
  !$acc end serial
  !$acc parallel loop
  do i = 1, 3
    c2(i) = c1 * i
  end do
  !$acc end data
  call check(c1 == 5 .and. all(c2 == [5, 10, 15]), 'a common block')

  z = (1, -2)
  tiny = -3
  yes = .true.
  word = 'hello'
  !$acc parallel loop
  do i = 1, 3
    if (yes .and. word(2:2) == 'e') zs(i) = z * tiny * i
    if (i < 3) words(i) = word(i:)
  end do
  call check(zs(3) == (-9, 18) .and. words(2) == 'ello', 'scalars of other types')

  associate (column => table(:, 1), corner => g%cells(1, 2))
    !$acc parallel loop
    do i = 1, 4
      block
        integer :: own(2)
        own = i
        column(i) = sum(own) + int(corner)
      end block
    end do
  end associate
  call check(all(table(:, 1) == 116 + [2, 4, 6, 8]), 'associate and block')

  j = 3
  !$acc parallel loop
  do i = 1, 6
    call store(i)
  end do
  call check(all(row == [(3 * i, i = 1, 6)]), 'an internal procedure')

  !$acc serial copyout(yes)
  yes = acc_on_device(acc_device_not_host) .and. .not. acc_on_device(acc_device_host)
  !$acc end serial
  call check(yes, 'acc_on_device')
  call finish()
contains
  subroutine store(at)
    !$acc routine seq
    integer, intent(in) :: at
    row(at) = j * at
  end subroutine
end program
