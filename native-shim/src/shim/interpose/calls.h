/* The bookkeeping around interposed calls. A thread settles its debt before it can wake another, since the woken
 * thread is excused the time that it waited. Async-signal-safe, and errno is left alone.
 *
 * Calls do not nest: inside one, or without a profiler, `begin_call` gives NULL, which the others accept. */
#pragma once
#include "delay/stretches.h"

#define NO_TIMEOUT INT64_C(-1)

/* For a call that may wake a thread but does not wait: ends one stretch and starts the next. */
void before_waking(const struct registers *caller);

/* Set once profiling has started. It adopts a thread that libc has started behind our back, and gives its books. */
extern struct books *(*adopt_thread)(void);

struct books *begin_call(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns);
/* For one that `skips_call` has let through. */
struct books *begin_paced_call(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns);
/* For a lock that a try has just found taken: the stretch after it is the same as if it had been free. */
struct books *begin_lock_wait(const struct registers *caller, enum wait_kind kind, int64_t timeout_ns);
/* For a thread's turn at running. Wherever it comes and however it ends, it is a wait for another thread. */
struct books *begin_turn_wait(const struct registers *caller, int64_t timeout_ns);

/* For a wait that outlasts the function that began it. */
void begin_open_wait(const struct registers *caller, enum wait_kind kind);

/* `kind` is what the call turned out to wait for. */
void end_call_as(struct books *books, enum wait_kind kind);
/* For an answer from outside: what sped the thread up since it asked has not sped up the answer. */
void end_call_answering(struct books *books, enum wait_kind kind, struct exchange exchange);
static inline void end_call(struct books *books) {
    if (books) end_call_as(books, books->call.kind);
}

/* The exchange that the thread begins now, in a call or between two. */
struct exchange exchange_now(void);

/* A timeout runs in virtual time: after it has run out, this tells how much longer to wait. 0: return now. */
int64_t overtime_ns(struct books *books);
/* The same, as a new value for a deadline on any clock. */
bool extend_deadline(struct books *books, const struct timespec *original, struct timespec *extended);
/* The time left until a deadline on the real-time or the monotonic clock, whichever it is plainly meant for. */
int64_t timeout_until(const struct timespec *deadline);
