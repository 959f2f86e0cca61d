! use_device_addr gives host code the device's address and the host's bounds, for each kind of descriptor.
include 'check.h'
program main
  use checks
  use omp_lib
  use iso_c_binding
  implicit none
  integer, allocatable, target :: a(:)
  integer, pointer :: p(:)
  allocate(a(-2:7))
  a = 1
  p => a
  !$omp target data map(a)
  call look(a)
  !$omp target data use_device_addr(p)
  call check(lbound(p, 1) == -2 .and. size(p) == 10, 'bounds of a pointer')
  call double(p, 10)
  !$omp end target data
  !$omp end target data
  call check(all(a == 2), 'a kernel was given the address')
  call finish()
contains
  subroutine look(x)
    integer, target :: x(:)
    type(c_ptr) :: wanted
    wanted = omp_get_mapped_ptr(c_loc(x), omp_get_default_device())
    !$omp target data use_device_addr(x)
    call check(c_associated(c_loc(x), wanted) .and. size(x) == 10, 'assumed shape')
    !$omp end target data
  end subroutine

  subroutine double(x, n)
    integer :: n, x(n), i
    !$omp target has_device_addr(x)
    do i = 1, n
      x(i) = 2 * x(i)
    end do
    !$omp end target
  end subroutine
end program
