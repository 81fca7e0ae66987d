/* Programs with signal handlers, masks and stacks of their own. */
#include "case.h"

#include <poll.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <ucontext.h>

static volatile sig_atomic_t received;
static void count_signal(int number) { received += number != 0; }

static sigset_t set_of(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void *fenced(size_t bytes) {
    char *memory = mmap(NULL, 65536 + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(memory != MAP_FAILED && mprotect(memory + 65536, bytes, PROT_READ | PROT_WRITE) == 0);
    return memory + 65536;
}

CASE(handles_the_sampling_signal) {
    EXPECT(signal(SIGURG, count_signal) == SIG_DFL);
    for (int sent = 1; step(300); sent++) {
        raise(SIGURG);
        EXPECT(received == sent);
    }
    EXPECT(signal(SIGURG, SIG_DFL) == count_signal);
}

CASE(blocks_the_sampling_signal) {
    sigset_t urgent = set_of(SIGURG), now;
    signal(SIGURG, count_signal);
    for (int sent = 1; step(300); sent++) {
        sigprocmask(SIG_BLOCK, &urgent, NULL);
        step(2000);
        sigprocmask(SIG_BLOCK, NULL, &now);
        EXPECT(sigismember(&now, SIGURG) && sigpending(&now) == 0 && !sigismember(&now, SIGURG));
        kill(getpid(), SIGURG);
        EXPECT(received == sent - 1 && sigpending(&now) == 0 && sigismember(&now, SIGURG));
        sigprocmask(SIG_UNBLOCK, &urgent, NULL);
        EXPECT(received == sent);
    }
}

CASE(reads_all_signals_from_a_descriptor) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    int descriptor = signalfd(-1, &all, SFD_NONBLOCK);
    for (struct signalfd_siginfo info; step(1000);) {
        raise(SIGUSR2);
        EXPECT(read(descriptor, &info, sizeof info) > 0 && info.ssi_signo == SIGUSR2);
        EXPECT(read(descriptor, &info, sizeof info) < 0);
    }
}

static void *pester(void *victim) {
    while (step(500)) pthread_kill(*(pthread_t *)victim, SIGURG);
    return NULL;
}

/* Alone, the program would ignore the signal, so it interrupts nothing. */
CASE(waits_are_not_interrupted) {
    pthread_t self = pthread_self(), other = spawn(pester, &self);
    int epoll = epoll_create1(0);
    for (int round = 0; step(300); round++) {
        int64_t start = nanos_on(CLOCK_MONOTONIC);
        if (round % 4 == 0) EXPECT(poll(NULL, 0, 2) == 0);
        if (round % 4 == 1) EXPECT(epoll_wait(epoll, &(struct epoll_event){0}, 1, 2) == 0);
        if (round % 4 == 2) EXPECT(select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 2000}) == 0);
        if (round % 4 == 3) EXPECT(usleep(2000) == 0);
        EXPECT(nanos_on(CLOCK_MONOTONIC) - start >= 2000000);
    }
    pthread_join(other, NULL);
}

static sigjmp_buf escape;
static void jump_out(int number) { siglongjmp(escape, number); }

CASE(jumps_out_of_a_blocked_call) {
    int ends[2];
    EXPECT(pipe(ends) == 0);
    signal(SIGALRM, jump_out);
    if (!sigsetjmp(escape, 1)) {
        ualarm(1000, 0);
        EXPECT(read(ends[0], ends, 1) == 2);
    }
    keep_stepping(NULL);
}

static void compute_in_handler(int number) { compute(100L * number); }

CASE(has_a_signal_stack_with_room_for_one_signal) {
    stack_t stack = {.ss_size = getauxval(AT_MINSIGSTKSZ) + 1024}, seen;
    EXPECT(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    stack.ss_sp = fenced(stack.ss_size);
    EXPECT(sigaltstack(&stack, NULL) == 0 && sigaltstack(NULL, &seen) == 0 && seen.ss_sp == stack.ss_sp);
    struct sigaction action = {.sa_handler = compute_in_handler, .sa_flags = SA_ONSTACK};
    EXPECT(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &action) == 0);
    EXPECT(!sigismember(&action.sa_mask, SIGURG));
    while (step(1000)) raise(SIGUSR1);
}

static ucontext_t home, away;

static void cramped(void) {
    for (;; swapcontext(&away, &home)) compute(1000);
}

/* The stack is smaller than the kernel's signal frame. */
CASE(runs_a_coroutine_on_a_tiny_stack) {
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = fenced(1024), .ss_size = 1024};
    makecontext(&away, cramped, 0);
    while (step(10)) swapcontext(&home, &away);
}

CASE(counts_signals) {
    struct sigaction action = {.sa_handler = count_signal};
    sigaction(SIGRTMIN, &action, NULL); /* these queue, so a double would show */
    keep_stepping(NULL);
    printf("%d received\n", received);
}
