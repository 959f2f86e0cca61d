! Each MPI rank adds up its share of 1 to n on a device, and the ranks then add up their sums.
program ranks
  use mpi
  use openacc
  implicit none
  integer, parameter :: n = 100000
  integer(8) :: own, total
  integer :: rank, count, error, i

  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, count, error)

  own = 0
  !$acc parallel loop reduction(+: own)
  do i = 1 + rank, n, count
    if (acc_on_device(acc_device_not_host)) own = own + i
  end do
  call mpi_allreduce(own, total, 1, mpi_integer8, mpi_sum, mpi_comm_world, error)
  call mpi_finalize(error)

  if (total /= n * (n + 1_8) / 2) error stop 'WRONG'
  if (rank == 0) print '(i0, a)', count, ' ranks agree'
end program
