! Rank 1 works and rank 0 waits for it, through whichever module BINDING names.
program reduce
  use BINDING
  implicit none
  integer :: rank, error, i, total, going
  double precision :: start
  double precision, volatile :: x

  call mpi_init(error)
  call mpi_comm_rank(MPI_COMM_WORLD, rank, error)
  start = mpi_wtime()
  x = 1
  total = 2
  do while (total == 2)
    if (rank == 1) then
      do i = 1, 200000; x = sqrt(x + i); end do ! work: fortran
    end if
    going = merge(1, 0, mpi_wtime() - start < 0.4)
    call mpi_allreduce(going, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  call mpi_finalize(error)
end program
