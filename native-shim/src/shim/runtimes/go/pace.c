/* Rates are by the wall clock, or by the process's processor time where that runs faster. */
#include "runtimes/go/pace.h"

#include "platform/kernel.h"

/* Following an event costs about 200 ns. A process is hurried from the first rate on, until it falls to the second. */
enum { HURRIED_PER_MS = 140, CALM_PER_MS = 100, FOLLOWED_PER_MS = 5, MOST_SKIPPED = 1 << 13, BATCH = 32 };
#define SPAN_NS (10 * MILLISECOND)

static THREAD_LOCAL int32_t uncounted;
static _Atomic int64_t counted, chosen_ns, chosen_cpu_ns, calm_since_ns;
static _Atomic int32_t skipped;

int32_t review_pace(void) {
    int64_t now = now_ns(), before = LOAD(chosen_ns);
    if (now - before < SPAN_NS || !atomic_compare_exchange_strong(&chosen_ns, &before, now)) return LOAD(skipped);
    int64_t cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    int64_t span_ns = max_of(now - before, cpu_ns - atomic_exchange(&chosen_cpu_ns, cpu_ns));
    int64_t per_ms = atomic_exchange(&counted, 0) * MILLISECOND / span_ns;
    bool was_hurried = LOAD(skipped), is_hurried = per_ms > (was_hurried ? CALM_PER_MS : HURRIED_PER_MS);
    if (was_hurried) STORE(calm_since_ns, now);
    /* Even, so that the followed ones do not always fall on the same event of a round. */
    STORE(skipped, is_hurried ? (int32_t)min_of(per_ms / FOLLOWED_PER_MS, MOST_SKIPPED) & -2 : 0);
    return LOAD(skipped);
}

int32_t pace_events(int32_t events) {
    uncounted += events;
    if (uncounted < BATCH) return LOAD(skipped);
    ADD(counted, uncounted);
    uncounted = 0;
    return review_pace();
}

bool has_skipped_since(int64_t start_ns) { return LOAD(skipped) || start_ns <= LOAD(calm_since_ns); }
