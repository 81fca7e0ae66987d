/*
 * Progress points. Link rocprof-sys-user or rocprof-sys-causal-api; without the profiler they do nothing.
 *
 *     ROCPROFSYS_CAUSAL_PROGRESS                  one unit of work ended; the point is named file:line
 *     ROCPROFSYS_CAUSAL_PROGRESS_NAMED("frame")   the same, with a name
 *     ROCPROFSYS_CAUSAL_BEGIN("request")          a request arrived
 *     ROCPROFSYS_CAUSAL_END("request")            and was answered
 *
 * Each expansion ends with its own semicolon. Define ROCPROFSYS_CAUSAL_ENABLED as 0 to compile them out.
 * For requests that overlap or change threads, see rocprofsys_causal_start in causal_api.h.
 */
#ifndef ROCPROFSYS_CAUSAL_H
#define ROCPROFSYS_CAUSAL_H

#include "causal_api.h"
#include "user.h"

#ifndef ROCPROFSYS_CAUSAL_ENABLED
#define ROCPROFSYS_CAUSAL_ENABLED 1
#endif

#if ROCPROFSYS_CAUSAL_ENABLED
#define ROCPROFSYS_CAUSAL_IDLE_                                                                                        \
    (&rocprofsys_user_idle_ && __atomic_load_n(&rocprofsys_user_idle_, __ATOMIC_RELAXED) == 1)
#define ROCPROFSYS_CAUSAL_CALL_(function, label) (ROCPROFSYS_CAUSAL_IDLE_ ? (void)(label) : (void)function(label));
#else
#define ROCPROFSYS_CAUSAL_CALL_(function, label)
#define rocprofsys_causal_start(label) ((void)(label), (uint64_t)0)
#define rocprofsys_causal_finish(label, token) ((void)(label), (void)(token))
#endif

#define ROCPROFSYS_CAUSAL_QUOTE_(text) #text
#define ROCPROFSYS_CAUSAL_TEXT_(macro) ROCPROFSYS_CAUSAL_QUOTE_(macro)

#ifndef ROCPROFSYS_CAUSAL_LABEL
#define ROCPROFSYS_CAUSAL_LABEL __FILE__ ":" ROCPROFSYS_CAUSAL_TEXT_(__LINE__)
#endif

#ifndef ROCPROFSYS_CAUSAL_PROGRESS
#define ROCPROFSYS_CAUSAL_PROGRESS ROCPROFSYS_CAUSAL_CALL_(rocprofsys_user_progress, ROCPROFSYS_CAUSAL_LABEL)
#endif

#ifndef ROCPROFSYS_CAUSAL_PROGRESS_NAMED
#define ROCPROFSYS_CAUSAL_PROGRESS_NAMED(label) ROCPROFSYS_CAUSAL_CALL_(rocprofsys_user_progress, label)
#endif

#ifndef ROCPROFSYS_CAUSAL_BEGIN
#define ROCPROFSYS_CAUSAL_BEGIN(label) ROCPROFSYS_CAUSAL_CALL_(rocprofsys_user_push_region, label)
#endif

#ifndef ROCPROFSYS_CAUSAL_END
#define ROCPROFSYS_CAUSAL_END(label) ROCPROFSYS_CAUSAL_CALL_(rocprofsys_user_pop_region, label)
#endif

#endif
