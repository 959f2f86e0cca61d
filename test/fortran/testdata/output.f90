! What a device prints appears between what the host prints before and after.
program output
  use omp_lib
  implicit none
  print '(a)', 'before'
  flush(6)
  !$omp target
  if (.not. omp_is_initial_device()) print *, 'on a device'
  !$omp end target
  print '(a)', 'ok'
end program
