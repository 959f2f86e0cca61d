! An update waits for what it depends on.
program p
  implicit none
  integer :: a(10), q
  a = 0
  !$omp target data map(to:a)
  !$omp target depend(inout:q) nowait
  a(1) = 7
  !$omp end target
  !$omp target update from(a) depend(inout:q) nowait
  !$omp taskwait
  !$omp end target data
  if (a(1) /= 7) stop 1
  print '(a)', 'ok'
end
