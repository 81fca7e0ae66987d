/* Rewrites the import tables of the program's libraries, always by what the loader would have bound without the shim:
 * the definition of the right version, in the library's own search scope. Not for signal handlers, and only where the
 * loader cannot run meanwhile.
 *
 * That is how functions of libraries that a program may or may not have are wrapped. Exporting such names instead would
 * make programs believe in a library that is absent, and could tie two copies of one together. */
#pragma once
#include "wrappers.h"

/* An exported wrapper has no version and calls one function. Imports that meant another go round it from now on, and
 * those that meant that one but search their own scope first go through it. For libraries new since the last call. */
void correct_imports_of_wrappers(void);

struct redirection {
    const char *name;
    void *wrapper;
    void **real; /* set to the first definition; imports that mean another are left alone */
};

/* Moves on to the libraries that have been loaded since the last call; returns whether there are any. */
bool find_new_libraries(void);
/* In those libraries. Returns whether any of the functions exists. */
bool redirect_imports(const struct redirection *redirections, size_t count);

/* One signature forwards any function whose arguments and result are integers, pointers or structures of integers,
 * up to this many words: the words past its own are only copied. */
enum { MOST_WORDS = 16 };
#define WORD_PARAMETERS                                                                                                \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n,    \
        word o, word p
#define WORDS ((const word[MOST_WORDS]){a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p})

word call_with(void *function, const word *words);

/* Defines a wrapper that returns `handler(CALLER, the real function, its arguments, extra...)`. */
#define FORWARD(name, handler, ...)                                                                                    \
    static void *real_##name;                                                                                          \
    static word wrap_##name(WORD_PARAMETERS) { return handler(CALLER, real_##name, WORDS, ##__VA_ARGS__); }
#define REDIRECT(name, ...) {#name, wrap_##name, &real_##name},
