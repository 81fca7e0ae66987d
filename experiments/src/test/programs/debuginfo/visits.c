/* Steps through a workload and prints how often it passed any of the addresses given. x86-64, not PIE. */
#define _GNU_SOURCE
#include "mark.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { MOST_ADDRESSES = 64, TRAP_FLAG = 0x100 };

static greg_t addresses[MOST_ADDRESSES];
static volatile long visits, sink, rounds = 10, finished;

#define THRICE(value)                                                                                                  \
    do {                                                                                                               \
        sink += (value);                                                                                               \
        sink += (value);                                                                                               \
        sink += (value);                                                                                               \
    } while (0)

INLINED void tick(long n) { sink += n; /* in tick */ }

static CALLED void cloned(long n, long factor) { sink += n * factor; }

/* gcc inlines the test and splits off the rest as guarded.part.0. */
void guarded(long n) {
    if (__builtin_expect(n % 5 != 0, 1)) return;
    for (long i = 0; i < n; i++) {
        THRICE(i);
        THRICE(n);
        cloned(i, 3);
        if (sink == -1) printf("%ld %ld %ld\n", i, n, sink);
        THRICE(i * n);
    }
}

void (*volatile tick_pointer)(long) = tick;
void (*volatile guarded_pointer)(long) = guarded;

static CALLED void workload(void) {
    for (long i = 0; i < rounds; i++) {
        tick(i); /* only a call */
        tick_pointer(i);
        THRICE(i); /* macro */
        guarded(i);
        guarded_pointer(i);
    }
    tick(1);
    guarded(sink == -1);
}

static void on_step(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    for (int i = 0; i < MOST_ADDRESSES; i++) visits += addresses[i] == registers[REG_RIP];
    registers[REG_EFL] = finished ? registers[REG_EFL] & ~TRAP_FLAG : registers[REG_EFL] | TRAP_FLAG;
}

int main(int count, char **words) {
    for (int i = 1; i < count && i < MOST_ADDRESSES; i++) addresses[i] = strtol(words[i], NULL, 10);
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    raise(SIGTRAP);
    workload();
    finished = 1;
    printf("%ld", visits);
    return 0;
}
