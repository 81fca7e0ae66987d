/* What the examples share: a stand-in for real work, and numeric arguments. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Computes for about a microsecond per unit. It is a macro, so that the time counts for the line that uses it. */
#define WORK(units)                                                                                                    \
    for (uint64_t left = (uint64_t)(units)*750, state = 1; left > 0; left--) {                                         \
        state = state * 6364136223846793005U + 1;                                                                      \
        __asm__ volatile("" : "+r"(state));                                                                            \
    }

/* The argument at this position, or the fallback if there is none. Exits unless it is a whole number from 0 up. */
static inline long argument(int argc, char **argv, int position, long fallback, const char *usage) {
    if (position >= argc) return fallback;
    char *end = argv[position];
    errno = 0;
    long value = strtol(argv[position], &end, 10);
    if (errno == 0 && end != argv[position] && *end == '\0' && value >= 0) return value;
    fprintf(stderr, "%s: '%s' is not a whole number from 0 up.\nUsage: %s %s\n", argv[0], argv[position], argv[0],
            usage);
    exit(2);
}

#endif
