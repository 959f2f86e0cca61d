! Math in a kernel agrees with the host's. Only NVIDIA builds this, since AMD's library is in ROCm.
module math
  implicit none
  integer, parameter :: count = 32
contains
  subroutine singles(x, y, n, results)
    !$omp declare target
    real, intent(in) :: x, y
    integer, intent(in) :: n
    complex, intent(out) :: results(count)
    complex :: z, w
    z = cmplx(x, y); w = cmplx(-y, 2*x)
    results = [complex :: sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, -y), sinh(x), cosh(x), tanh(x), acosh(y), &
               exp(x), log(x), log10(x), sqrt(x), x**y, y**n, erf(x), erfc(x), hypot(x, y), gamma(y), bessel_j0(x), &
               z/w, abs(z), sqrt(w), exp(z), log(w), sin(z), z**n, z**(-n), z**w, z**y]
  end subroutine

  subroutine doubles(x, y, n, results)
    !$omp declare target
    real(8), intent(in) :: x, y
    integer, intent(in) :: n
    complex(8), intent(out) :: results(count)
    complex(8) :: z, w
    z = cmplx(x, y, 8); w = cmplx(-y, 2*x, 8)
    results = [complex(8) :: sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, -y), sinh(x), cosh(x), tanh(x), acosh(y), &
               exp(x), log(x), log10(x), sqrt(x), x**y, y**n, erf(x), erfc(x), hypot(x, y), gamma(y), bessel_j0(x), &
               z/w, abs(z), sqrt(w), exp(z), log(w), sin(z), z**n, z**(-n), z**w, z**y]
  end subroutine
end module

program main
  use math
  use omp_lib
  implicit none
  complex :: single(count), single_wanted(count)
  complex(8) :: double(count), double_wanted(count)
  real(8) :: x = 0.7d0, y = 2.3d0
  integer :: n = 3, i
  logical :: on_host
  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  call singles(real(x), real(y), n, single)
  call doubles(x, y, n, double)
  !$omp end target
  if (on_host) error stop 'not on a device'
  call singles(real(x), real(y), n, single_wanted)
  call doubles(x, y, n, double_wanted)
  do i = 1, count
    if (abs(single(i)/single_wanted(i) - 1) < 3e-6 .and. abs(double(i)/double_wanted(i) - 1) < 1d-14) cycle
    print *, i, single(i), single_wanted(i), double(i), double_wanted(i)
    error stop
  end do
  print '(a)', 'ok'
end program
