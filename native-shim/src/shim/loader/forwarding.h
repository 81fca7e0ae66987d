/* How a wrapper passes a call on without knowing its prototype. Functions take their integers and pointers in the same
 * places, so one signature forwards them all, and none needs the header of the library that has it. A function of
 * libc's takes at most seven, and is wrapped by exporting its name. */
#pragma once
#include "loader/symbols.h"
#include "platform/kernel.h"

typedef long word;
enum { LIBC_WORDS = 7 };

/* Defines a wrapper that returns `handler(CALLER, the real function, its arguments, extra...)`. */
#define INTERPOSE(name, handler, ...)                                                                                  \
    EXPORT word interposed_##name(word a, word b, word c, word d, word e, word f, word g) __asm__(#name);              \
    word interposed_##name(word a, word b, word c, word d, word e, word f, word g) {                                   \
        return handler(CALLER, NEXT_DEFINITION(#name), (const word[]){a, b, c, d, e, f, g}, ##__VA_ARGS__);            \
    }

static inline word call_libc(void *function, const word *w) {
    return ((word(*)(word, word, word, word, word, word, word))function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6]);
}

/* One signature forwards any function whose arguments and result are integers, pointers or structures of integers,
 * up to this many words: the words past its own are only copied. */
enum { MOST_WORDS = 16 };
#define WORD_PARAMETERS                                                                                                \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n,    \
        word o, word p
#define WORDS ((const word[MOST_WORDS]){a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p})

static inline word call_with(void *function, const word *w) {
    return ((word(*)(WORD_PARAMETERS))function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                                                w[11], w[12], w[13], w[14], w[15]);
}

/* Defines a wrapper that returns `handler(CALLER, the real function, its arguments, extra...)`. */
#define FORWARD(name, handler, ...)                                                                                    \
    static void *real_##name;                                                                                          \
    static word wrap_##name(WORD_PARAMETERS) { return handler(CALLER, real_##name, WORDS, ##__VA_ARGS__); }
#define REDIRECT(name, ...) {#name, wrap_##name, &real_##name},
