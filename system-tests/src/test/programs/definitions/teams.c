/* Built twice: by GCC as the program, and by clang as a library with the other OpenMP runtime. */
#include <omp.h>
#include <stdio.h>

int count_in_library(void);

static int count(void) {
    omp_lock_t locks[4];
    int total = 0;
    for (int i = 0; i < 4; i++) omp_init_lock(&locks[i]);
#pragma omp parallel num_threads(2) reduction(+ : total)
    for (int i = 0; i < 4; i++) {
        omp_set_lock(&locks[i]);
        total++;
        omp_unset_lock(&locks[i]);
    }
    return total;
}

#ifdef __clang__
int count_in_library(void) { return count(); }
#else
int main(void) { printf("%d %d\n", count(), count_in_library()); }
#endif
