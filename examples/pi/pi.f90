! Integrates 4 / (1 + x**2) from 0 to 1 on an offload device.
program pi
  use omp_lib
  implicit none
  integer, parameter :: slices = 10000000
  real(8) :: area
  logical :: on_host
  integer :: i

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target

  area = 0
  !$omp target teams distribute parallel do reduction(+: area)
  do i = 1, slices
    area = area + 4 / (1 + ((i - 0.5d0) / slices)**2)
  end do
  area = area / slices

  print '(a, f12.10, 2a)', 'pi is ', area, ', worked out on ', merge('the host', 'a device', on_host)
  if (abs(area - acos(-1d0)) > 1d-10) error stop 'WRONG'
  print '(a)', 'ok'
end program
