/* The second generation of the interface, with a table of callbacks of its own. */
#include <rocprofiler-systems/causal_api.h>

#include "profiler.h"

#include <stdatomic.h>

enum { NOT_COUNTED = -1 };

static _Atomic rocprofsys_causal_region_func_t on_begin, on_end, on_progress;
static _Atomic rocprofsys_causal_annotated_func_t on_annotated_progress;
static atomic_bool bound;

static void install(rocprofsys_causal_callbacks_t callbacks) {
    on_begin = callbacks.begin;
    on_end = callbacks.end;
    on_progress = callbacks.progress;
    on_annotated_progress = callbacks.annotated_progress;
}

/* A call may come before the constructor, even before the profiler can start. Only success is final then. */
__attribute__((cold, noinline)) static void try_binding(void) {
    if (bound || !profiler_attach() || atomic_exchange(&bound, true)) return;
    install((rocprofsys_causal_callbacks_t){.begin = profiler_begin,
                                            .end = profiler_end,
                                            .progress = profiler_progress,
                                            .annotated_progress = profiler_annotated_progress});
}

__attribute__((constructor)) static void finish_binding(void) {
    try_binding();
    bound = true;
}

static int mark(_Atomic rocprofsys_causal_region_func_t *entry, const char *label) {
    if (!bound) try_binding();
    rocprofsys_causal_region_func_t callback = *entry;
    return callback && label ? callback(label) : NOT_COUNTED;
}

int rocprofsys_causal_progress(const char *label) { return mark(&on_progress, label); }
int rocprofsys_causal_begin(const char *label) { return mark(&on_begin, label); }
int rocprofsys_causal_end(const char *label) { return mark(&on_end, label); }

int rocprofsys_causal_annotated_progress(const char *label, rocprofsys_annotation_t *annotations, size_t count) {
    if (!bound) try_binding();
    rocprofsys_causal_annotated_func_t callback = on_annotated_progress;
    return callback && label ? callback(label, annotations, count) : NOT_COUNTED;
}

void rocprofsys_causal_register_callbacks(rocprofsys_causal_callbacks_t callbacks) {
    bound = true;
    install(callbacks);
}
