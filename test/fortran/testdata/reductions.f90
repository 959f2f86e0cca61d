! Reductions over allocatables and derived types are right when several teams and threads take part.
program reductions
  use omp_lib
  implicit none
  type :: field
    integer :: n
    real(8), allocatable :: cells(:)
  end type
  type(field) :: f
  real(8) :: total
  integer :: i, round, largest, hosts

  f%n = 5000
  allocate(f%cells(f%n))
  f%cells = [(i, i = 1, f%n)]
  !$omp target enter data map(to: f, f%cells)
  f%cells = 0

  do round = 1, 200
    total = 1
    hosts = 0
    !$omp target teams distribute parallel do num_teams(2) reduction(+: total, hosts)
    do i = 1, 5000
      total = total + f%cells(i)
      if (omp_is_initial_device()) hosts = hosts + 1
    end do
    if (hosts /= 0) error stop 'ran on the host'
    if (total /= 12502501) error stop 'wrong sum'

    largest = -1
    !$omp target teams distribute reduction(max: largest)
    do i = 1, 5000
      largest = max(largest, int(f%cells(i)))
    end do
    if (largest /= 5000) error stop 'wrong maximum'
  end do

  !$omp target exit data map(from: f%cells) map(release: f)
  if (f%cells(7) /= 7) error stop 'the cells did not come back'
  print '(a)', 'ok'
end program
