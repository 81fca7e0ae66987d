/* Heat flows through a plate that is cut into strips, one for each MPI rank; OpenMP threads share a strip's rows.
 * Only the last strip has a burner, so the other ranks wait for it. The program marks no progress point.
 *
 *   rocprof-sys-causal -l causal-stencil -- mpirun -np 2 ./causal-stencil [STEPS]
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 512, COLUMNS = 1024, BURNER_ROWS = 96 };

/* Rows 0 and ROWS + 1 are copies of the neighbours' edges. */
typedef double strip[ROWS + 2][COLUMNS];

static void exchange_edges(strip heat, int above, int below) {
    MPI_Status status;
    MPI_Sendrecv(heat[1], COLUMNS, MPI_DOUBLE, above, 0, heat[ROWS + 1], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD,
                 &status);
    MPI_Sendrecv(heat[ROWS], COLUMNS, MPI_DOUBLE, below, 0, heat[0], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD,
                 &status);
}

/* Returns the sum of the new temperatures. */
static double diffuse(strip from, strip to) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int y = 1; y <= ROWS; y++) {
        for (int x = 1; x < COLUMNS - 1; x++)
            sum += to[y][x] = (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]) / 4;
    }
    return sum;
}

static void burn(strip heat) {
#pragma omp parallel for
    for (int y = 1; y <= BURNER_ROWS; y++) {
        for (int x = 1; x < COLUMNS - 1; x++) heat[y][x] += exp(-heat[y][x] / 100);
    }
}

int main(int count, char **words) {
    static strip strips[2];
    int threading, rank, size;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long steps = count > 1 ? strtol(words[1], NULL, 10) : 8000;
    for (int y = 1; y <= ROWS; y++) {
        for (int x = 1; x < COLUMNS - 1; x++) strips[0][y][x] = 20;
    }

    double total = 0;
    for (long step = 0; step < steps; step++) {
        double(*from)[COLUMNS] = strips[step % 2], (*to)[COLUMNS] = strips[1 - step % 2];
        exchange_edges(from, rank > 0 ? rank - 1 : MPI_PROC_NULL, rank < size - 1 ? rank + 1 : MPI_PROC_NULL);
        double own = diffuse(from, to);
        if (rank == size - 1) burn(to);
        MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0) printf("mean temperature %.3f\n", total / size / ROWS / (COLUMNS - 2));
    MPI_Finalize();
    return 0;
}
