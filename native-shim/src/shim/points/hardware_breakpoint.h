/* One of the processor's breakpoints, in the calling thread. A mapping keeps it alive, so the program holds no
 * descriptor. Async-signal-safe. */
#pragma once
#include "platform/kernel.h"

struct hardware_breakpoint {
    const struct perf_event_mmap_page *ring; /* NULL: not set */
    uintptr_t address;
    uint64_t hits_seen;
};

/* Each hit raises the sample signal, unless it is quiet. A failure is left for the driver to report. */
void set_breakpoint(struct hardware_breakpoint *breakpoint, uintptr_t address, bool is_quiet);
void clear_breakpoint(struct hardware_breakpoint *breakpoint);
uint64_t new_hits(struct hardware_breakpoint *breakpoint);

/* Whether any thread has one. */
bool has_breakpoints(void);
/* A child inherits none. */
void forget_breakpoints(void);
