! Every form of loop runs each iteration exactly once, on a device, and the work is spread over threads or teams.
program loops
  use omp_lib
  implicit none
  integer, parameter :: n = 1001
  integer :: visits(n), worker(n), grid(7, 9), i, j
  integer(8) :: long
  logical :: on_host

  on_host = .true.
  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  if (on_host) error stop 'ran on the host'

  visits = 0
  !$omp target teams distribute parallel do map(tofrom: visits) map(from: worker)
  do i = 1, n
    visits(i) = visits(i) + 1
    worker(i) = omp_get_thread_num() + 1000 * omp_get_team_num()
  end do
  call expect(1, 'teams distribute parallel do')

  !$omp target teams distribute map(tofrom: visits) map(from: worker)
  do i = 1, n
    visits(i) = visits(i) + 1
    worker(i) = omp_get_team_num()
  end do
  call expect(2, 'teams distribute')

  !$omp target parallel do num_threads(3) map(tofrom: visits) map(from: worker)
  do long = n, 1, -1
    visits(long) = visits(long) + 1
    worker(long) = omp_get_thread_num()
  end do
  call expect(3, 'parallel do with a 64-bit index')
  if (maxval(worker) /= 2) error stop 'num_threads(3) did not give three threads'

  !$omp target teams distribute parallel do num_teams(2) map(tofrom: visits) map(from: worker)
  do i = 1, n
    visits(i) = visits(i) + 1
    worker(i) = omp_get_team_num()
  end do
  call expect(4, 'num_teams(2)')

  !$omp target teams distribute parallel do thread_limit(1) map(tofrom: visits) map(from: worker)
  do i = 1, n
    visits(i) = visits(i) + omp_get_num_threads() * omp_get_thread_limit()
    worker(i) = omp_get_team_num()
  end do
  call expect(5, 'thread_limit(1)')

  !$omp target teams distribute parallel do thread_limit(256) num_threads(128) map(tofrom: visits) map(from: worker)
  do i = 1, n
    visits(i) = visits(i) + 1
    worker(i) = omp_get_thread_num()
  end do
  call expect(6, 'the limits of a GPU')

  grid = 0
  !$omp target teams distribute map(tofrom: grid)
  do j = 1, 9
    !$omp parallel do
    do i = 1, 7
      grid(i, j) = grid(i, j) + 1
    end do
  end do
  if (any(grid /= 1)) error stop 'a parallel loop inside distribute'

  j = 0
  !$omp target teams distribute parallel do map(tofrom: grid)
  do i = 1, j
    grid(i, 1) = -1
  end do
  if (any(grid /= 1)) error stop 'an empty loop ran'
  print '(a)', 'ok'

contains

  subroutine expect(count, form)
    integer, intent(in) :: count
    character(*), intent(in) :: form
    if (any(visits /= count)) error stop form // ': an iteration was lost or repeated'
    if (all(worker == worker(1))) error stop form // ': one worker did everything'
  end subroutine
end program
