/* The handler tells samples from cancellations by their codes. It passes the first on to the sampler, and the second to
 * glibc. */
#include "sampling/handler.h"

#include "loader/symbols.h"
#include "platform/connection.h"
#include "platform/memory.h"
#include "points/breakpoints.h"
#include "sampling/sampler.h"
#include "sampling/signal_stacks.h"

#include <pthread.h>
#include <unistd.h>

/* What the signal would do without us. */
static struct kernel_action displaced;
static bool is_taken;
static bool (*screen)(const siginfo_t *info);
static uint64_t blocked_in_samples = UINT64_MAX;

struct delivery {
    bool from_perf;
    const ucontext_t *context;
};

static long exchange_action(const struct kernel_action *action, struct kernel_action *old) {
    return KERNEL(SYS_rt_sigaction, SAMPLE_SIGNAL, action, old, sizeof action->mask);
}

static void deliver_sample(void *argument) {
    struct delivery *delivery = argument;
    struct registers interrupted = registers_of(delivery->context);
    if (!serve_breakpoints(&interrupted) || !delivery->from_perf)
        take_sample(this_sampler, delivery->from_perf, delivery->context);
}

static void pass_on(int number, siginfo_t *info, void *context) {
    if (displaced.handler == (void *)SIG_IGN) return;
    if (displaced.handler == (void *)SIG_DFL) {
        take_default_action(number);
        return;
    }
    change_signal_mask(SIG_SETMASK, mask_in(context) | displaced.mask | SIGNAL_BIT(number));
    displaced.handler(number, info, context);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    struct delivery delivery = {info->si_code == POLL_IN, context};
    if (!delivery.from_perf && !is_timer_signal(info)) {
        /* A cancellation unwinds the thread's stack, and glibc expects to start on it. */
        if (has_entered_signal_stack(context)) redeliver_on_interrupted_stack(pass_on, number, info, context);
        pass_on(number, info, context);
    } else if (screen && !screen(info)) {
        return;
    } else if (this_sampler && is_on_lent_stack((uintptr_t)&delivery)) {
        deliver_sample(&delivery);
    } else if (this_sampler) {
        /* The program's own signal stack may have room for little more than the kernel's frame. */
        run_on_stack(this_signal_stack->lent + SIGNAL_STACK_BYTES, deliver_sample, &delivery);
    }
}

static bool install_handler(void) {
    struct kernel_action ours = kernel_action_of(on_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK, blocked_in_samples);
    return exchange_action(&ours, NULL) == 0;
}

bool take_sample_signal(void) {
    struct kernel_action current = {0};
    if (exchange_action(NULL, &current) != 0) return false;
    if (current.handler == on_signal) return true;
    displaced = current;
    return is_taken = install_handler();
}

/* glibc's handler ignores what is no cancellation. */
void give_up_sample_signal(void) {
    struct kernel_action ignored = {.handler = (void *)SIG_IGN};
    exchange_action(displaced.handler == (void *)SIG_DFL ? &ignored : &displaced, NULL);
}

void give_back_sample_signal(void) {
    struct kernel_action current = {0};
    if (has_signal_sources() || exchange_action(NULL, &current) != 0 || current.handler != on_signal) return;
    /* Ignoring a signal discards those that are on their way. */
    give_up_sample_signal();
    exchange_action(&displaced, NULL);
}

void screen_samples_with(bool (*admits)(const siginfo_t *info)) { screen = admits; }

void allow_faults_in_samples(void) {
    blocked_in_samples &= ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS));
    if (is_connected()) install_handler();
}

/* glibc installs its handler when it is first needed. */
EXPORT int pthread_cancel(pthread_t id) {
    int result = REAL(pthread_cancel)(id);
    if (is_taken && is_connected()) take_sample_signal();
    return result;
}

long set_action_in_kernel(long number, long action, long old, long bytes) {
    struct kernel_action before = displaced;
    struct reader reader = {0};
    if ((int)number != SAMPLE_SIGNAL || bytes != sizeof before.mask || in_borrowed_memory() ||
        (action && !can_read(&reader, action, sizeof before)) || (old && !can_read(&reader, old, sizeof before)))
        return REAL(syscall)(SYS_rt_sigaction, number, action, old, bytes);
    if (action) displaced = *(const struct kernel_action *)action;
    if (old) *(struct kernel_action *)old = before;
    return 0;
}

long set_mask_in_kernel(long how, long set, long old, long bytes) {
    uint64_t signals;
    if ((int)how != SIG_UNBLOCK && bytes == sizeof signals && read_bytes(&(struct reader){0}, set, bytes, &signals)) {
        signals &= ~SIGNAL_BIT(SAMPLE_SIGNAL);
        set = (long)&signals;
    }
    return REAL(syscall)(SYS_rt_sigprocmask, how, set, old, bytes);
}
