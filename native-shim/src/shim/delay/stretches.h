/* Decides how a thread earns credit while it runs the program's code. Async-signal-safe.
 *
 * Other threads feel a speedup only at the thread's calls, so what matters is the credit per stretch between calls.
 * Stretches are often shorter than the sampling period, so each earns by the clock, at the share learned for its
 * call site. One that is long, or not yet learned, earns sample by sample. */
#pragma once
#include "delay/books.h"
#include "platform/connection.h"

/* NULL before the thread is adopted, after it has ended, and whenever there is no profiler. */
extern THREAD_LOCAL struct books *this_books;

static inline bool is_current(const struct books *books) { return books->connection == LOAD(connection_number); }
/* What young threads borrow from older ones. */
void forget_routines(void);

/* Gives NULL if the thread is already in the shim or in a call: a signal handler must leave its books alone then. */
struct books *enter_shim(struct books *books, const struct registers *caller);

/* Tells call sites apart well enough for locks, and needs no unwinding. */
uint64_t site_at(const struct registers *caller);
void start_stretch(struct books *books, uint64_t site, int64_t now);
/* Pays the debt, and returns the time when that is done. */
int64_t end_stretch(struct books *books, bool may_block);
/* Ends one stretch and starts the next, where other threads may notice this one's progress. */
void pass_boundary(const struct registers *caller);

void slow_down(const struct registers *caller);

static inline bool skips(struct pace *pace) {
    if (--pace->countdown > 0) return true;
    pace->countdown = pace->stride;
    pace->events += max_of(1, pace->stride);
    return false;
}

static inline bool skips_boundary(void) {
    struct books *books = this_books;
    return !books || skips(&books->boundaries);
}

/* For the calls that a server makes for each request. An audit finds the waits of those that are skipped. */
static inline bool skips_call(const struct registers *caller) {
    struct books *books = this_books;
    if (!books || !skips(&books->calls)) return false;
    if (slows_each_call(&books->account)) slow_down(caller);
    return true;
}

/* Credits a wait that has been sampled after the fact. */
void credit_wait(struct books *books, struct attribution attribution, int64_t waited_ns, int64_t now);

/* Credits a sample of the program's code, and returns whether it paused. A thread that spins waits for another. */
bool credit_sample(struct books *books, struct attribution attribution, int64_t weight_ns, int64_t now,
                   bool is_spinning);
