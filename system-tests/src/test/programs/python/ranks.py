"""An MPI job in which one rank works and the others wait."""

from mpi4py import MPI

world = MPI.COMM_WORLD
for _ in range(300):
    if world.rank == world.size - 1:
        sum(range(100_000))  # only the last
    world.Barrier()
