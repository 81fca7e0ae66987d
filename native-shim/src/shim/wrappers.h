/* Wrappers of libc's functions, which the shim exports under the same names. Each of those takes at most six integers
 * or pointers, so one signature forwards them all, and none needs the header of the glibc that first had it. */
#pragma once
#include "calls.h"
#include "symbols.h"

typedef long word;

/* Defines a wrapper that returns `handler(CALLER, the real function, its arguments, extra...)`. */
#define INTERPOSE(name, handler, ...)                                                                                  \
    EXPORT word interposed_##name(word a, word b, word c, word d, word e, word f) __asm__(#name);                      \
    word interposed_##name(word a, word b, word c, word d, word e, word f) {                                           \
        return handler(CALLER, NEXT_DEFINITION(#name), (const word[]){a, b, c, d, e, f}, ##__VA_ARGS__);               \
    }

static inline word call_six(void *function, const word *w) {
    return ((word(*)(word, word, word, word, word, word))function)(w[0], w[1], w[2], w[3], w[4], w[5]);
}

/* For a call that waits for one kind of thing and has no timeout. */
static inline word waiting(const struct registers *caller, void *real, const word *words, enum wait_kind kind) {
    struct thread *thread = begin_call(caller, kind, NO_TIMEOUT);
    word result = call_six(real, words);
    end_call(thread);
    return result;
}

/* For a call that may wake another thread. */
static inline word waking(const struct registers *caller, void *real, const word *words) {
    if (!skips_boundary()) before_waking(caller);
    return call_six(real, words);
}

static inline int64_t timeout_of(word timespec) {
    return timespec && this_thread ? max_of(0, nanos_of((const struct timespec *)timespec)) : NO_TIMEOUT;
}
