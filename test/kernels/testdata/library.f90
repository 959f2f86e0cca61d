! Fortran's runtime library in a kernel. The values come from the host, so that flang cannot fold the calls.
module library
  implicit none
  type :: point
    integer :: tag = 7
    real :: place(2) = [1.5, 2.5]
  end type
  type :: shape_of_points
    type(point) :: corners(2)
    real, pointer :: weights(:) => null()
    character(3) :: name = 'abc'
  end type
  type :: bag
    integer, allocatable :: items(:)
  end type
contains
  subroutine check(holds, number)
    !$omp declare target
    logical, intent(in) :: holds
    integer, value :: number
    if (.not. holds) stop number
  end subroutine

  subroutine double_all(values, n)
    !$omp declare target
    integer :: n, values(n)
    values = 2*values
  end subroutine

  subroutine assignments(m)
    !$omp declare target
    integer, intent(in) :: m(:, :)
    integer :: a(2, 3), v(6), i, status
    integer, allocatable :: grown(:), moved(:)
    integer, pointer :: p(:), q(:)
    a = m
    a(2, :) = 0
    a(:, 3:1:-1) = a
    call check(a(1, 1) == 5 .and. a(2, 2) == 0 .and. a(1, 3) == 1, 1)
    call double_all(a(1, :), 3)
    call check(a(1, 1) == 10 .and. a(2, 1) == 0 .and. a(1, 3) == 2, 2)
    v = [(i, i=1, m(2, 3))]
    v(2:) = v(:5)
    call check(v(2) == 1 .and. v(6) == 5, 3)
    grown = m(1, :)
    grown = [grown, 9, (m(:, i), i=1, m(2, 1))]
    grown = grown(3:)
    call check(size(grown) == 6 .and. grown(1) == 5 .and. grown(2) == 9 .and. grown(6) == 4, 4)
    allocate (grown(2), stat=status)
    call move_alloc(grown, moved)
    call check(status /= 0 .and. .not. allocated(grown) .and. size(moved) == 6, 5)
    allocate (grown(-1:4), source=moved)
    call check(grown(0) == 9 .and. lbound(grown, m(1, 1)) == -1, 6)
    allocate (p(m(2, 2)))
    q => p(::2)
    call check(associated(q, p(1:3:2)) .and. .not. associated(q, p(1:2)) .and. .not. is_contiguous(q), 7)
    deallocate (p)
  end subroutine

  subroutine reductions(m, x)
    !$omp declare target
    integer, intent(in) :: m(:, :)
    real(8), intent(in) :: x(:)
    complex :: z(2)
    call check(sum(m) == 21 .and. product(m, mask=m > 4) == 30 .and. all(sum(m, 2) == [9, 12]), 10)
    call check(maxval(x) == 4 .and. minval(x) == -3 .and. maxval(x, x > 9) == -huge(x) .and. all(minval(m, 1) == [1, 3, 5]), 11)
    call check(all(maxloc(m, m < 4) == [1, 2]) .and. minloc(x, 1) == 1 .and. all(minloc(m, m > 9) == 0), 12)
    call check(maxloc(m(1, :)/9, 1, back=.true.) == 3 .and. all(findloc(m, 4) == [2, 2]), 13)
    call check(count(m > 2) == 4 .and. all(count(m > 3, 1) == [0, 1, 2]) .and. any(m == 6) .and. .not. all(m < 6), 14)
    call check(all(any(m == 6, 2) .eqv. [.false., .true.]) .and. iany(m) == 7 .and. iall(m(1, :)) == 1, 15)
    call check(abs(norm2(x) - 5) < 1d-14 .and. dot_product(x, m(:, 1)) == 5, 16)
    z = cmplx(x, m(:, 1))
    call check(sum(z) == (1, 3) .and. product(z) == (-14, -2) .and. dot_product(z, z) == 30, 17)
    call check(all(matmul(x, m) == [5, 7, 9]) .and. all(matmul(m, m(1, :)) == [35, 44]), 18)
    call check(sum(matmul(m, transpose(m))) == 179 .and. sum(matmul(transpose(m), m)) == 225, 19)
  end subroutine

  subroutine rearrangements(m)
    !$omp declare target
    integer, intent(in) :: m(:, :)
    integer :: t(3, 2), cube(2, 2, 3)
    t = transpose(m)
    call check(all(t == reshape(m, [3, 2], order=[2, 1])) .and. t(3, 1) == 5, 20)
    call check(all(reshape(m(1, :), [5], pad=[0]) == [1, 3, 5, 0, 0]), 21)
    cube = spread(m, 2, 2)
    call check(all(cube(:, 1, :) == m) .and. all(cube(:, 2, :) == m), 22)
    call check(all(cshift(m(1, :), 2) == [5, 1, 3]) .and. all(pack(eoshift(m, [1, -1], dim=2), .true.) == [3, 0, 5, 2, 0, 4]), 23)
    call check(all(unpack(pack(m, m > 2), m > 2, 0) == merge(m, 0, m > 2)) .and. all(transfer(m(2, :), [0]) == [2, 4, 6]), 24)
  end subroutine

  subroutine scalars(x, n, word)
    !$omp declare target
    real(8), intent(in) :: x(2)
    integer, intent(in) :: n
    character(*), intent(in) :: word
    character(6) :: padded(2)
    character(:), allocatable :: joined
    call check(mod(x(1) - 4.5, x(2)) == -3.5 .and. modulo(real(x(1)), 4.) == 1 .and. mod(x(2)*2d0**70, 3d0) == 1, 30)
    call check(x(1)**n == 9 .and. real(x(2))**(-n) == 0.0625 .and. n**(n + 1) == 8, 31)
    call check(nint(x(1)/2) == -2 .and. floor(x(1)/2) == -2 .and. ceiling(real(x(1))/2) == -1, 32)
    call check(exponent(x(2)) == 3 .and. fraction(x(1)) == -0.75 .and. spacing(x(2)) == 4*epsilon(x) .and. scale(x(1), n) == -12, 33)
    call check(cmplx(x(1), x(2), 8)/cmplx(0, n, 8) == (2, 1.5), 34)
    padded = word
    joined = trim(padded(2))//repeat('!', n)
    call check(padded(1) == word .and. word < 'ferz' .and. joined == 'fer!!' .and. len(joined) == 5, 35)
    call check(adjustr(padded(1)) == '   fer' .and. index(word, 'er') == 2 .and. scan(word, 're') == 2 .and. verify(word, 'ef') == 3, 36)
  end subroutine

  subroutine derived_types(n)
    !$omp declare target
    integer, intent(in) :: n
    type(shape_of_points) :: shapes(n)
    type(point), allocatable :: points(:)
    type(bag) :: b
    call check(shapes(n)%corners(2)%place(2) == 2.5 .and. shapes(n)%name == 'abc' .and. .not. associated(shapes(n)%weights), 40)
    allocate (points(n + 1))
    points(1)%tag = 1
    points(2:) = points(:n)
    shapes(n)%corners = points(2:)
    call check(all(shapes(n)%corners%tag == [1, 7]), 41)
    b%items = points%tag
    call check(sum(b%items) == 9, 42)
  end subroutine

  subroutine copy_bag(n)
    !$omp declare target
    integer, intent(in) :: n
    type(bag) :: from, to
    from%items = [n]
    to = from
  end subroutine
end module

program main
  use library
  use omp_lib
  implicit none
  integer :: m(2, 3), n
  real(8) :: x(2)
  character(8) :: failure
  m = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  x = [-3, 4]
  n = 2
  call get_command_argument(1, failure)
  select case (failure)
  case ('stop') ! fails stop: out of range
    !$omp target
    print *, 'n is', n, x, real(x(1))/7, n > 1
    if (n > 1) error stop 'out of range'
    !$omp end target
  case ('deep') ! fails deep: allocatable components
    !$omp target
    call copy_bag(n)
    !$omp end target
  end select
  !$omp target
  call check(.not. omp_is_initial_device(), 99)
  call assignments(m)
  call reductions(m, x)
  call rearrangements(m)
  call scalars(x, n, 'fer')
  call derived_types(n)
  !$omp end target
  print '(a)', 'ok'
end program
