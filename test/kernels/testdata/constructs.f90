! OpenMP's constructs, as flang compiles them.
program constructs
  use omp_lib
  implicit none
  integer, parameter :: n = 300, teams = 3
  call combined_loops()
  call teams_with_regions()
  call one_region()
  call array_reductions()
  call private_copies()
  print '(a)', 'ok'
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine combined_loops()
    integer :: i, j, total, most, grid(20, 15)
    integer, allocatable :: a(:)
    real(8) :: halves
    logical :: on_host
    allocate (a(n), source=0)
    total = 5; most = 0; halves = 0; on_host = .false.; grid = 0
    !$omp target teams distribute parallel do reduction(+:total, halves) reduction(max:most) reduction(.or.:on_host)
    do i = 1, n
      a(i) = a(i) + i
      total = total + i
      halves = halves + 0.5d0
      most = max(most, i)
      on_host = on_host .or. omp_is_initial_device()
    end do
    call check(.not. on_host, 'the device')
    call check(all(a == [(i, i=1, n)]) .and. total == 5 + sum(a) .and. most == n .and. halves == n/2, 'combined loop')
    !$omp target teams distribute parallel do collapse(2) num_teams(2) thread_limit(70)
    do j = 1, 15
      do i = 20, 1, -1
        grid(i, j) = grid(i, j) + i + 20*(j - 1)
      end do
    end do
    call check(all(reshape(grid, [n]) == a), 'collapse')
    total = 0
    !$omp target teams distribute reduction(+:total) num_teams(teams)
    do i = 1, n
      total = total + i
    end do
    call check(total == sum(a), 'teams reduction')
  end subroutine

  subroutine teams_with_regions()
    integer :: row, i, partial, sums(5), visits(5), threads(5)
    visits = 0
    !$omp target teams distribute private(partial) num_teams(teams) thread_limit(96)
    do row = 1, 5
      !$omp atomic
      visits(row) = visits(row) + 1
      partial = row
      !$omp parallel do reduction(+:partial)
      do i = 1, n
        partial = partial + row
        if (i == 1) threads(row) = omp_get_num_threads()
      end do
      sums(row) = partial
    end do
    call check(all(visits == 1), 'serial code runs once')
    call check(all(sums == [(row*(n + 1), row=1, 5)]) .and. all(threads > 1), 'inner reduction')
  end subroutine

  subroutine one_region()
    integer :: i, a(n), b(n), threads, singles, guarded, counted
    singles = 0; guarded = 0; counted = 0; a = 0
    !$omp target map(tofrom: threads, singles, guarded, counted)
    !$omp parallel num_threads(100)
    !$omp do
    do i = 1, n
      a(i) = i
    end do
    !$omp do
    do i = 1, n
      b(i) = a(n + 1 - i)
    end do
    !$omp single
    singles = singles + 1
    threads = omp_get_num_threads()
    !$omp end single
    !$omp critical
    guarded = guarded + singles
    !$omp end critical
    !$omp atomic
    counted = counted + 1
    !$omp end parallel
    !$omp end target
    call check(all(b == [(i, i=n, 1, -1)]), 'the barrier after a loop')
    call check(threads > 1 .and. singles == 1 .and. guarded == threads .and. counted == threads, 'single, critical and atomic')
  end subroutine

  subroutine array_reductions()
    integer :: i, bins(3)
    bins = 1
    !$omp target teams distribute parallel do reduction(+:bins) num_teams(teams) thread_limit(70)
    do i = 1, n
      bins(mod(i, 3) + 1) = bins(mod(i, 3) + 1) + 1
    end do
    call check(all(bins == 1 + n/3), 'array reduction across teams')
    !$omp target parallel do reduction(+:bins) num_threads(70)
    do i = 1, n
      bins(mod(i, 3) + 1) = bins(mod(i, 3) + 1) + 1
    end do
    call check(all(bins == 1 + 2*n/3), 'array reduction in a team')
  end subroutine

  subroutine private_copies()
    type :: bag
      integer :: count = 2
      integer, allocatable :: items(:)
    end type
    type(bag) :: own, many(2)
    integer :: i, offset, scratch(3), given(2), a(n)
    offset = 10; given = [1, 2]
    !$omp target
    !$omp teams distribute parallel do private(scratch, own, many) firstprivate(offset, given) num_teams(2) thread_limit(70)
    do i = 1, n
      scratch = i
      own%items = given
      a(i) = sum(scratch) + offset + own%items(2) + own%count + many(2)%count
    end do
    !$omp end target
    call check(all(a == [(3*i + 16, i=1, n)]), 'private and firstprivate')
  end subroutine
end program
