/* Runs a filter for each system call with the arguments left open, to learn which calls are safe whatever they are. */
#include "interpose/sandbox.h"

#include "loader/forwarding.h"
#include "platform/connection.h"
#include "platform/memory.h"
#include "sampling/handler.h"
#include "sampling/sampler.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

/* What a filter's accumulator holds on reaching an instruction: a value below 2^32, or one of these. */
#define UNREACHED (UINT64_C(1) << 32)
#define UNKNOWN (UINT64_C(2) << 32)

static void reach(uint64_t *states, size_t count, size_t at, uint64_t value) {
    if (at < count) states[at] = states[at] == UNREACHED || states[at] == value ? value : UNKNOWN;
}

static uint64_t value_after(struct sock_filter step, uint64_t value, uint32_t call) {
    if (step.code == (BPF_LD | BPF_W | BPF_ABS) && step.k == offsetof(struct seccomp_data, nr)) return call;
    if (step.code == (BPF_LD | BPF_W | BPF_ABS) && step.k == offsetof(struct seccomp_data, arch))
        return OWN_ARCHITECTURE;
    if (step.code == (BPF_ALU | BPF_AND | BPF_K) && value != UNKNOWN) return value & step.k;
    return BPF_CLASS(step.code) == BPF_ST ? value : UNKNOWN;
}

static bool holds(struct sock_filter test, uint64_t value) {
    unsigned kind = BPF_OP(test.code);
    return kind == BPF_JEQ   ? value == test.k
           : kind == BPF_JGT ? value > test.k
           : kind == BPF_JGE ? value >= test.k
                             : (value & test.k) != 0;
}

/* Follows every way through the filter that the call's arguments could take; all jumps go forward. The call is of use
 * if some way allows it, and safe if none does worse than fail it. */
static bool permits(const struct sock_fprog *filter, uint32_t call) {
    static uint64_t states[BPF_MAXINSNS];
    bool is_allowed = false;
    for (size_t at = 0; at < filter->len; at++) states[at] = at ? UNREACHED : 0;
    for (size_t at = 0; at < filter->len; at++) {
        struct sock_filter step = filter->filter[at];
        uint64_t value = states[at];
        if (value == UNREACHED) continue;
        if (BPF_CLASS(step.code) == BPF_RET) {
            uint64_t verdict = BPF_RVAL(step.code) == BPF_A ? value : step.k;
            uint32_t action = verdict & SECCOMP_RET_ACTION_FULL;
            if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG)
                is_allowed = true;
            else if (action != SECCOMP_RET_ERRNO)
                return false;
        } else if (BPF_CLASS(step.code) != BPF_JMP) {
            reach(states, filter->len, at + 1, value_after(step, value, call));
        } else if (BPF_OP(step.code) == BPF_JA) {
            reach(states, filter->len, at + 1 + step.k, value);
        } else {
            bool is_known = value != UNKNOWN && BPF_SRC(step.code) == BPF_K;
            if (!is_known || holds(step, value)) reach(states, filter->len, at + 1 + step.jt, value);
            if (!is_known || !holds(step, value)) reach(states, filter->len, at + 1 + step.jf, value);
        }
    }
    return is_allowed;
}

/* Strict mode, which has no filter, allows nothing that we need. */
static bool forbids(const struct sock_fprog *filter, long call) { return !filter || !permits(filter, (uint32_t)call); }

static void stop_profiling(void) {
    disconnect();
    ADD(shared->counters.sandboxed_processes, 1);
    give_up_sample_signal();
    if (this_sampler) stop_timer(&this_sampler->timer);
}

static void before_filter(const struct sock_fprog *filter) {
    static atomic_flag is_reading = ATOMIC_FLAG_INIT;
    /* Two threads at once would share `states`, so the second assumes the worst. */
    bool is_first = !atomic_flag_test_and_set(&is_reading);
    if (!is_first) filter = NULL;
    for (const long *call = NEEDED_CALLS; *call >= 0; call++)
        if (is_connected() && forbids(filter, *call)) stop_profiling();
    for (long call = 0; call < SYSTEM_CALLS; call++)
        if (forbids(filter, call)) forbid(call);
    list_forbidden_calls();
    if (is_first) atomic_flag_clear(&is_reading);
}

/* Libraries probe the kernel with arguments that it refuses. */
void before_seccomp(long operation, long flags, long filter) {
    const struct sock_fprog *program = (const struct sock_fprog *)filter;
    struct reader reader = {0};
    connect_to_driver();
    if ((int)operation == SECCOMP_SET_MODE_STRICT && !(int)flags && !filter) before_filter(NULL);
    if ((int)operation == SECCOMP_SET_MODE_FILTER && can_read(&reader, filter, sizeof *program) && program->len &&
        program->len <= BPF_MAXINSNS &&
        can_read(&reader, (uintptr_t)program->filter, program->len * sizeof *program->filter))
        before_filter(program);
}

void before_prctl(long option, long mode, long filter) {
    if ((int)option != PR_SET_SECCOMP) return;
    if (mode == SECCOMP_MODE_STRICT) before_seccomp(SECCOMP_SET_MODE_STRICT, 0, 0);
    if (mode == SECCOMP_MODE_FILTER) before_seccomp(SECCOMP_SET_MODE_FILTER, 0, filter);
}

static word controlling(const struct registers *caller, void *real, const word *words) {
    (void)caller;
    before_prctl(words[0], words[1], words[2]);
    return call_libc(real, words);
}

INTERPOSE(prctl, controlling)
