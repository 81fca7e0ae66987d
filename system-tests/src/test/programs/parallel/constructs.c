/* Three regions, whose constructs libgomp serves through its rarer entry points. */
#include <stdio.h>

enum { STEPS = 3000, LENGTH = 16 };

static long work(long value) {
    for (volatile int i = 0; i < 20000; i++) {
    }
    return value;
}

int main(int count, char **words) {
    (void)words;
    unsigned long long length = LENGTH * (unsigned long long)count;
    long sum = 0, order = 0, chain[LENGTH] = {1};
    long double total = 0;
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel num_threads(2) reduction(task, + : sum)
        {
#pragma omp task in_reduction(+ : sum)
            sum += work(step);
        }
#pragma omp parallel for num_threads(2) ordered schedule(dynamic)
        for (unsigned long long i = 0; i < length; i++) {
#pragma omp atomic
            total += work(1);
#pragma omp ordered
            order = (order * 31 + (long)i) % 1000003;
        }
#pragma omp parallel for num_threads(2) ordered(1)
        for (int i = 1; i < LENGTH; i++) {
#pragma omp ordered depend(sink : i - 1)
            chain[i] = work(chain[i - 1] + i);
#pragma omp ordered depend(source)
        }
    }
    printf("%ld %ld %ld %.0Lf\n", sum, order, chain[LENGTH - 1], total);
}
