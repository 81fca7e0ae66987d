/*
 * Progress points as functions. Each returns a rocprofsys_user_error_t: 0 under the profiler, and
 * ROCPROFSYS_USER_ERROR_NO_BINDING without it. All are thread-safe. Labels are compared by content, and need live only
 * for the call.
 */
#ifndef ROCPROFSYS_USER_H
#define ROCPROFSYS_USER_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Counts one visit to a throughput point. */
int rocprofsys_user_progress(const char *label);

/* Opens and closes a request at a latency point. A pop with no open push is ignored. */
int rocprofsys_user_push_region(const char *label);
int rocprofsys_user_pop_region(const char *label);

int rocprofsys_user_annotated_progress(const char *label, rocprofsys_annotation_t *annotations, size_t count);
int rocprofsys_user_push_annotated_region(const char *label, rocprofsys_annotation_t *annotations, size_t count);
int rocprofsys_user_pop_annotated_region(const char *label, rocprofsys_annotation_t *annotations, size_t count);

/* These gate tracing, so they leave experiments and progress points as they are. */
int rocprofsys_user_start_trace(void);
int rocprofsys_user_stop_trace(void);
int rocprofsys_user_start_thread_trace(void);
int rocprofsys_user_stop_thread_trace(void);

/* Changes the callbacks, entry by entry. If previous is not null, it receives the old ones, to chain to. */
int rocprofsys_user_configure(rocprofsys_user_configure_mode_t mode, rocprofsys_user_callbacks_t callbacks,
                              rocprofsys_user_callbacks_t *previous);
int rocprofsys_user_get_callbacks(rocprofsys_user_callbacks_t *callbacks);

/* Describes a return value. The text is constant, and never null. */
const char *rocprofsys_user_error_string(int error);

/*
 * For causal.h alone: 1 while nothing listens to progress points, which spares its macros the call. It is weak, so that
 * a program still loads with AMD's library.
 */
extern int rocprofsys_user_idle_ __attribute__((weak));

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
