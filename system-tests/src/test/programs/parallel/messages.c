/* Jobs of two ranks that behave in ways which the profiler must not change. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int rank;

static void work(int turns) {
    for (volatile int i = 0; i < turns; i++) {
    }
}

/* Takes any message from anyone, and checks that it is the one expected. */
static int any_message(void) {
    for (int step = 0, going = 1; going; step++) {
        int sent = step, received = -1, is_pending = 0;
        MPI_Status status;
        work(300000);
        MPI_Sendrecv(&sent, 1, MPI_INT, 1 - rank, step, &received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                     MPI_COMM_WORLD, &status);
        if (received != step || status.MPI_TAG != step) return 1;
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &is_pending, &status);
        if (is_pending) return 1;
        static double start;
        if (!step) start = MPI_Wtime();
        int own = MPI_Wtime() - start < 1.5;
        MPI_Allreduce(&own, &going, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    }
    if (rank == 0) puts("every message was mine");
    return 0;
}

int main(int count, char **words) {
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(words[1], "fail") == 0) {
        if (rank == 1) return 7;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    int status = any_message();
    MPI_Finalize();
    return status;
}
