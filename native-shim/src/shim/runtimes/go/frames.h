/* Walks Go's frames. Async-signal-safe. */
#pragma once
#include "runtimes/go/goroutines.h"
#include "unwind/walk.h"

/* Adds the frames from `frame` outward. From the thread's own stack it goes on to that of `g`, which may be NULL.
 * Returns whether it has reached the goroutine's first frame. */
bool add_go_frames(struct walk *walk, struct registers frame, bool is_interrupted, const struct g *g, uint32_t module,
                   uintptr_t bias);

/* Where a goroutine stands, from its innermost few frames. */
struct standpoint {
    uint64_t site;
    uint32_t roles; /* of the function that parked it */
    bool is_new;    /* it is in the function that it started with */
};

static inline struct registers saved_frame(const struct g *g) {
    return (struct registers){.pc = g->saved_pc, .sp = g->saved_sp};
}

/* For one that is about to resume. */
struct standpoint standpoint_of(const struct g *g);
/* For one that runs. `frame` may lie on the thread's own stack. */
uint64_t site_of(const struct g *g, const struct registers *frame);
