/* OpenMP runtimes spin and enter the kernel by themselves, so their waits are wrapped one level up. This follows all
 * of libgomp, and the locks of LLVM's libomp, whose tool interface (ompt.c) reports a release only afterwards. */
#include "interpose/calls.h"
#include "loader/imports.h"
#include "runtimes/automatic.h"
#include "runtimes/runtime.h"

/* clang-format off */
#define REGIONS(F)                                                                                                     \
    F(GOMP_parallel) F(GOMP_parallel_sections) F(GOMP_parallel_loop_static) F(GOMP_parallel_loop_dynamic)              \
    F(GOMP_parallel_loop_guided) F(GOMP_parallel_loop_runtime) F(GOMP_parallel_loop_nonmonotonic_dynamic)              \
    F(GOMP_parallel_loop_nonmonotonic_guided) F(GOMP_parallel_loop_nonmonotonic_runtime)                               \
    F(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
/* Each waits for the thread's turn before it gives the next chunk. */
#define ORDERED(F, loop, step)                                                                                         \
    F(loop##_ordered_static_##step) F(loop##_ordered_dynamic_##step) F(loop##_ordered_guided_##step)                   \
    F(loop##_ordered_runtime_##step)
#define TEAM_WAITS(F)                                                                                                  \
    F(GOMP_barrier) F(GOMP_barrier_cancel) F(GOMP_loop_end) F(GOMP_loop_end_cancel) F(GOMP_sections_end)               \
    F(GOMP_sections_end_cancel) F(GOMP_single_copy_start) F(GOMP_single_copy_end) F(GOMP_taskwait)                     \
    F(GOMP_taskwait_depend) F(GOMP_taskgroup_end) ORDERED(F, GOMP_loop, next) ORDERED(F, GOMP_loop_ull, next)          \
    F(GOMP_workshare_task_reduction_unregister) F(GOMP_doacross_wait) F(GOMP_doacross_ull_wait)
#define TASK_LOOPS(F) F(GOMP_taskloop) F(GOMP_taskloop_ull)
#define LOCKS(F)                                                                                                       \
    F(GOMP_ordered_start) F(GOMP_critical_start) F(GOMP_critical_name_start) F(omp_set_lock) F(omp_set_nest_lock)      \
    F(omp_set_lock_) F(omp_set_nest_lock_) F(__kmpc_critical) F(__kmpc_critical_with_hint) F(__kmpc_ordered)     \
    F(GOMP_atomic_start)
#define UNLOCKS(F)                                                                                                     \
    F(GOMP_critical_end) F(GOMP_critical_name_end) F(GOMP_ordered_end) F(omp_unset_lock) F(omp_unset_nest_lock)        \
    F(omp_unset_lock_) F(omp_unset_nest_lock_) F(__kmpc_end_critical) F(__kmpc_end_ordered)                         \
    F(GOMP_atomic_end) F(GOMP_doacross_post) F(GOMP_doacross_ull_post)
#define EIGHT(F, high) F(high##0) F(high##1) F(high##2) F(high##3) F(high##4) F(high##5) F(high##6) F(high##7)
#define TASK_NUMBERS(F) EIGHT(F, 0) EIGHT(F, 01) EIGHT(F, 02) EIGHT(F, 03) EIGHT(F, 04) EIGHT(F, 05) EIGHT(F, 06)
/* clang-format on */

typedef void body_function(void *);

/* libgomp finds a region's task reductions through the first word of its data. */
struct parallel_region {
    void *reductions;
    body_function *body;
    void *data;
};

static uintptr_t runtime_start;

static struct books *enter_runtime(const struct registers *caller) {
    struct books *books = begin_call(caller, IN_RUNTIME, NO_TIMEOUT);
    if (books) books->call.runtime = runtime_start;
    return books;
}

/* A team's thread is in the runtime from the end of one body to the start of the next. */
static void run_between_waits(body_function *body, void *data) {
    struct books *books = this_books;
    if (books) books->call.site = (uintptr_t)body;
    end_call(books);
    body(data);
    begin_open_wait(CALLER, IN_RUNTIME);
    if (books) books->call.runtime = runtime_start;
}

static void run_body(void *argument) {
    const struct parallel_region *parallel = argument;
    run_between_waits(parallel->body, parallel->data);
}

/* A thread that waits runs tasks meanwhile, and so does one that creates them too fast. */
static void run_task(body_function *body, void *data) {
    struct books *books = this_books;
    if (!books || books->phase != IN_CALL) {
        body(data);
        return;
    }
    uint64_t site = books->call.site;
    uintptr_t wrapper_sp = books->wrapper_sp;
    run_between_waits(body, data);
    books->call.site = site;
    books->wrapper_sp = wrapper_sp;
}

/* The runtime copies a task's data and writes into it, so each task function gets an entry of its own instead. */
#define NAME_ENTRY(number) task_entry_##number,
#define DECLARE_ENTRY(number) static body_function task_entry_##number;
#define DEFINE_ENTRY(number)                                                                                           \
    static void task_entry_##number(void *data) { run_task((body_function *)LOAD(task_bodies[number]), data); }
TASK_NUMBERS(DECLARE_ENTRY)
static body_function *const TASK_ENTRIES[] = {TASK_NUMBERS(NAME_ENTRY)};
static _Atomic word task_bodies[COUNT_OF(TASK_ENTRIES)];
TASK_NUMBERS(DEFINE_ENTRY)

/* With the entries used up, the task is told from the wait sample by sample. */
static word entry_for(word body) {
    for (size_t i = 0; i < COUNT_OF(task_bodies); i++) {
        word found = LOAD(task_bodies[i]);
        if (found == body || (!found && atomic_compare_exchange_strong(&task_bodies[i], &found, body)))
            return (word)TASK_ENTRIES[i];
    }
    return body;
}

static word call_with_body(void *real, const word *words, word body, word data) {
    word changed[MOST_WORDS] = {body, data};
    for (size_t i = 2; i < MOST_WORDS; i++) changed[i] = words[i];
    return call_with(real, changed);
}

static word run_region(const struct registers *caller, void *real, const word *words, bool has_reductions) {
    struct parallel_region parallel = {has_reductions ? *(void **)words[1] : NULL, (body_function *)words[0],
                                       (void *)words[1]};
    struct books *books = enter_runtime(caller);
    word result = books ? call_with_body(real, words, (word)run_body, (word)&parallel) : call_with(real, words);
    end_call(books);
    visit_point(region_point(words[0]));
    return result;
}

static word create_task(const struct registers *caller, void *real, const word *words) {
    if (!skips_boundary()) before_waking(caller);
    return call_with_body(real, words, entry_for(words[0]), words[1]);
}

static word run_task_loop(const struct registers *caller, void *real, const word *words) {
    struct books *books = enter_runtime(caller);
    word result = call_with_body(real, words, entry_for(words[0]), words[1]);
    end_call(books);
    return result;
}

static word wait_in(const struct registers *caller, void *real, const word *words) {
    struct books *books = enter_runtime(caller);
    word result = call_with(real, words);
    end_call(books);
    return result;
}

static word wake(const struct registers *caller, void *real, const word *words) {
    if (!skips_boundary()) before_waking(caller);
    return call_with(real, words);
}

#define WRAP_REGION(name) FORWARD(name, run_region, false)
#define WRAP_TASK_LOOP(name) FORWARD(name, run_task_loop)
#define WRAP_RUNTIME_WAIT(name) FORWARD(name, wait_in)
#define WRAP_RUNTIME_WAKE(name) FORWARD(name, wake)
REGIONS(WRAP_REGION)
TASK_LOOPS(WRAP_TASK_LOOP)
TEAM_WAITS(WRAP_RUNTIME_WAIT)
LOCKS(WRAP_RUNTIME_WAIT)
UNLOCKS(WRAP_RUNTIME_WAKE)
FORWARD(GOMP_task, create_task)
FORWARD(GOMP_parallel_reductions, run_region, true)

static void follow_openmp(void) {
    static const struct redirection TEAMS[] = {REGIONS(REDIRECT) TASK_LOOPS(REDIRECT) TEAM_WAITS(REDIRECT)
                                                   REDIRECT(GOMP_task) REDIRECT(GOMP_parallel_reductions)};
    static const struct redirection MUTEXES[] = {LOCKS(REDIRECT) UNLOCKS(REDIRECT)};
    void *entry = first_definition("GOMP_parallel");
    if (!entry) return;
    redirect_imports(MUTEXES, COUNT_OF(MUTEXES));
    for (const struct link_map *library = loader_state()->r_map; library; library = library->l_next) {
        if (definition_in(library, "GOMP_parallel") != entry) continue;
        runtime_start = library->l_addr;
        /* libomp serves GCC's programs too. */
        if (!definition_in(library, "__kmpc_fork_call")) redirect_imports(TEAMS, COUNT_OF(TEAMS));
    }
}

RUNTIME(.follow = follow_openmp, .can_start_late = true)
