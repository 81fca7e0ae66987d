#include "profiler.h"

#include "runtime.h"

#include <rocprofiler-systems/causal_api.h>

static const struct rocprofsys_causal_runtime *_Atomic runtime;

bool profiler_attach(void) {
    if (rocprofsys_causal_runtime_v1 && !runtime) runtime = rocprofsys_causal_runtime_v1();
    return runtime != NULL;
}

int profiler_progress(const char *label) {
    runtime->progress(label);
    return 0;
}

int profiler_begin(const char *label) {
    runtime->begin(label);
    return 0;
}

int profiler_end(const char *label) {
    runtime->end(label);
    return 0;
}

int profiler_annotated_progress(const char *label, rocprofsys_annotation_t *annotations, size_t count) {
    (void)annotations, (void)count;
    return profiler_progress(label);
}

int profiler_annotated_begin(const char *label, rocprofsys_annotation_t *annotations, size_t count) {
    (void)annotations, (void)count;
    return profiler_begin(label);
}

int profiler_annotated_end(const char *label, rocprofsys_annotation_t *annotations, size_t count) {
    (void)annotations, (void)count;
    return profiler_end(label);
}

int profiler_ignore_trace(void) { return 0; }

uint64_t rocprofsys_causal_start(const char *label) { return label && profiler_attach() ? runtime->start(label) : 0; }

void rocprofsys_causal_finish(const char *label, uint64_t token) {
    if (label && token && profiler_attach()) runtime->finish(label, token);
}
