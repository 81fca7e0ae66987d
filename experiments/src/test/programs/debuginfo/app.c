#include "mark.h"
#include <stdio.h>
#include <stdlib.h>

long other(long n);
volatile long sink;

INLINED long step(long n) {
    MARK(step);
    return n * 3 + sink;
}

long (*volatile step_pointer)(long) = step;

static CALLED long twin(long n, long factor) {
    MARK(twin_of_app);
    return n * factor;
}

INLINED void inlined_twin(void) { MARK(inlined_twin_of_app); }

CALLED __attribute__((cold)) void complain(long n) { printf("%ld\n", n); }

CALLED long work(long n) {
    long sum = step(n); /* first call */
    MARK(work);
    if (sum == 12345) {
        complain(sum);
        MARK(rare);
        abort();
    }
    inlined_twin();
    return sum + twin(n, 7);
}

CALLED long _reserved(long n) {
    MARK(reserved);
    return n + sink;
}

int main(int count, char **words) {
    (void)words;
    MARK(main);
    sink = step(count); /* second call */
    return (int)(work(count) + other(count) + _reserved(count) + step_pointer(1));
}
