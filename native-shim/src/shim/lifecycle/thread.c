/* A thread's state is set up by the thread itself before its routine runs, and taken down by the destructor of a
 * thread-specific key. */
#include "lifecycle/thread.h"

#include "interpose/calls.h"
#include "interpose/own_memory.h"
#include "loader/symbols.h"
#include "platform/connection.h"
#include "points/breakpoints.h"
#include "points/points.h"
#include "points/side_stack.h"
#include "sampling/sampler.h"
#include "sampling/signal_stacks.h"
#include "unwind/walk.h"

#include <sys/auxv.h>
#include <sys/resource.h>
#include <threads.h>

/* It lies just above the thread's signal stack. What comes after the shares is worth keeping for another thread. */
struct thread {
    void *argument;
    bool is_c11, is_device;
    struct signal_stack signal_stack;
    struct sampler sampler;
    struct open_requests requests;
    struct breakpoints breakpoints;
    struct books books;
    struct unwinder unwinder;
};

enum { MAPPING_BYTES = SIGNAL_STACK_BYTES + sizeof(struct thread), LARGEST_TRUSTED_STACK = 128 << 20 };

/* glibc keeps the values of so many keys in the thread itself. */
enum { KEYS_WITHOUT_MALLOC = 32 };

static THREAD_LOCAL bool was_considered;
static bool uses_breakpoints;
static pthread_key_t end_key;
/* Ended threads' states, with their knowledge of the code, for the next ones to use. */
static struct thread *_Atomic spare[32];

static void clear_state(struct thread *thread) {
    for (size_t i = 0; i < offsetof(struct thread, books.shares); i++) ((char *)thread)[i] = 0;
    forget_shares(&thread->books.shares);
    thread->unwinder.held.count = 0;
}

static struct thread *new_thread(void) {
    struct thread *thread = NULL;
    for (size_t i = 0; !thread && i < COUNT_OF(spare); i++)
        if (LOAD(spare[i])) thread = atomic_exchange(&spare[i], NULL);
    if (thread) {
        clear_state(thread);
        return thread;
    }
    char *memory = map_own_memory(MAPPING_BYTES);
    if (memory) return (struct thread *)(memory + SIGNAL_STACK_BYTES);
    ADD(shared->counters.unsampled_threads, 1);
    return NULL;
}

static void release_thread(struct thread *thread) {
    for (size_t i = 0; i < COUNT_OF(spare); i++) {
        struct thread *none = NULL;
        if (atomic_compare_exchange_strong(&spare[i], &none, thread)) return;
    }
    unmap_own_memory((char *)thread - SIGNAL_STACK_BYTES, MAPPING_BYTES);
}

/* The sampler comes last and goes first, since the handler takes it for the sign that all the rest is there. */
static void point_to(struct thread *thread) {
    this_sampler = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    this_unwinder = thread ? &thread->unwinder : NULL;
    this_books = thread ? &thread->books : NULL;
    this_requests = thread ? &thread->requests : NULL;
    this_breakpoints = thread && uses_breakpoints ? &thread->breakpoints : NULL;
    this_signal_stack = thread ? &thread->signal_stack : NULL;
    /* The lower half of the signal stack. A signal that comes meanwhile has its frame put below the hook's. */
    this_side_stack = thread ? (uintptr_t)thread - SIGNAL_STACK_BYTES / 2 : 0;
    atomic_signal_fence(memory_order_seq_cst);
    this_sampler = thread ? &thread->sampler : NULL;
}

static void start_measuring(struct books *books) {
    open_account(&books->account, books->account.plan, books->account.taken_ns);
    start_sampler(this_sampler);
    serve_breakpoints(NULL);
    int64_t now = now_ns();
    update_account(&books->account, now);
    start_stretch(books, 0, now);
}

static void begin_thread(struct thread *thread, uintptr_t stack_high) {
    was_considered = true;
    thread->signal_stack.lent = (char *)thread - SIGNAL_STACK_BYTES;
    thread->signal_stack.thread_stack_high = thread->unwinder.stack_high = stack_high;
    /* Thread-local storage comes off the top, and a bound that is too tight only costs probes. */
    thread->unwinder.stack_low = stack_high - thread->signal_stack.thread_stack_bytes / 2;
    thread->books.wrapper_sp = UINTPTR_MAX;
    set_phase(&thread->books, IN_SHIM);
    point_to(thread);
    lend_signal_stack(&thread->signal_stack);
    start_measuring(&thread->books);
    set_phase(&thread->books, IN_PROGRAM);
}

static void end_thread(void *state) {
    struct thread *thread = state;
    struct books *books = &thread->books;
    set_phase(books, IN_PROGRAM); /* it may have been cancelled in a call */
    before_waking(CALLER);
    set_phase(books, IN_SHIM);
    books->wrapper_sp = UINTPTR_MAX;
    remove_breakpoints();
    update_account(&books->account, now_ns());
    report_account(&books->account);
    stop_timer(&thread->sampler.timer);
    bool stack_is_free = take_back_signal_stack(&thread->signal_stack);
    point_to(NULL);
    if (stack_is_free) release_thread(thread);
}

/* A thread keeps its memory from one connection to the next, since a wrapper that waits still points to it. */
static struct thread *renewed_thread(void) {
    struct thread *thread = (struct thread *)((char *)this_books - offsetof(struct thread, books));
    remove_breakpoints();
    stop_timer(&thread->sampler.timer);
    point_to(NULL);
    clear_state(thread);
    return thread;
}

static bool is_adopted(void) { return this_books ? is_current(this_books) : was_considered; }

static struct books *adopt_from(bool is_in_handler) {
    if (!is_connected() || is_adopted() || (this_books && this_books->phase == IN_SHIM)) return this_books;
    was_considered = true;
    if (this_books) set_phase(this_books, IN_SHIM);
    atomic_signal_fence(memory_order_seq_cst);
    struct thread *thread = this_books ? renewed_thread() : new_thread();
    if (!thread) return NULL;
    int64_t now = now_ns();
    thread->books.connection = LOAD(connection_number);
    thread->books.routine = was_loaded_late ? (uintptr_t)thread : 0; /* unknown, so it shares with no other */
    thread->books.account.plan = current_plan(now);
    thread->books.account.taken_ns = virtual_clock_ns(thread->books.account.plan, now);
    struct rlimit stack = {0};
    bool is_main =
        KERNEL(SYS_gettid) == KERNEL(SYS_getpid) && KERNEL(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &stack) == 0;
    thread->signal_stack.thread_stack_bytes =
        stack.rlim_cur < LARGEST_TRUSTED_STACK ? stack.rlim_cur : LARGEST_TRUSTED_STACK;
    begin_thread(thread, is_main ? getauxval(AT_RANDOM) : 0);
    if (!is_in_handler || end_key < KEYS_WITHOUT_MALLOC) REAL(pthread_setspecific)(end_key, thread);
    return this_books;
}

static struct books *adopt(void) { return adopt_from(false); }

bool answer_summons(void) {
    adopt_from(true);
    return is_adopted();
}

/* The borrowed thread's own timer also counts the kernel's time, and might fire as the thread goes back to its wait. */
void resummon_this_thread(void) {
    if (!this_books || !is_current(this_books)) return;
    stop_timer(&this_sampler->timer);
    this_books->connection--;
    summon_thread((int)KERNEL(SYS_gettid));
}

bool prepare_threads(void) {
    if (REAL(pthread_key_create)(&end_key, end_thread) != 0) return false;
    adopt_thread = adopt;
    return true;
}

void use_breakpoints(bool is_wanted) { uses_breakpoints = is_wanted; }

void restart_thread_in_child(void) {
    struct books *books = this_books;
    if (books) this_sampler->timer.id = -1;
    if (!books || !is_connected()) return;
    enum phase phase = books->phase;
    set_phase(books, IN_SHIM);
    books->shown_cpu_ns = 0;
    start_measuring(books);
    set_phase(books, phase);
}

static void *run_thread(void *state) {
    struct thread *thread = state;
    uintptr_t routine = thread->books.routine;
    void *argument = thread->argument;
    bool is_c11 = thread->is_c11;
    if (thread->is_device) {
        was_considered = true;
        release_thread(thread);
    } else {
        begin_thread(thread, (uintptr_t)__builtin_dwarf_cfa());
        REAL(pthread_setspecific)(end_key, thread);
    }
    if (is_c11) return (void *)(intptr_t)((thrd_start_t)routine)(argument);
    return ((void *(*)(void *))routine)(argument);
}

static int run_c11_thread(void *state) { return (int)(intptr_t)run_thread(state); }

/* The new thread starts with its creator's account, which has just been settled. */
int create_thread(const struct registers *caller, pthread_t *id, const pthread_attr_t *attributes, void *routine,
                  void *argument, bool is_c11) {
    struct books *parent = adopt_thread && is_connected() ? adopt() : NULL;
    struct thread *child = parent ? new_thread() : NULL;
    if (child) {
        before_waking(caller);
        child->books.account.plan = parent->account.plan;
        child->books.account.taken_ns = parent->account.taken_ns;
        child->books.connection = parent->connection;
        child->books.routine = (uintptr_t)routine;
        child->argument = argument;
        child->is_c11 = is_c11;
        child->is_device = parent->starts_device;
        pthread_attr_t defaults;
        if (!attributes) REAL(pthread_attr_init)(&defaults);
        REAL(pthread_attr_getstacksize)(attributes ? attributes : &defaults, &child->signal_stack.thread_stack_bytes);
        routine = is_c11 ? (void *)run_c11_thread : (void *)run_thread;
        argument = child;
    }
    int error =
        is_c11 ? REAL(thrd_create)(id, routine, argument) : REAL(pthread_create)(id, attributes, routine, argument);
    if (error && child) release_thread(child);
    return error;
}
