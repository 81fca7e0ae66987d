/* How long a thread has lately had to wait for a processor. It is displaced where a neighbour, a quota or a hypervisor
 * made it wait. That time grows and shrinks with the thread's work, so every sample, credit and pause is scaled by it.
 */
#pragma once
#include "platform/kernel.h"

/* It spans many time slices. A longer memory would overstate the pauses after a neighbour has left. */
#define CROWDING_SPAN_NS (120 * MILLISECOND)
#define LONGEST_PREEMPTION_NS (200 * MILLISECOND)

struct crowding {
    int64_t cpu_ns, preempted_ns, displaced_ns;
};

#define UNCROWDED ((struct crowding){.cpu_ns = 8 * MILLISECOND})

static inline int64_t scaled(int64_t value, int64_t numerator, int64_t denominator) {
    return denominator > 0 ? (int64_t)((double)value * (double)numerator / (double)denominator) : 0;
}

static inline void note_crowding(struct crowding *recent, int64_t cpu_ns, int64_t preempted_ns, bool was_displaced) {
    int64_t all_ns = recent->cpu_ns + max_of(0, cpu_ns), away_ns = min_of(preempted_ns, LONGEST_PREEMPTION_NS);
    recent->cpu_ns = min_of(all_ns, CROWDING_SPAN_NS);
    recent->preempted_ns = scaled(recent->preempted_ns + away_ns, recent->cpu_ns, all_ns);
    recent->displaced_ns = scaled(recent->displaced_ns + (was_displaced ? away_ns : 0), recent->cpu_ns, all_ns);
}

/* How long so much processor time takes, and the reverse. */
static inline int64_t crowded_ns(const struct crowding *recent, int64_t cpu_ns) {
    return cpu_ns + scaled(cpu_ns, recent->displaced_ns, recent->cpu_ns);
}

static inline int64_t uncrowded_ns(const struct crowding *recent, int64_t wall_ns) {
    return scaled(wall_ns, recent->cpu_ns, recent->cpu_ns + recent->displaced_ns);
}

static inline bool is_often_preempted(const struct crowding *recent) {
    return 6 * recent->preempted_ns > recent->cpu_ns;
}
