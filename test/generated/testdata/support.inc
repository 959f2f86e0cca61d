! What every generated Fortran program includes. It builds with OpenMP, OpenACC or neither.
module support
  implicit none
  real, volatile :: zero = 0
  type triple
    integer :: x, y, z
  end type
  interface
    subroutine alarm(seconds) bind(c)
      integer, value :: seconds
    end subroutine
  end interface
contains
  ! A region that runs in the wrong place stops.
  subroutine want(on_device)
#if defined(_OPENACC)
    use openacc
    !$acc routine seq
    logical, value :: on_device
    if (acc_on_device(acc_device_not_host) .neqv. on_device) error stop
#elif defined(_OPENMP)
    use omp_lib
    !$omp declare target
    logical, value :: on_device
    if (omp_is_initial_device() .eqv. on_device) error stop
#else
    logical, value :: on_device
#endif
  end subroutine

#ifdef HAS_FAULTS
  ! Lets other threads come between two steps of the first iteration.
  subroutine linger(i)
    !$acc routine seq
    !$omp declare target
    integer, value :: i
    interface
      subroutine usleep(microseconds) bind(c)
        !$acc routine seq
        !$omp declare target
        integer, value :: microseconds
      end subroutine
    end interface
    if (i == 0) call usleep(5000)
  end subroutine
#endif

  ! The number in a program's argument, or in the environment for argument 0.
  integer function setting(argument, default)
    integer :: argument, default, status
    character(16) :: text
    call get_command_argument(argument, text, status=status)
    if (argument == 0) call get_environment_variable('ROUNDS', text, status=status)
    setting = default
    if (status == 0) read (text, *) setting
  end function
end module
