/* The part of the shared memory for progress points that the user names on the command line. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

enum { MAX_PLACES = 32, MAX_PLACE_BYTES = 1000, MAX_BREAKPOINTS = 256 };

/* What passing a place means. A call begins a request, which its return ends. */
enum place_kind { PLACE_VISIT, PLACE_BEGIN, PLACE_END, PLACE_CALL };

struct named_place {
    uint32_t kind;
    _Atomic uint32_t is_quiet;     /* its visits raise no signal, and are counted at the thread's next sample or call */
    _Atomic uint32_t java_classes; /* how many were rewritten to count it */
    char point[MAX_PLACE_BYTES], text[MAX_PLACE_BYTES];
    char java_word[MAX_PLACE_BYTES]; /* a class file that lacks it cannot hold the place; empty: none can */
    char java_problem[MAX_PLACE_BYTES];
};

struct breakpoint {
    uint64_t code_address, place;
};

struct places {
    _Atomic uint64_t count, breakpoint_count;
    _Atomic uint64_t serial;           /* changes with the breakpoints and is_quiet */
    _Atomic uint64_t modules_searched; /* the highest id */
    _Atomic int64_t error;             /* the errno value of the last breakpoint that could not be set */
    struct named_place all[MAX_PLACES];
    struct breakpoint breakpoints[MAX_BREAKPOINTS];
};

/* clang-format off */
#define PLACES_LAYOUT(VALUE, SIZE, AT)                                                                                 \
    VALUE(MAX_PLACES) VALUE(MAX_PLACE_BYTES) VALUE(MAX_BREAKPOINTS) VALUE(PLACE_VISIT) VALUE(PLACE_BEGIN)              \
    VALUE(PLACE_END) VALUE(PLACE_CALL) SIZE(named_place) AT(named_place, kind) AT(named_place, is_quiet)               \
    AT(named_place, java_classes) AT(named_place, point) AT(named_place, text) AT(named_place, java_word)              \
    AT(named_place, java_problem) SIZE(breakpoint) AT(breakpoint, code_address) AT(breakpoint, place)                  \
    AT(places, count) AT(places, breakpoint_count) AT(places, serial) AT(places, modules_searched) AT(places, error)   \
    AT(places, all) AT(places, breakpoints)
/* clang-format on */
