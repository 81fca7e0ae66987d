#include "openmp.h"

#include "calls.h"
#include "imports.h"
#include "modules.h"
#include "symbols.h"

/* Every argument of these functions is an integer or a pointer, so one signature serves each group. */
typedef long word;

/* clang-format off */
#define REGIONS(F)                                                                                                     \
    F(GOMP_parallel) F(GOMP_parallel_sections) F(GOMP_parallel_loop_static) F(GOMP_parallel_loop_dynamic)              \
    F(GOMP_parallel_loop_guided) F(GOMP_parallel_loop_runtime) F(GOMP_parallel_loop_nonmonotonic_dynamic)              \
    F(GOMP_parallel_loop_nonmonotonic_guided) F(GOMP_parallel_loop_nonmonotonic_runtime)                               \
    F(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
#define WAITS(F)                                                                                                       \
    F(GOMP_barrier) F(GOMP_barrier_cancel) F(GOMP_loop_end) F(GOMP_loop_end_cancel) F(GOMP_sections_end)               \
    F(GOMP_sections_end_cancel) F(GOMP_single_copy_start) F(GOMP_single_copy_end) F(GOMP_taskwait)                     \
    F(GOMP_taskgroup_end) F(GOMP_ordered_start) F(GOMP_critical_start) F(GOMP_critical_name_start) F(omp_set_lock)     \
    F(omp_set_nest_lock) F(omp_set_lock_) F(omp_set_nest_lock_)
#define WAKES(F)                                                                                                       \
    F(GOMP_critical_end) F(GOMP_critical_name_end) F(GOMP_ordered_end) F(omp_unset_lock) F(omp_unset_nest_lock)        \
    F(omp_unset_lock_) F(omp_unset_nest_lock_)
/* clang-format on */

typedef void region_function(void (*)(void *), void *, word, word, word, word, word, word);

struct parallel_region {
    void (*body)(void *);
    void *data;
};

static uintptr_t runtime_start;

/* A team's thread is in the runtime from the end of one region's body to the start of the next. */
static void run_body(void *argument) {
    const struct parallel_region *parallel = argument;
    struct thread *thread = this_thread;
    if (thread) thread->call.site = (uintptr_t)parallel->body;
    end_call(thread);
    parallel->body(parallel->data);
    begin_open_wait(CALLER, IN_RUNTIME);
    if (thread) thread->call.runtime = runtime_start;
}

static struct thread *enter_runtime(const struct registers *caller) {
    struct thread *thread = begin_call(caller, IN_RUNTIME, NO_TIMEOUT);
    if (thread) thread->call.runtime = runtime_start;
    return thread;
}

#define WRAP_REGION(name)                                                                                              \
    static void *real_##name;                                                                                          \
    static void wrap_##name(void (*body)(void *), void *data, word a, word b, word c, word d, word e, word f) {        \
        struct parallel_region parallel = {body, data};                                                                \
        struct thread *thread = enter_runtime(CALLER);                                                                 \
        ((region_function *)real_##name)(thread ? run_body : body, thread ? &parallel : data, a, b, c, d, e, f);       \
        end_call(thread);                                                                                              \
    }

#define WRAP_RUNTIME_WAIT(name)                                                                                        \
    static void *real_##name;                                                                                          \
    static word wrap_##name(word argument) {                                                                           \
        struct thread *thread = enter_runtime(CALLER);                                                                 \
        word result = ((word(*)(word))real_##name)(argument);                                                          \
        end_call(thread);                                                                                              \
        return result;                                                                                                 \
    }

#define WRAP_RUNTIME_WAKE(name)                                                                                        \
    static void *real_##name;                                                                                          \
    static void wrap_##name(word argument) {                                                                           \
        if (!skips_boundary()) before_waking(CALLER);                                                                  \
        ((void (*)(word))real_##name)(argument);                                                                       \
    }

REGIONS(WRAP_REGION)
WAITS(WRAP_RUNTIME_WAIT)
WAKES(WRAP_RUNTIME_WAKE)

void follow_openmp(void) {
#define REDIRECT(name) {#name, wrap_##name, &real_##name},
    static const struct redirection ALL[] = {REGIONS(REDIRECT) WAITS(REDIRECT) WAKES(REDIRECT)};
    struct module runtime;
    void *entry = first_definition("GOMP_parallel");
    if (!entry || !find_module((uintptr_t)entry, &runtime)) return;
    runtime_start = runtime.start;
    redirect_imports(ALL, COUNT_OF(ALL));
}
