/* Progress points without edits, at the sites that the driver has found. The process patches those that it can, and
 * each thread watches the rest with hardware breakpoints. Async-signal-safe. */
#pragma once
#include "points/timed_calls.h"

enum { THREAD_BREAKPOINTS = 8 };

struct watched_site {
    uintptr_t address;
    int point;
    enum place_kind kind;
    bool is_quiet;
    struct hardware_breakpoint breakpoint;
};

struct breakpoints {
    bool is_busy, is_removed;
    int pid;
    unsigned run;
    uint64_t version;
    struct watched_site sites[THREAD_BREAKPOINTS];
    struct timed_calls calls;
};

/* Follows the driver's list and counts the hits. `interrupted` is NULL outside a signal handler. Returns whether a
 * breakpoint has raised a signal since the last call. */
bool serve_breakpoints(const struct registers *interrupted);

/* A sample there stands for the time that the trap took, which is not the program's. */
bool is_at_breakpoint(uintptr_t pc);

/* NULL unless the thread is being profiled. */
extern THREAD_LOCAL struct breakpoints *this_breakpoints;
/* Call it once for each connection to a driver, outside any handler. It waits until the driver has looked for the
 * places that have been named so far. Returns whether the process can count places. */
bool prepare_breakpoints(void);
/* This thread sets none again until the next connection. Returns false if it is busy with them. */
bool remove_breakpoints(void);
