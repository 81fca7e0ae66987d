/* Programs with signal handlers, masks and stacks of their own. */
#include "case.h"

#include <execinfo.h>
#include <poll.h>
#include <semaphore.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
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

CASE(handles_sigurg) {
    EXPECT(signal(SIGURG, count_signal) == SIG_DFL);
    for (int sent = 1; step(300); sent++) {
        raise(SIGURG);
        EXPECT(received == sent);
    }
    EXPECT(signal(SIGURG, SIG_DFL) == count_signal);
}

CASE(blocks_sigurg) {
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

static void note_stack(int number, siginfo_t *info, void *context) {
    volatile char large[400 << 10];
    for (size_t i = sizeof large; i >= 512; i -= 512) large[i - 1] = 1;
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    void *frames[16];
    EXPECT(info->si_signo == number && context && backtrace(frames, 16) > 4);
    EXPECT(sigismember(&mask, number) && sigismember(&mask, SIGHUP) && !sigismember(&mask, SIGTERM));
    compute(300);
    received++;
}

static void *raise_two_at_once(void *result) {
    sigset_t both = set_of(SIGUSR1);
    sigaddset(&both, SIGUSR2);
    double sum = 0;
    for (int round = 0; step(100); sum += 0.5) {
        pthread_sigmask(SIG_BLOCK, &both, NULL);
        raise(SIGUSR1), raise(SIGUSR2);
        pthread_sigmask(SIG_UNBLOCK, &both, NULL);
        EXPECT(sum * 2 == round++ && received == 2 * round);
    }
    return result;
}

/* With no signal stack, SA_ONSTACK means nothing. */
CASE(asks_for_a_signal_stack_that_it_lacks) {
    struct sigaction action = {.sa_sigaction = note_stack, .sa_flags = SA_ONSTACK | SA_SIGINFO}, seen;
    action.sa_mask = set_of(SIGHUP);
    backtrace((void *[1]){0}, 1); /* loads the unwinder */
    EXPECT(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR2, &action, NULL) == 0);
    raise(SIGUSR1);
    received = 0;
    pthread_join(spawn(raise_two_at_once, NULL), NULL);
    EXPECT(sigaction(SIGUSR1, NULL, &seen) == 0 && seen.sa_sigaction == note_stack);
    EXPECT(sigismember(&seen.sa_mask, SIGHUP) && !sigismember(&seen.sa_mask, SIGTERM));
    EXPECT((void *)signal(SIGUSR2, SIG_DFL) == (void *)note_stack);
}

static void jump_with_the_mask_as_it_is(int number) { _longjmp(escape, number); }

CASE(jumps_off_its_signal_stack) {
    EXPECT(sigaltstack(&(stack_t){.ss_sp = fenced(65536), .ss_size = 65536}, NULL) == 0);
    struct sigaction action = {.sa_handler = jump_with_the_mask_as_it_is, .sa_flags = SA_ONSTACK | SA_NODEFER};
    sigaction(SIGUSR1, &action, NULL);
    if (!_setjmp(escape)) raise(SIGUSR1);
    usleep(1);
    keep_stepping(NULL);
}

static bool is_blocked(int number) {
    sigset_t mask;
    return sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, number);
}

CASE(changes_its_mask_behind_libc) {
    sigset_t all, every_bit, none = {0};
    sigfillset(&all);
    memset(&every_bit, 0xff, sizeof every_bit);
    if (!sigsetjmp(escape, 1)) sigprocmask(SIG_BLOCK, &all, NULL), siglongjmp(escape, 1);
    EXPECT(!is_blocked(SIGURG));
    EXPECT(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &every_bit, NULL, 8) == 0 && is_blocked(SIGURG));
    int descriptor = signalfd(-1, &every_bit, SFD_NONBLOCK);
    for (struct signalfd_siginfo info; step(1000);) EXPECT(read(descriptor, &info, sizeof info) < 0);
    EXPECT(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, 8) == 0 && !is_blocked(SIGURG));
}

/* As sandboxes do in a child before they start it. */
CASE(resets_every_handler_behind_libc) {
    for (long number = 1, by_default[4] = {0}; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, by_default, NULL, 8);
    keep_stepping(NULL);
}

CASE(fills_the_queue_of_signals) {
    sigset_t own = set_of(SIGRTMIN);
    sigprocmask(SIG_BLOCK, &own, NULL);
    struct rlimit limit;
    getrlimit(RLIMIT_SIGPENDING, &limit);
    if (limit.rlim_cur > 20000) setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){20000, limit.rlim_max});
    while (step(100000)) {
        while (sigqueue(getpid(), SIGRTMIN, (union sigval){0}) == 0) {
        }
        step(20000);
        while (sigtimedwait(&own, NULL, &(struct timespec){0}) > 0) {
        }
    }
}

CASE(sets_its_user_in_every_thread) {
    pthread_t other = spawn(keep_stepping, NULL);
    while (step(300)) EXPECT(setuid(getuid()) == 0);
    pthread_join(other, NULL);
}

static sem_t parked;
static _Atomic unsigned epoch;

static void park(int number) {
    unsigned own = epoch;
    sigset_t all_but_restart;
    sigfillset(&all_but_restart);
    sigdelset(&all_but_restart, SIGUSR2);
    sem_post(&parked);
    compute(number * 5L);
    do sigsuspend(&all_but_restart);
    while (epoch == own);
    sem_post(&parked);
}

static void compute_on_restart(int number) { compute(number * 20L); }

static void *step_for_ever(void *result) {
    for (;;) keep_stepping(result);
}

/* As a garbage collector does. A sample that arrives with the restart must not hide it. */
CASE(stops_its_threads_with_signals) {
    struct sigaction action = {.sa_handler = park};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    signal(SIGUSR2, compute_on_restart);
    sem_init(&parked, 0, 0);
    for (pthread_t other = spawn(step_for_ever, NULL); step(50);) {
        struct timespec patience = {.tv_sec = time(NULL) + 10};
        pthread_kill(other, SIGUSR1);
        EXPECT(sem_timedwait(&parked, &patience) == 0);
        epoch++;
        pthread_kill(other, SIGUSR2);
        EXPECT(sem_timedwait(&parked, &patience) == 0);
    }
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
