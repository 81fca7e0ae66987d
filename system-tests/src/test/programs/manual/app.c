/* The README's app, its service and, with MPI defined, its solver. It works until a file named "stop" appears. */
#include <unistd.h>
#ifdef MPI
#include <mpi.h>
#endif

static volatile unsigned long total;

__attribute__((noinline)) void parse(void) {
    for (unsigned long i = 0; i < 200000; i++) total += i;
}

__attribute__((noinline)) void handle(void) {
    parse();
    for (unsigned long i = 0; i < 100000; i++) total ^= i;
}

int main(void) {
#ifdef MPI
    MPI_Init(NULL, NULL);
#endif
    for (int stop = 0; !stop;) {
        handle();
        stop = access("stop", F_OK) == 0;
#ifdef MPI
        MPI_Allreduce(MPI_IN_PLACE, &stop, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
#endif
    }
#ifdef MPI
    MPI_Finalize();
#endif
    return 0;
}
