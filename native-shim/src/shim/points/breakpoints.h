/* Progress points without edits: hardware breakpoints at the addresses that the driver has found. No code is changed.
 * Each thread sets its own, and a mapping keeps each alive, so the program holds no descriptor. Async-signal-safe. */
#pragma once
#include "platform/kernel.h"

enum { THREAD_BREAKPOINTS = 8 };

struct set_breakpoint {
    const struct perf_event_mmap_page *ring; /* NULL: not set */
    uintptr_t address;
    uint64_t hits_seen;
    int point;
    enum place_kind kind;
    bool is_quiet;
};

struct breakpoints {
    bool is_busy;
    int pid;
    uint64_t version;
    struct set_breakpoint entries[THREAD_BREAKPOINTS];
    /* For each function that is being timed, a breakpoint where its outermost call returns to. */
    struct timed_call {
        struct set_breakpoint exit;
        uintptr_t entry_sp; /* 0 between calls */
    } calls[THREAD_BREAKPOINTS / 2];
};

/* Follows the driver's list and counts the hits. `interrupted` is NULL outside a signal handler. Returns whether a
 * breakpoint has raised a signal since the last call. */
bool serve_breakpoints(const struct registers *interrupted);

/* A sample there stands for the time that the trap took, which is not the program's. */
bool is_at_breakpoint(uintptr_t pc);

/* NULL unless the user has named a place, and the thread is being profiled. */
extern THREAD_LOCAL struct breakpoints *this_breakpoints;
/* Returns whether the user has named any place. It waits until the driver has looked for them. */
bool prepare_breakpoints(void);
/* Returns false if the thread is busy with them. */
bool remove_breakpoints(void);
/* Whether any thread has one. */
bool has_breakpoints(void);
