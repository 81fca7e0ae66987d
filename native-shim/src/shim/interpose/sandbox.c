/* Reads each filter before the program installs it, and from then on makes only the calls that it allows. */
#include "interpose/sandbox.h"

#include "loader/forwarding.h"
#include "platform/connection.h"
#include "platform/memory.h"
#include "protocol/seccomp_filter.h"
#include "sampling/handler.h"
#include "sampling/sampler.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>

/* Strict mode, which has no filter, allows nothing that we need. */
static bool forbids(const struct sock_fprog *filter, long call) {
    return !filter || filter_verdict(filter->filter, filter->len, (uint32_t)call) != CALL_ALLOWED;
}

static void stop_profiling(void) {
    disconnect();
    ADD(shared->counters.sandboxed_processes, 1);
    give_up_sample_signal();
    if (this_sampler) stop_timer(&this_sampler->timer);
}

static void before_filter(const struct sock_fprog *filter) {
    static atomic_flag is_reading = ATOMIC_FLAG_INIT;
    /* Two threads at once would share the interpreter, so the second assumes the worst. */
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
