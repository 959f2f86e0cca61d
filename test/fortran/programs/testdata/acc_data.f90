! Data directives, the library's routines and queues, which share their data with OpenMP.
include 'check.h'
module state
  implicit none
  real, allocatable :: field(:)
  real :: gain = 2, offset
  !$acc declare create(field, offset) copyin(gain)
contains
  real function amplified(i)
    !$acc routine seq
    integer, value :: i
    amplified = -1
    if (allocated(field)) amplified = gain * field(i) + offset
  end function

  real function on_host_only()
    !$acc routine seq bind(on_device_only)
    on_host_only = 1
  end function

  real function on_device_only()
    !$acc routine seq
    on_device_only = 2
  end function

  subroutine add_one(x, n)
    integer :: n, i
    real :: x(n)
    !$acc parallel loop deviceptr(x)
    do i = 1, n
      x(i) = x(i) + 1
    end do
  end subroutine

  subroutine with_declare(x, early)
    real :: x(:)
    real, allocatable :: spare(:)
    logical :: early
    !$acc declare copy(x) create(spare)
    allocate(spare(size(x)))
    !$acc kernels present(x, spare)
    spare = x
    x = x + spare
    !$acc end kernels
    if (early) return
    x = 0
  end subroutine
end module

program main
  use checks
  use state
  use openacc
  use iso_c_binding
  implicit none
  integer, parameter :: n = 20
  real, target :: a(n), b(n, 3)
  real, allocatable :: c(:)
  integer :: i, q, status
  character(40) :: name
  type(c_ptr) :: memory

  do q = 1, 2
    allocate(field(q:n), stat=status)
    field = q
    offset = 10
    !$acc update device(field, offset)
    offset = 0
    !$acc parallel loop
    do i = 2, n
      a(i) = amplified(i) + offset + on_host_only()
    end do
    call check(all(a(2:) == 2 * q + 22), 'declared variables of a module')
    deallocate(field)
  end do
  !$acc serial
  a(1) = amplified(1)
  !$acc end serial
  call check(a(1) == -1, 'a deallocation reaches the device')

  a = 1
  call with_declare(a, .true.)
  call with_declare(a, .false.)
  call check(all(a == 4) .and. .not. acc_is_present(a), 'declare in a procedure')

  call acc_copyin(a)
  call acc_create(b(1, 1), sizeof(b))
  call check(acc_is_present(a(2:5)) .and. acc_is_present(b, 12), 'acc_is_present')
  a = 0
  do q = 1, 3
    !$acc parallel loop async(q) default(present)
    do i = 1, n
      b(i, q) = a(i) * q
    end do
    !$acc update self(b(2:, q)) async(q)
  end do
  !$acc wait(1, 2) async(3)
  call acc_wait(3)
  call check(acc_async_test_all() .and. all(b(2, :) == [4, 8, 12]), 'queues')

  !$omp target
  a(1) = a(1) + 1
  !$omp end target
  call acc_update_self(a(1:2))
  call check(all(a(1:3) == [5, 4, 0]), 'OpenMP finds the same copy')
  call acc_copyin(a)
  call acc_delete_finalize(b)
  call acc_copyout_finalize_async(a, 1)
  !$acc wait
  call check(a(n) == 4 .and. .not. (acc_is_present(a) .or. acc_is_present(b)), 'finalize')

  allocate(c(0:n - 1), source=1.)
  !$acc data copy(c) create(zero: a)
  !$acc host_data use_device(c, a)
  call add_one(c(5), n - 5)
  call add_one(a, n)
  !$acc end host_data
  !$acc update self(a) if(n > 0)
  !$acc update device(b) if_present
  !$acc end data
  call check(sum(c) == 2 * n - 5 .and. all(a == 1), 'host_data')

  memory = acc_malloc(sizeof(a))
  call acc_memcpy_to_device(memory, c, sizeof(a))
  call acc_map_data(a, memory, sizeof(a))
  !$acc update self(a)
  call check(all(a == c) .and. c_associated(acc_deviceptr(a), memory), 'acc_map_data')
  call acc_unmap_data(a)
  call acc_free(memory)

  !$acc set default_async(5)
  call acc_get_property_string(0, acc_get_device_type(), acc_property_name, name)
  call check(acc_get_default_async() == 5 .and. name /= '' .and. index(name, achar(0)) == 0, 'settings and properties')
  call finish()
end program
