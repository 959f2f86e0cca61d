! A do inside a target region ends with its barrier.
program p
  use omp_lib
  implicit none
  integer :: a(2), b(2), i
  real(8) :: t
  a = 0
  b = 0
  !$omp target map(a, b)
  !$omp parallel num_threads(2)
  !$omp do private(t)
  do i = 1, 2
    t = omp_get_wtime()
    do while (i == 2 .and. omp_get_wtime() - t < 0.2d0)
    end do
    a(i) = i
  end do
  !$omp end do
  !$omp do
  do i = 1, 2
    b(i) = a(3 - i)
  end do
  !$omp end do
  !$omp end parallel
  !$omp end target
  if (all(b == [2, 1])) then
    print '(a)', 'ok'
  else
    print *, 'wrong: expected 2 1, got', b
    stop 1
  end if
end
