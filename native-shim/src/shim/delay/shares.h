/* Learns from samples what share of the stretch after each call site is spent in the selected location. It keeps the
 * samples' attributions, not a count of hits, so a new plan has its shares at once. Async-signal-safe; where threads
 * share a table, a race only misplaces a sample. */
#pragma once
#include "protocol/plan.h"

/* A stretch is often shorter than the sampling period, and a lump of credit at each sample would stall threads that had
 * slack. So it earns by the clock, at the share that its site's last SHARE_HISTORY samples show. */
enum { SHARE_SITES = 64, SHARE_HISTORY = 64 };

/* Fractions, before and after the stretch has lasted `change_ns`. They differ where the location lies at one end of
 * the stretch, so that a pass that ends before the location earns nothing, and one that runs long in it earns all. */
struct share {
    int64_t early, late, change_ns;
};

static inline struct share even_share(int64_t fraction) { return (struct share){fraction, fraction, 0}; }

struct site_history {
    _Atomic uint32_t samples;
    _Atomic uint64_t cached; /* packed by cache_of */
    struct {
        struct attribution attribution;
        uint16_t weight_us, age_us;
    } recent[SHARE_HISTORY];
};

struct shares {
    _Atomic uint64_t sites[SHARE_SITES];
    struct site_history histories[SHARE_SITES];
};

void forget_shares(struct shares *shares);
void learn_share(struct shares *shares, uint64_t site, struct attribution attribution, int64_t weight_ns,
                 int64_t age_ns);

/* False, with a share of nothing, until the site has a few samples, and where its passes are of two kinds. */
bool learned_share(struct shares *shares, uint64_t site, uint64_t plan, struct share *share);
