#include "thread.h"

#include "calls.h"
#include "own_memory.h"
#include "process.h"
#include "sampler.h"
#include "signal_stacks.h"
#include "stretches.h"
#include "symbols.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <threads.h>

enum { MAPPING_BYTES = SIGNAL_STACK_BYTES + sizeof(struct thread), LARGEST_TRUSTED_STACK = 128 << 20 };

THREAD_LOCAL struct thread *this_thread;
static THREAD_LOCAL bool was_considered;
static pthread_key_t end_key;

/* Ended threads' states, with their knowledge of the code, for the next ones to use. */
static struct thread *_Atomic spare[32];

static struct thread *new_thread(void) {
    struct thread *thread = NULL;
    for (size_t i = 0; !thread && i < COUNT_OF(spare); i++)
        if (LOAD(spare[i])) thread = atomic_exchange(&spare[i], NULL);
    if (thread) {
        for (size_t i = 0; i < offsetof(struct thread, walk); i++) ((char *)thread)[i] = 0;
        forget_shares(&thread->shares);
        return thread;
    }
    char *memory = map_own_memory(MAPPING_BYTES);
    if (memory) return (struct thread *)(memory + SIGNAL_STACK_BYTES);
    ADD(region->counters.unsampled_threads, 1);
    return NULL;
}

static void release_thread(struct thread *thread) {
    for (size_t i = 0; i < COUNT_OF(spare); i++) {
        struct thread *none = NULL;
        if (atomic_compare_exchange_strong(&spare[i], &none, thread)) return;
    }
    unmap_own_memory(signal_stack_of(thread), MAPPING_BYTES);
}

static void start_measuring(struct thread *thread) {
    thread->tid = (int)KERNEL(SYS_gettid);
    open_account(&thread->account, thread->account.plan, thread->account.taken_ns);
    start_sampler(thread);
    if (uses_breakpoints) serve_breakpoints(thread, NULL);
    int64_t now = now_ns();
    update_account(&thread->account, now);
    start_stretch(thread, 0, now);
}

static void begin_thread(struct thread *thread, uintptr_t stack_high) {
    was_considered = true;
    thread->unwinder.stack_high = stack_high;
    /* Thread-local storage comes off the top, and a bound that is too tight only costs probes. */
    thread->unwinder.stack_low = stack_high - thread->stack_bytes / 2;
    thread->wrapper_sp = UINTPTR_MAX;
    set_phase(thread, IN_SHIM);
    this_thread = thread;
    REAL(pthread_setspecific)(end_key, thread);
    lend_signal_stack(thread);
    start_measuring(thread);
    set_phase(thread, IN_PROGRAM);
}

static void end_thread(void *state) {
    struct thread *thread = state;
    set_phase(thread, IN_PROGRAM); /* it may have been cancelled in a call */
    before_waking(CALLER);
    set_phase(thread, IN_SHIM);
    thread->wrapper_sp = UINTPTR_MAX;
    if (uses_breakpoints) remove_breakpoints(thread);
    update_account(&thread->account, now_ns());
    report_account(&thread->account);
    stop_sampler(thread);
    bool stack_is_free = take_back_signal_stack(thread);
    this_thread = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    if (stack_is_free) release_thread(thread);
}

bool prepare_threads(void) { return REAL(pthread_key_create)(&end_key, end_thread) == 0; }

struct thread *adopted_thread(void) {
    if (this_thread || was_considered || !is_attached()) return this_thread;
    was_considered = true;
    struct thread *thread = new_thread();
    if (!thread) return NULL;
    int64_t now = now_ns();
    thread->account.plan = current_plan(now);
    thread->account.taken_ns = virtual_clock_ns(thread->account.plan, now);
    struct rlimit stack = {0};
    bool is_main =
        KERNEL(SYS_gettid) == KERNEL(SYS_getpid) && KERNEL(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &stack) == 0;
    thread->stack_bytes = stack.rlim_cur < LARGEST_TRUSTED_STACK ? stack.rlim_cur : LARGEST_TRUSTED_STACK;
    begin_thread(thread, is_main ? getauxval(AT_RANDOM) : 0);
    return thread;
}

void restart_thread_in_child(void) {
    struct thread *thread = this_thread;
    if (!thread || !is_attached()) return;
    enum phase phase = thread->phase;
    set_phase(thread, IN_SHIM);
    thread->shown_cpu_ns = 0;
    start_measuring(thread);
    set_phase(thread, phase);
}

static void *run_thread(void *state) {
    struct thread *thread = state;
    void *routine = thread->routine, *argument = thread->argument;
    bool returns_int = thread->returns_int;
    begin_thread(thread, (uintptr_t)__builtin_dwarf_cfa());
    if (returns_int) return (void *)(intptr_t)((thrd_start_t)routine)(argument);
    return ((void *(*)(void *))routine)(argument);
}

static int run_c11_thread(void *state) { return (int)(intptr_t)run_thread(state); }

static size_t stack_bytes_for(const pthread_attr_t *attributes) {
    size_t bytes = 0;
    pthread_attr_t defaults;
    if (!attributes && REAL(pthread_attr_init)(&defaults) == 0) attributes = &defaults;
    if (attributes) REAL(pthread_attr_getstacksize)(attributes, &bytes);
    return bytes;
}

/* The new thread starts with its creator's account, which has just been settled. */
static struct thread *prepare_child(const struct registers *caller, const pthread_attr_t *attributes, void *routine,
                                    void *argument) {
    struct thread *parent = attach() ? adopted_thread() : NULL, *child = parent ? new_thread() : NULL;
    if (!child) return NULL;
    before_waking(caller);
    child->account.plan = parent->account.plan;
    child->account.taken_ns = parent->account.taken_ns;
    child->routine = routine;
    child->argument = argument;
    child->stack_bytes = stack_bytes_for(attributes);
    return child;
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
    struct thread *child = prepare_child(CALLER, attributes, routine, argument);
    if (!child) return REAL(pthread_create)(id, attributes, routine, argument);
    int error = REAL(pthread_create)(id, attributes, run_thread, child);
    if (error) release_thread(child);
    return error;
}

EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument) {
    struct thread *child = prepare_child(CALLER, NULL, routine, argument);
    if (!child) return REAL(thrd_create)(id, routine, argument);
    child->returns_int = true;
    int result = REAL(thrd_create)(id, run_c11_thread, child);
    if (result != thrd_success) release_thread(child);
    return result;
}
