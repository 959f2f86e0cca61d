module checks
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(2a)', 'wrong: ', what
    stop 1
  end subroutine

  subroutine finish()
    use omp_lib
    logical :: on_host
    !$omp target map(from: on_host)
    on_host = omp_is_initial_device()
    !$omp end target
    call check(.not. on_host, 'ran on the host')
    print '(a)', 'ok'
  end subroutine
end module
