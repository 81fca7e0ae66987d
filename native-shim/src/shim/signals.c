#include "signals.h"

#include "calls.h"
#include "process.h"
#include "sampler.h"
#include "symbols.h"

#include <errno.h>
#include <sys/auxv.h>
#include <unistd.h>

#define BIT(number) (UINT64_C(1) << ((number)-1))

/* libc's own entry: a sanitizer's sigaction would wrap our handler and defer it. */
static int (*libc_sigaction)(int, const struct sigaction *, struct sigaction *);
static struct sigaction program_action;
/* The signals whose handlers we made block ours. */
static _Atomic uint64_t shielded;
static uint64_t blocked_in_samples = UINT64_MAX;

struct delivery {
    struct thread *thread;
    const siginfo_t *info;
    const ucontext_t *context;
};

static uint64_t *bits_of(sigset_t *set) { return (uint64_t *)set; }
static bool has_sample_signal(const sigset_t *set) { return *(const uint64_t *)set & BIT(SAMPLE_SIGNAL); }

static uint64_t change_real_mask(int how, uint64_t signals) {
    uint64_t old = 0;
    KERNEL(SYS_rt_sigprocmask, how, &signals, &old, sizeof signals);
    return old;
}

/* Older kernels raise timer signals inside system calls, and the signal may be a stranger's that the program ignores.
 */
static void note_interruption(struct thread *thread, ucontext_t *context) {
    if (!thread || thread->phase != IN_CALL || !call_was_interrupted(context)) return;
    uint64_t pending = 0;
    KERNEL(SYS_rt_sigpending, &pending, sizeof pending);
    thread->call.was_interrupted_by_us = !(pending & ~*bits_of(&context->uc_sigmask) & ~BIT(SAMPLE_SIGNAL));
}

/* The thread really blocks the signal from now on, and is not sampled until the program unblocks it. */
static void keep_pending(siginfo_t *info, ucontext_t *context) {
    *bits_of(&context->uc_sigmask) |= BIT(SAMPLE_SIGNAL);
    long pid = KERNEL(SYS_getpid);
    if (info->si_code == SI_TKILL)
        KERNEL(SYS_rt_tgsigqueueinfo, pid, KERNEL(SYS_gettid), SAMPLE_SIGNAL, info);
    else if (KERNEL(SYS_rt_sigqueueinfo, pid, SAMPLE_SIGNAL, info) != 0)
        KERNEL(SYS_kill, pid, SAMPLE_SIGNAL);
}

static void pass_to_program(struct thread *thread, siginfo_t *info, ucontext_t *context) {
    struct sigaction action = program_action;
    bool is_blocked = thread && thread->blocks_sample_signal;
    if (is_blocked) keep_pending(info, context);
    if (is_blocked || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        note_interruption(thread, context);
        return;
    }
    if (action.sa_flags & SA_RESETHAND) program_action.sa_handler = SIG_DFL;
    uint64_t deferred = action.sa_flags & SA_NODEFER ? 0 : BIT(SAMPLE_SIGNAL);
    change_real_mask(SIG_SETMASK, *bits_of(&context->uc_sigmask) | *bits_of(&action.sa_mask) | deferred);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SAMPLE_SIGNAL, info, context);
    else
        action.sa_handler(SAMPLE_SIGNAL);
}

static void deliver_sample(void *argument) {
    struct delivery *delivery = argument;
    note_interruption(delivery->thread, (ucontext_t *)delivery->context);
    struct registers interrupted = registers_of(delivery->context);
    if (uses_breakpoints && serve_breakpoints(delivery->thread, &interrupted) && delivery->info->si_code == POLL_IN)
        return;
    take_sample(delivery->thread, delivery->info, delivery->context);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number;
    struct delivery delivery = {this_thread, info, context};
    if (!is_sample_signal(info)) {
        pass_to_program(delivery.thread, info, context);
    } else if (delivery.thread) {
        /* The program's own signal stack may have room for little more than the kernel's frame. */
        if ((uintptr_t)((char *)&delivery - signal_stack_of(delivery.thread)) < SIGNAL_STACK_BYTES)
            deliver_sample(&delivery);
        else
            run_on_stack(delivery.thread, deliver_sample, &delivery);
    }
}

static int install_handler(struct sigaction *old) {
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    *bits_of(&ours.sa_mask) = blocked_in_samples;
    return libc_sigaction(SAMPLE_SIGNAL, &ours, old);
}

bool take_sample_signal(void) {
    libc_sigaction = next_definition("__sigaction");
    return libc_sigaction && install_handler(&program_action) == 0;
}

void allow_faults_in_samples(void) {
    blocked_in_samples &= ~(BIT(SIGSEGV) | BIT(SIGBUS));
    install_handler(NULL);
}

/* Samples arrive on a stack of ours, so that they need no room on a coroutine's or a small thread's. */
static long use_signal_stack(struct thread *thread, const stack_t *programs) {
    stack_t ours = {.ss_sp = signal_stack_of(thread), .ss_size = SIGNAL_STACK_BYTES};
    bool fits_a_sample = !(programs->ss_flags & SS_DISABLE) && programs->ss_size >= getauxval(AT_MINSIGSTKSZ) + 512;
    return KERNEL(SYS_sigaltstack, fits_a_sample ? programs : &ours, NULL);
}

void take_thread_signals(struct thread *thread) {
    KERNEL(SYS_sigaltstack, NULL, &thread->program_signal_stack);
    use_signal_stack(thread, &thread->program_signal_stack);
    if (change_real_mask(SIG_UNBLOCK, BIT(SAMPLE_SIGNAL)) & BIT(SAMPLE_SIGNAL)) thread->blocks_sample_signal = true;
}

bool return_thread_signals(struct thread *thread) {
    if (thread->blocks_sample_signal) change_real_mask(SIG_BLOCK, BIT(SAMPLE_SIGNAL));
    stack_t current = {0};
    KERNEL(SYS_sigaltstack, NULL, &current);
    return current.ss_sp != signal_stack_of(thread) ||
           KERNEL(SYS_sigaltstack, &thread->program_signal_stack, NULL) == 0;
}

void show_program_signal_state(bool replaces_process) {
    if (this_thread && this_thread->blocks_sample_signal) change_real_mask(SIG_BLOCK, BIT(SAMPLE_SIGNAL));
    if (is_attached() && replaces_process && program_action.sa_handler == SIG_IGN)
        libc_sigaction(SAMPLE_SIGNAL, &program_action, NULL);
}

void restore_sampling_signal_state(void) {
    if (is_attached() && program_action.sa_handler == SIG_IGN) install_handler(NULL);
    if (this_thread && this_thread->blocks_sample_signal) change_real_mask(SIG_UNBLOCK, BIT(SAMPLE_SIGNAL));
}

EXPORT int sigaltstack(const stack_t *stack, stack_t *old) {
    struct thread *thread = this_thread;
    if (!thread) return REAL(sigaltstack)(stack, old);
    stack_t before = {0};
    if (REAL(sigaltstack)(stack, &before) != 0) return -1;
    if (before.ss_sp == signal_stack_of(thread)) before = thread->program_signal_stack;
    if (stack) {
        thread->program_signal_stack = stack->ss_flags & SS_DISABLE ? (stack_t){.ss_flags = SS_DISABLE} : *stack;
        use_signal_stack(thread, &thread->program_signal_stack);
    }
    if (old) *old = before;
    return 0;
}

/* A handler on the program's signal stack must not be interrupted by a sample, for which there may be no room. */
static int set_other_action(int number, const struct sigaction *action, struct sigaction *old) {
    struct sigaction changed;
    bool shields = action && (action->sa_flags & SA_ONSTACK) && !has_sample_signal(&action->sa_mask);
    if (shields) {
        changed = *action;
        *bits_of(&changed.sa_mask) |= BIT(SAMPLE_SIGNAL);
    }
    if (REAL(sigaction)(number, shields ? &changed : action, old) != 0) return -1;
    if (old && (LOAD(shielded) & BIT(number))) *bits_of(&old->sa_mask) &= ~BIT(SAMPLE_SIGNAL);
    if (shields) atomic_fetch_or(&shielded, BIT(number));
    if (action && !shields) atomic_fetch_and(&shielded, ~BIT(number));
    return 0;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!is_attached()) return REAL(sigaction)(number, action, old);
    if (number != SAMPLE_SIGNAL) return set_other_action(number, action, old);
    struct sigaction before = program_action;
    if (action && in_borrowed_memory()) libc_sigaction(number, action, NULL);
    if (action && !in_borrowed_memory()) program_action = *action;
    if (old) *old = before;
    return 0;
}

static sighandler_t set_sample_handler(sighandler_t handler, int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old = {0};
    sigaction(SAMPLE_SIGNAL, &action, &old);
    return old.sa_handler;
}

#define WRAP_SIGNAL(name, flags)                                                                                       \
    EXPORT sighandler_t name(int number, sighandler_t handler) {                                                       \
        if (number == SAMPLE_SIGNAL && handler != SIG_ERR && is_attached()) return set_sample_handler(handler, flags); \
        return REAL(name)(number, handler);                                                                            \
    }

WRAP_SIGNAL(signal, SA_RESTART)
WRAP_SIGNAL(sysv_signal, SA_RESETHAND | SA_NODEFER)
WRAP_SIGNAL(__sysv_signal, SA_RESETHAND | SA_NODEFER)

static int change_mask(int (*real)(int, const sigset_t *, sigset_t *), int how, const sigset_t *set, sigset_t *old) {
    struct thread *thread = this_thread;
    if (!thread) return real(how, set, old);
    bool was_blocked = thread->blocks_sample_signal, is_named = set && has_sample_signal(set);
    sigset_t changed;
    if (set) {
        changed = *set;
        if (how != SIG_UNBLOCK) *bits_of(&changed) &= ~BIT(SAMPLE_SIGNAL);
        /* Before the real call, at whose end a pending signal arrives. */
        if (how == SIG_SETMASK) thread->blocks_sample_signal = is_named;
        if (is_named && (how == SIG_BLOCK || how == SIG_UNBLOCK)) thread->blocks_sample_signal = how == SIG_BLOCK;
    }
    int result = real(how, set ? &changed : NULL, old);
    if (result == 0 && old && was_blocked) *bits_of(old) |= BIT(SAMPLE_SIGNAL);
    return result;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    return change_mask(REAL(sigprocmask), how, set, old);
}
EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    return change_mask(REAL(pthread_sigmask), how, set, old);
}

EXPORT int sigsuspend(const sigset_t *mask) {
    struct thread *thread = begin_call(CALLER, FOR_PEER, NO_TIMEOUT);
    bool was_blocked = thread && thread->blocks_sample_signal;
    if (thread) thread->blocks_sample_signal = has_sample_signal(mask);
    int result;
    int64_t left_ns;
    do {
        result = REAL(sigsuspend)(mask);
    } while (resumes_after_interruption(thread, &left_ns));
    if (thread) thread->blocks_sample_signal = was_blocked;
    end_call(thread);
    return result;
}

static int wait_for_signal(const struct registers *caller, const sigset_t *set, siginfo_t *info,
                           const struct timespec *timeout) {
    struct thread *thread = begin_call(caller, FOR_PEER, timeout ? nanos_of(timeout) : NO_TIMEOUT);
    siginfo_t received;
    int number;
    do {
        number = REAL(sigtimedwait)(set, &received, timeout);
    } while (number == SAMPLE_SIGNAL && is_attached() && is_sample_signal(&received));
    if (number > 0 && info) *info = received;
    /* If we had to keep one pending, sampling can go on now. */
    if (number == SAMPLE_SIGNAL && thread) change_real_mask(SIG_UNBLOCK, BIT(SAMPLE_SIGNAL));
    bool from_timer = number < 0 ? errno == EAGAIN : received.si_code == SI_TIMER || number == SIGALRM;
    end_call_as(thread, from_timer ? FOR_TIMEOUT : FOR_PEER);
    return number;
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout) {
    return wait_for_signal(CALLER, set, info, timeout);
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info) { return wait_for_signal(CALLER, set, info, NULL); }

EXPORT int sigwait(const sigset_t *set, int *number) {
    int saved_errno = errno, received;
    do {
        received = wait_for_signal(CALLER, set, NULL, NULL);
    } while (received < 0 && errno == EINTR);
    int error = received < 0 ? errno : 0;
    if (!error) *number = received;
    errno = saved_errno;
    return error;
}

WRAP_WAKE(int, kill, (pid_t pid, int number), (pid, number))
WRAP_WAKE(int, sigqueue, (pid_t pid, int number, const union sigval value), (pid, number, value))
