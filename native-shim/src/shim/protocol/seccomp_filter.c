/* Runs a filter for one system call with the arguments left open. */
#include "protocol/seccomp_filter.h"

#include <linux/audit.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>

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

/* Follows every way through the filter that the call's arguments could take; all jumps go forward. */
enum filter_verdict filter_verdict(const struct sock_filter *steps, uint32_t length, uint32_t call) {
    static uint64_t states[BPF_MAXINSNS];
    bool is_allowed = false;
    for (size_t at = 0; at < length; at++) states[at] = at ? UNREACHED : 0;
    for (size_t at = 0; at < length; at++) {
        struct sock_filter step = steps[at];
        uint64_t value = states[at];
        if (value == UNREACHED) continue;
        if (BPF_CLASS(step.code) == BPF_RET) {
            uint64_t verdict = BPF_RVAL(step.code) == BPF_A ? value : step.k;
            uint32_t action = verdict & SECCOMP_RET_ACTION_FULL;
            if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG)
                is_allowed = true;
            else if (action != SECCOMP_RET_ERRNO)
                return CALL_FATAL;
        } else if (BPF_CLASS(step.code) != BPF_JMP) {
            reach(states, length, at + 1, value_after(step, value, call));
        } else if (BPF_OP(step.code) == BPF_JA) {
            reach(states, length, at + 1 + step.k, value);
        } else {
            bool is_known = value != UNKNOWN && BPF_SRC(step.code) == BPF_K;
            if (!is_known || holds(step, value)) reach(states, length, at + 1 + step.jt, value);
            if (!is_known || !holds(step, value)) reach(states, length, at + 1 + step.jf, value);
        }
    }
    return is_allowed ? CALL_ALLOWED : CALL_REFUSED;
}
