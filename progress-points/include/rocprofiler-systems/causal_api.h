/*
 * Progress points under the names of the causal-api library. Each int result is 0 under the profiler and -1 without it.
 * All functions are thread-safe. Labels are compared by content, and need live only for the call.
 */
#ifndef ROCPROFSYS_CAUSAL_API_H
#define ROCPROFSYS_CAUSAL_API_H

#include "annotation.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int (*rocprofsys_causal_region_func_t)(const char *label);
typedef int (*rocprofsys_causal_annotated_func_t)(const char *label, rocprofsys_annotation_t *annotations,
                                                  size_t count);

typedef struct rocprofsys_causal_callbacks {
    rocprofsys_causal_region_func_t begin;
    rocprofsys_causal_region_func_t end;
    rocprofsys_causal_region_func_t progress;
    rocprofsys_causal_annotated_func_t annotated_progress;
} rocprofsys_causal_callbacks_t;

#pragma GCC visibility push(default)

/* Counts one visit to a throughput point. */
int rocprofsys_causal_progress(const char *label);
int rocprofsys_causal_annotated_progress(const char *label, rocprofsys_annotation_t *annotations, size_t count);

/* Opens and closes a request at a latency point. An end with no open begin is ignored. */
int rocprofsys_causal_begin(const char *label);
int rocprofsys_causal_end(const char *label);

/* Sends the four functions above to these callbacks instead of the profiler. */
void rocprofsys_causal_register_callbacks(rocprofsys_causal_callbacks_t callbacks);

/*
 * One request at a latency point, paired by a token. Keep the token with the request, and finish it on any thread or
 * in any profiled process of this host. A token that is dropped does no harm. Without the profiler it is 0.
 */
uint64_t rocprofsys_causal_start(const char *label);
void rocprofsys_causal_finish(const char *label, uint64_t token);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
