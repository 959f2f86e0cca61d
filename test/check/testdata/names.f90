! Each kind of array is mapped for output only, and then read. One compiler flag chooses the directives.
! flags: -cpp
module fields
  implicit none
  real, allocatable :: shared(:)
  type grid
    real, allocatable :: cells(:)
    real, pointer :: edges(:)
    real :: fixed(8)
  end type
contains
  subroutine raise(dummy)
    real :: dummy(:)
#ifdef _OPENACC
    !$acc serial copyout(dummy)
#else
    !$omp target map(from: dummy)
#endif
    dummy(3) = dummy(3) + 1
#ifdef _OPENACC
    !$acc end serial
#else
    !$omp end target
#endif
  end subroutine
end module

program names
  use fields
  implicit none
  real, allocatable :: heat(:, :)
  real, pointer :: aimed(:)
  real :: actual(8)
  type(grid) :: g, h
  allocate(heat(4, 2), aimed(8), shared(8), g%cells(8), g%edges(8))
  call raise(actual)
#ifdef _OPENACC
  !$acc serial copyout(heat, aimed, shared, g%cells, g%edges, h%fixed)
#else
  !$omp target map(from: heat, aimed, shared, g%cells, g%edges, h%fixed)
#endif
  heat(1, 2) = heat(1, 2) + aimed(1) + shared(1) + g%cells(1) + g%edges(1) + h%fixed(1)
#ifdef _OPENACC
  !$acc end serial
#else
  !$omp end target
#endif
end program
