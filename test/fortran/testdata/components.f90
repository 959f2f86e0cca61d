! Arrays in a derived type are assigned whole on the device. That draws in a part of Fortran's library, though
! nothing is printed there.
program components
  use omp_lib
  implicit none
  type :: sample
    character(8) :: name
    real, allocatable :: values(:)
  end type
  type(sample) :: s

  s%name = 'host'
  allocate(s%values(10), source=1.0)
  !$omp target map(tofrom: s%name, s%values)
  if (.not. omp_is_initial_device()) s%name = 'device'
  s%values(:) = 2.0
  !$omp end target
  if (s%name /= 'device' .or. any(s%values /= 2.0)) error stop 'the components did not come back'
  print '(a)', 'ok'
end program
