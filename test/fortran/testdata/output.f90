! What a device prints appears between what the host prints before and after.
program output
  use omp_lib
  implicit none
  print '(a)', 'before'
  flush(6)
  !$omp target
  print '(a, l1)', 'on the host: ', omp_is_initial_device()
  !$omp end target
  print '(a)', 'ok'
end program
