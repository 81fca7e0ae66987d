/* The progress points that the profiler adds by itself. `source` is an automatic_source. Each function gives NO_POINT
 * if the user has turned that source off, or if there are too many. */
#pragma once
#include "points/points.h"

bool wants_points_from(unsigned source);
void forget_automatic_points(void);

int automatic_point(unsigned source, const char *name);

/* The parallel region whose code has this address. NO_POINT until the driver has named it. */
int region_point(uintptr_t pc);

/* The ranges that a thread has open. Those nested deeper than it holds are counted, and have no point. */
struct nesting {
    uint32_t depth;
    int16_t points[14];
};

static inline void push_point(struct nesting *nesting, int point) {
    if (nesting->depth < COUNT_OF(nesting->points)) nesting->points[nesting->depth] = (int16_t)point;
    nesting->depth++;
}

static inline int pop_point(struct nesting *nesting) {
    if (!nesting->depth) return NO_POINT;
    return --nesting->depth < COUNT_OF(nesting->points) ? nesting->points[nesting->depth] : NO_POINT;
}
