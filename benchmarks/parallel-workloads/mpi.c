/* For two ranks; master and workers takes more too. */
#include "workload.h"

#include <mpi.h>
#include <unistd.h>

enum { HALO = 512 };

static int rank, size;

static void sum_up(void) {
    double own = rank, sum;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) PROGRESS();
}

/* The last rank is the slower, until its line is 30 % faster. */
static void allreduce(long steps) {
    for (; steps--; sum_up()) {
        if (rank == size - 1) {
            WORK(TUNED(1.0)) // target: allreduce
        } else {
            WORK(FIXED(0.7))
        }
    }
}

/* The hottest line is on the rank with slack. */
static void slack(long steps) {
    for (; steps--; sum_up()) {
        if (rank == 0) {
            WORK(TUNED(0.7)) // target: slack
        } else {
            WORK(FIXED(0.5)) // best: slack
            WORK(FIXED(0.18))
            WORK(FIXED(0.17))
            WORK(FIXED(0.15))
        }
    }
}

/* A ring, with no collective. The interior is worked on while the edges travel. */
static void halo(long steps) {
    static double edges[2][HALO], ghosts[2][HALO];
    MPI_Request requests[4];
    MPI_Status statuses[4];
    int neighbours[2] = {(rank + size - 1) % size, (rank + 1) % size};
    while (steps--) {
        for (int side = 0; side < 2; side++) {
            MPI_Irecv(ghosts[side], HALO, MPI_DOUBLE, neighbours[side], side, MPI_COMM_WORLD, &requests[side]);
            MPI_Isend(edges[side], HALO, MPI_DOUBLE, neighbours[side], !side, MPI_COMM_WORLD, &requests[2 + side]);
        }
        if (rank == 0) {
            WORK(TUNED(0.8)) // target: halo
        } else {
            WORK(FIXED(0.45))
        }
        MPI_Waitall(4, requests, statuses);
        WORK(FIXED(0.2))
        if (rank == 0) PROGRESS();
    }
}

/* Nearly all of the time goes into copying one message. */
static void large(long steps) {
    static char message[4 << 20];
    for (memset(message, rank, sizeof message); steps--; sum_up()) {
        MPI_Status status;
        if (rank == 0) MPI_Send(message, sizeof message, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        if (rank == 1) MPI_Recv(message, sizeof message, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &status); // copies
    }
}

/* The first rank comes early to each collective write. */
static void output(long steps) {
    MPI_File file;
    MPI_Status status;
    MPI_File_open(MPI_COMM_WORLD, "output", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    while (steps--) {
        WORK(FIXED(rank)) // before the write
        MPI_File_write_ordered(file, &rank, 1, MPI_INT, &status);
    }
    MPI_File_close(&file);
}

static void serve(void) {
    MPI_Status status;
    for (int task = 1; task;) {
        MPI_Recv(&task, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &status);
        WORK(TUNED(task * 1.0)) // target: workers
        if (task) MPI_Send(&task, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
}

static void hand_out(int task, int worker) { MPI_Send(&task, 1, MPI_INT, worker, 0, MPI_COMM_WORLD); }

/* The master prepares each task while the workers are on the last, and takes results from whoever has one. */
static void workers(long steps) {
    if (rank != 0) return serve();
    for (int worker = 1; worker < size; worker++) hand_out(1, worker);
    for (long left = steps + size - 1; left--;) {
        int result;
        MPI_Status status;
        WORK(FIXED(0.6))
        MPI_Recv(&result, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        PROGRESS();
        hand_out(left >= size - 1, status.MPI_SOURCE);
    }
}

/* Without a collective, which would be a progress point. */
static bool agreed(bool answer) {
    int word = answer;
    MPI_Status status;
    if (rank > 0) MPI_Recv(&word, 1, MPI_INT, rank - 1, 9, MPI_COMM_WORLD, &status);
    if (rank + 1 < size) MPI_Send(&word, 1, MPI_INT, rank + 1, 9, MPI_COMM_WORLD);
    return word;
}

int main(int count, char **words) {
    static const struct workload ALL[] = {
        {"allreduce", allreduce}, {"slack", slack},   {"halo", halo}, {"workers", workers},
        {"large", large},         {"output", output}, {NULL, NULL}};
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int status = run_workload(count, words, ALL, agreed, rank == 0);
    /* Over TCP, MPICH 4.0 hangs if one rank ends while another is still receiving. */
    usleep(30000);
    MPI_Finalize();
    return status;
}
