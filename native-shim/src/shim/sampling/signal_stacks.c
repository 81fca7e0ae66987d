/* Wraps sigaltstack and sigaction, so that the program sees its own stacks and handlers and never the shim's. */
#include "sampling/signal_stacks.h"

#include "loader/forwarding.h"
#include "platform/connection.h"

#include <sys/auxv.h>

THREAD_LOCAL struct signal_stack *this_signal_stack;
/* What the program asked for, for each signal that the stand-in takes. */
static struct kernel_action program_actions[NSIG];

static long use_signal_stack(struct signal_stack *own, const stack_t *programs) {
    stack_t lent = {.ss_sp = own->lent, .ss_size = SIGNAL_STACK_BYTES};
    bool fits_a_sample = !(programs->ss_flags & SS_DISABLE) && programs->ss_size >= getauxval(AT_MINSIGSTKSZ) + 512;
    return KERNEL(SYS_sigaltstack, fits_a_sample ? programs : &lent, NULL);
}

void lend_signal_stack(struct signal_stack *own) {
    if (was_loaded_late) return;
    KERNEL(SYS_sigaltstack, NULL, &own->programs);
    use_signal_stack(own, &own->programs);
}

bool take_back_signal_stack(struct signal_stack *own) {
    stack_t current = {.ss_sp = own->lent};
    KERNEL(SYS_sigaltstack, NULL, &current);
    return current.ss_sp != own->lent || KERNEL(SYS_sigaltstack, &own->programs, NULL) == 0;
}

EXPORT int sigaltstack(const stack_t *stack, stack_t *old) {
    struct signal_stack *own = this_signal_stack;
    if (!own || was_loaded_late) return REAL(sigaltstack)(stack, old);
    stack_t before = {0};
    if (REAL(sigaltstack)(stack, &before) != 0) return -1;
    if (before.ss_sp == own->lent) before = own->programs;
    if (stack) {
        own->programs = stack->ss_flags & SS_DISABLE ? (stack_t){.ss_flags = SS_DISABLE} : *stack;
        use_signal_stack(own, &own->programs);
    }
    if (old) *old = before;
    return 0;
}

void mend_signal_mask(struct signal_stack *own) {
    stack_t current = {0};
    if (KERNEL(SYS_sigaltstack, NULL, &current) == 0 && (current.ss_flags & SS_ONSTACK)) return;
    own->shuts_out_samples = false;
    change_signal_mask(SIG_UNBLOCK, SIGNAL_BIT(SAMPLE_SIGNAL));
}

/* A signal stack of the program's may have no room for a sample's frame besides the handler's. */
static void run_handler(int number, siginfo_t *info, void *context) {
    struct kernel_action action = program_actions[number];
    struct signal_stack *own = this_signal_stack;
    bool shuts_out_samples = is_in_signal_stack(context, (uintptr_t)context);
    change_signal_mask(SIG_SETMASK, mask_in(context) | action.mask |
                                        (action.flags & SA_NODEFER ? 0 : SIGNAL_BIT(number)) |
                                        (shuts_out_samples ? SIGNAL_BIT(SAMPLE_SIGNAL) : 0));
    if (own) own->shuts_out_samples |= shuts_out_samples;
    action.handler(number, info, context);
}

/* A runtime that switches stacks may have found the lent stack with a raw system call, and rely on it as Go does. */
static bool belongs_on_thread_stack(struct signal_stack *own, const ucontext_t *context) {
    return own && is_on_lent_stack((uintptr_t)context) && (own->programs.ss_flags & SS_DISABLE) &&
           own->thread_stack_high - registers_of(context).sp < own->thread_stack_bytes;
}

/* It starts with every signal blocked, so that no other handler finds itself on the lent stack. */
static void stand_in(int number, siginfo_t *info, void *context) {
    signal_handler *handler = program_actions[number].handler;
    if (handler == (void *)SIG_DFL) {
        if (info->si_code != SI_KERNEL) take_default_action(number);
    } else if (!is_signal_frame(context, __builtin_dwarf_cfa()) || is_forbidden(SYS_rt_sigprocmask)) {
        handler(number, info, context);
    } else if (belongs_on_thread_stack(this_signal_stack, context)) {
        redeliver_on_interrupted_stack(run_handler, number, info, context);
    } else {
        run_handler(number, info, context);
    }
}

static bool needs_stand_in(int number, const struct sigaction *action) {
    if (!action || number <= 0 || number >= NSIG || action->sa_handler == SIG_IGN || action->sa_sigaction == stand_in)
        return false;
    bool is_wanted = action->sa_handler == SIG_DFL ? number == SIGIO : (action->sa_flags & SA_ONSTACK) != 0;
    return is_wanted && !is_alone() && !was_loaded_late && !in_borrowed_memory();
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    struct kernel_action before = program_actions[(unsigned)number % NSIG];
    struct sigaction ours;
    if (needs_stand_in(number, action)) {
        program_actions[number] =
            kernel_action_of(action->sa_sigaction, action->sa_flags, *(const uint64_t *)&action->sa_mask);
        ours = (struct sigaction){.sa_sigaction = stand_in, .sa_flags = action->sa_flags | SA_SIGINFO | SA_ONSTACK};
        *(uint64_t *)&ours.sa_mask = UINT64_MAX;
        action = &ours;
    }
    if (REAL(sigaction)(number, action, old) != 0) return -1;
    if (old && old->sa_sigaction == stand_in) {
        old->sa_sigaction = before.handler;
        old->sa_flags &= (int)before.flags | ~(SA_SIGINFO | SA_ONSTACK);
        *(uint64_t *)&old->sa_mask = before.mask;
    }
    return 0;
}

void catch_overflow_signal(void) {
    struct kernel_action current = {0};
    if (was_loaded_late || KERNEL(SYS_rt_sigaction, SIGIO, NULL, &current, sizeof current.mask) != 0 || current.handler)
        return;
    program_actions[SIGIO] = current;
    current = kernel_action_of(stand_in, SA_SIGINFO | SA_ONSTACK | SA_RESTART, UINT64_MAX);
    KERNEL(SYS_rt_sigaction, SIGIO, &current, NULL, sizeof current.mask);
}

/* The older ways to set a handler return the one before. */
static word set_handler(const struct registers *caller, void *real, const word *words) {
    (void)caller;
    word old = call_libc(real, words);
    if (old == (word)stand_in) old = (word)program_actions[(int)words[0]].handler;
    if ((int)words[0] == SIGIO && is_connected() && !in_borrowed_memory()) catch_overflow_signal();
    return old;
}

INTERPOSE(signal, set_handler)
INTERPOSE(bsd_signal, set_handler)
INTERPOSE(ssignal, set_handler)
INTERPOSE(sysv_signal, set_handler)
INTERPOSE(__sysv_signal, set_handler)
INTERPOSE(sigset, set_handler)
