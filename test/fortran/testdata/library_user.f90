! A kernel calls the device's version of a function of a module that is in a shared library.
program user
  use gains
  implicit none
  integer :: called
  call set_device_gain(5)
  gain = 1000
  !$omp target map(from: called)
  called = amplify(3)
  !$omp end target
  if (called /= 15) then
    print *, 'expected 15; got', called
    error stop
  end if
  print '(a)', 'ok'
end program
