! The shared library that library_user.f90 is linked to.
module gains
  implicit none
  integer :: gain = 2
  !$omp declare target(gain)
contains
  subroutine set_device_gain(wanted)
    integer, value :: wanted
    gain = wanted
    !$omp target update to(gain)
  end subroutine

  integer function amplify(x)
    use omp_lib
    integer, value :: x
    !$omp declare target
    amplify = merge(-1, x * gain, logical(omp_is_initial_device()))
  end function
end module
