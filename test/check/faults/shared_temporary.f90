! The temporary is not private.
! expect: race private(flux) shared_temporary.f90:10
program temporary
  implicit none
  real :: values(256), flux
  integer :: i
  values = [(i, i = 1, 256)]
  !$omp target teams distribute parallel do map(tofrom: values, flux)
  do i = 1, 256
    flux = 2 * values(i)
    values(i) = flux + 1
  end do
end program
