/* What the wrappers of libc have in common: most calls only wait for one kind of thing, or may wake another thread. */
#pragma once
#include "interpose/calls.h"
#include "loader/forwarding.h"

/* For a call that waits for one kind of thing and has no timeout. */
static inline word waiting(const struct registers *caller, void *real, const word *words, enum wait_kind kind) {
    struct books *books = begin_call(caller, kind, NO_TIMEOUT);
    word result = call_libc(real, words);
    end_call(books);
    return result;
}

/* For a call that is made so often that it may be skipped. */
static inline word paced(const struct registers *caller, void *real, const word *words,
                         word (*follow)(const struct registers *, void *, const word *)) {
    return skips_call(caller) ? call_libc(real, words) : follow(caller, real, words);
}

/* For a call that may wake another thread. */
static inline word waking(const struct registers *caller, void *real, const word *words) {
    if (!skips_boundary()) before_waking(caller);
    return call_libc(real, words);
}

static inline int64_t timeout_of(word timespec) {
    return timespec && this_books ? max_of(0, nanos_of((const struct timespec *)timespec)) : NO_TIMEOUT;
}
