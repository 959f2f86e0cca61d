! Output that is still buffered when a construct fails.
program buffered
  integer :: values(20)
  print '(a)', 'before'
  open (10, file='log.txt')
  write (10, '(a)') 'logged'
  !$omp target enter data map(to: values(1:10))
  !$omp target enter data map(to: values(5:20))
  print '(a)', 'after'
end program
