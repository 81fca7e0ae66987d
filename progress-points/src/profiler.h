/* The profiler's entry points in the shape of callbacks, which both generations of the interface start with. */
#ifndef PROFILER_H
#define PROFILER_H

#include <rocprofiler-systems/annotation.h>
#include <stdbool.h>

/* Whether this process is being profiled. The callbacks below may be called only once it has returned true. */
bool profiler_attach(void);

int profiler_progress(const char *label);
int profiler_begin(const char *label);
int profiler_end(const char *label);
int profiler_annotated_progress(const char *label, rocprofsys_annotation_t *annotations, size_t count);
int profiler_annotated_begin(const char *label, rocprofsys_annotation_t *annotations, size_t count);
int profiler_annotated_end(const char *label, rocprofsys_annotation_t *annotations, size_t count);
int profiler_ignore_trace(void);

#endif
