/* The bookkeeping around interposed calls. A thread settles its debt before it can wake another, since the woken
 * thread is excused the time that it waited. Async-signal-safe, and errno is left alone.
 *
 * Calls do not nest: inside one, or without a profiler, `begin_call` gives NULL, which the others accept. */
#pragma once
#include "thread.h"

#define NO_TIMEOUT INT64_C(-1)

/* For a call that may wake a thread but does not wait: ends one stretch and starts the next. */
void before_waking(const struct registers *caller);

/* Whether such a call is to be ignored. Threads that make very many keep their books only at every so many. */
static inline bool skips_boundary(void) {
    struct thread *thread = this_thread;
    return !thread || --thread->countdown > 0;
}

struct thread *begin_call(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns);
/* For a lock that a try has just found taken: the stretch after it is the same as if it had been free. */
struct thread *begin_lock_wait(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns);

/* For a wait that outlasts the function that began it. */
void begin_open_wait(const struct registers *caller, enum wait_kind kind);

/* `kind` is what the call turned out to wait for. */
void end_call_as(struct thread *thread, enum wait_kind kind);
/* For an answer from outside: what sped the thread up since it asked has not sped up the answer. */
void end_call_answering(struct thread *thread, enum wait_kind kind, struct request request);
static inline void end_call(struct thread *thread) {
    if (thread) end_call_as(thread, thread->call.kind);
}

/* The request that the thread makes now, in a call or between two. */
struct request request_now(void);

/* A timeout runs in virtual time: after it has run out, this tells how much longer to wait. 0: return now. */
int64_t overtime_ns(struct thread *thread);
/* The same, as a new value for a deadline on any clock. */
bool extend_deadline(struct thread *thread, const struct timespec *original, struct timespec *extended);
/* The time left until a deadline on the real-time or the monotonic clock, whichever it is plainly meant for. */
int64_t timeout_until(const struct timespec *deadline);
