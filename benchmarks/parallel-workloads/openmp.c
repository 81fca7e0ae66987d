/* For teams of two. */
#include "workload.h"

#include <omp.h>

static void regions(long steps) {
    while (steps--) {
#pragma omp parallel num_threads(2) // region: regions
        if (omp_get_thread_num() == 1) {
            WORK(TUNED(1.0)) // target: regions
        } else {
            WORK(FIXED(0.7))
        }
        WORK(FIXED(0.2))
        PROGRESS();
    }
}

/* Each thread is the slower in one of two phases. The line has slack in its own. */
static void barriers(long steps) {
#pragma omp parallel num_threads(2)
    for (long step = 0, thread = omp_get_thread_num(); step < steps; step++) {
        if (thread == 0) {
            WORK(TUNED(0.7)) // target: barriers
        } else {
            WORK(FIXED(1.0))
        }
#pragma omp barrier
        WORK(FIXED(thread == 0 ? 0.5 : 0.2))
#pragma omp barrier
        if (thread == 0) PROGRESS();
    }
}

static void tasks(long steps) {
#pragma omp parallel num_threads(2)
#pragma omp single
    for (long step = 0; step < steps; step++) {
#pragma omp task
        {
            WORK(TUNED(1.0)) // target: tasks
        }
#pragma omp task
        {
            WORK(FIXED(0.6)) // the other task
        }
#pragma omp taskwait
        PROGRESS();
    }
}

/* The lock sets the rate, until the line inside it is half as long. */
static void critical(long steps) {
#pragma omp parallel for num_threads(2) schedule(dynamic)
    for (long step = 0; step < 2 * steps; step++) {
        WORK(FIXED(0.25))
#pragma omp critical
        {
            WORK(TUNED(0.5)) // target: critical
            PROGRESS();
        }
    }
}

int main(int count, char **words) {
    static const struct workload ALL[] = {
        {"regions", regions}, {"barriers", barriers}, {"tasks", tasks}, {"critical", critical}, {NULL, NULL}};
    return run_workload(count, words, ALL, alone, true);
}
