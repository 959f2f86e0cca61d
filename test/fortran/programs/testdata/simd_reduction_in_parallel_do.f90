! A simd reduction inside a parallel one gives the whole sum.
program nested
  implicit none
  integer :: row, col, rows, cols
  real :: total
  rows = 50
  cols = 182
  total = 0
  !$omp target map(tofrom: total)
  !$omp parallel do reduction(+: total)
  do row = 1, rows
    !$omp simd reduction(+: total)
    do col = 1, cols
      total = total + 1.0
    end do
  end do
  !$omp end target
  if (total /= rows * cols) then
    print *, 'total is', total, 'and should be', rows * cols
    stop 1
  end if
  print '(a)', 'ok'
end program
