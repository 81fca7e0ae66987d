/* The first generation of the interface: every function forwards to a table of callbacks. */
#include <rocprofiler-systems/user.h>

#include "profiler.h"

#include <stdatomic.h>

/* Each entry, with the profiler's callback for it. */
#define CALLBACKS(F)                                                                                                   \
    F(start_trace, profiler_ignore_trace)                                                                              \
    F(stop_trace, profiler_ignore_trace)                                                                               \
    F(start_thread_trace, profiler_ignore_trace)                                                                       \
    F(stop_thread_trace, profiler_ignore_trace)                                                                        \
    F(push_region, profiler_begin)                                                                                     \
    F(pop_region, profiler_end)                                                                                        \
    F(progress, profiler_progress)                                                                                     \
    F(push_annotated_region, profiler_annotated_begin)                                                                 \
    F(pop_annotated_region, profiler_annotated_end)                                                                    \
    F(annotated_progress, profiler_annotated_progress)

/* Entries are read and written atomically, one at a time. */
static rocprofsys_user_callbacks_t table;
static atomic_bool bound;

#define LOAD(entry) __atomic_load_n(&table.entry, __ATOMIC_ACQUIRE)
#define STORE(entry, callback) __atomic_store_n(&table.entry, callback, __ATOMIC_RELEASE);

/* A process that loads both of our libraries has one of these, so once CONFIGURED it never becomes IDLE again. */
enum { UNDECIDED, IDLE, CONFIGURED };
int rocprofsys_user_idle_ = UNDECIDED;

/* A call may come before the constructor, even before the profiler can start. Only success is final then. */
__attribute__((cold, noinline)) static void try_binding(void) {
    if (!bound && profiler_attach() && !atomic_exchange(&bound, true)) {
        CALLBACKS(STORE)
    }
}

__attribute__((constructor)) static void finish_binding(void) {
    try_binding();
    int undecided = UNDECIDED;
    if (!atomic_exchange(&bound, true))
        __atomic_compare_exchange_n(&rocprofsys_user_idle_, &undecided, IDLE, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
}

#define CALLBACK(entry) (bound ? LOAD(entry) : (try_binding(), LOAD(entry)))

static int status_of(int callback_result) {
    return callback_result == 0 ? ROCPROFSYS_USER_SUCCESS : ROCPROFSYS_USER_ERROR_INTERNAL;
}

static int trace(rocprofsys_trace_func_t callback) {
    return callback ? status_of(callback()) : ROCPROFSYS_USER_ERROR_NO_BINDING;
}

static int mark(rocprofsys_region_func_t callback, const char *label) {
    if (!callback) return ROCPROFSYS_USER_ERROR_NO_BINDING;
    return label ? status_of(callback(label)) : ROCPROFSYS_USER_ERROR_BAD_VALUE;
}

static int annotate(rocprofsys_annotated_region_func_t callback, const char *label,
                    rocprofsys_annotation_t *annotations, size_t count) {
    if (!callback) return ROCPROFSYS_USER_ERROR_NO_BINDING;
    return label ? status_of(callback(label, annotations, count)) : ROCPROFSYS_USER_ERROR_BAD_VALUE;
}

int rocprofsys_user_progress(const char *label) {
    rocprofsys_region_func_t callback = CALLBACK(progress);
    /* The usual callback never fails, so it can be a tail call, which saves a return on the busiest path. */
    return callback == profiler_progress && label ? profiler_progress(label) : mark(callback, label);
}

int rocprofsys_user_push_region(const char *label) { return mark(CALLBACK(push_region), label); }
int rocprofsys_user_pop_region(const char *label) { return mark(CALLBACK(pop_region), label); }

int rocprofsys_user_annotated_progress(const char *label, rocprofsys_annotation_t *annotations, size_t count) {
    return annotate(CALLBACK(annotated_progress), label, annotations, count);
}

int rocprofsys_user_push_annotated_region(const char *label, rocprofsys_annotation_t *annotations, size_t count) {
    return annotate(CALLBACK(push_annotated_region), label, annotations, count);
}

int rocprofsys_user_pop_annotated_region(const char *label, rocprofsys_annotation_t *annotations, size_t count) {
    return annotate(CALLBACK(pop_annotated_region), label, annotations, count);
}

int rocprofsys_user_start_trace(void) { return trace(CALLBACK(start_trace)); }
int rocprofsys_user_stop_trace(void) { return trace(CALLBACK(stop_trace)); }
int rocprofsys_user_start_thread_trace(void) { return trace(CALLBACK(start_thread_trace)); }
int rocprofsys_user_stop_thread_trace(void) { return trace(CALLBACK(stop_thread_trace)); }

static rocprofsys_user_callbacks_t current_callbacks(void) {
    try_binding();
#define COPY(entry, unused) .entry = LOAD(entry),
    return (rocprofsys_user_callbacks_t){CALLBACKS(COPY)};
}

int rocprofsys_user_get_callbacks(rocprofsys_user_callbacks_t *callbacks) {
    if (!callbacks) return ROCPROFSYS_USER_ERROR_BAD_VALUE;
    *callbacks = current_callbacks();
    return ROCPROFSYS_USER_SUCCESS;
}

#define UNITE(entry, unused) STORE(entry, callbacks.entry ? callbacks.entry : old.entry)
#define REPLACE(entry, unused) STORE(entry, callbacks.entry)
#define INTERSECT(entry, unused) STORE(entry, callbacks.entry == old.entry ? old.entry : NULL)

int rocprofsys_user_configure(rocprofsys_user_configure_mode_t mode, rocprofsys_user_callbacks_t callbacks,
                              rocprofsys_user_callbacks_t *previous) {
    rocprofsys_user_callbacks_t old = current_callbacks();
    bound = true;
    __atomic_store_n(&rocprofsys_user_idle_, CONFIGURED, __ATOMIC_RELAXED);
    /* First, since another thread may enter a new callback that chains to the old one at once. */
    if (previous) *previous = old;
    switch (mode) {
    case ROCPROFSYS_USER_UNION_CONFIG:
        CALLBACKS(UNITE)
        return ROCPROFSYS_USER_SUCCESS;
    case ROCPROFSYS_USER_REPLACE_CONFIG:
        CALLBACKS(REPLACE)
        return ROCPROFSYS_USER_SUCCESS;
    case ROCPROFSYS_USER_INTERSECT_CONFIG:
        CALLBACKS(INTERSECT)
        return ROCPROFSYS_USER_SUCCESS;
    default:
        return ROCPROFSYS_USER_ERROR_INVALID_CATEGORY;
    }
}

const char *rocprofsys_user_error_string(int error) {
    switch (error) {
    case ROCPROFSYS_USER_SUCCESS:
        return "success";
    case ROCPROFSYS_USER_ERROR_NO_BINDING:
        return "no profiler is attached: run the program under rocprof-sys-causal";
    case ROCPROFSYS_USER_ERROR_BAD_VALUE:
        return "an argument is null";
    case ROCPROFSYS_USER_ERROR_INVALID_CATEGORY:
        return "unknown configure mode";
    case ROCPROFSYS_USER_ERROR_INTERNAL:
        return "a callback failed";
    default:
        return "unknown error";
    }
}
