/* Learns from samples what share of the stretch after each call site is spent in the selected location. It keeps the
 * samples' places, not a count of hits, so a new plan has its shares at once. Async-signal-safe; where threads share
 * a table, a race only misplaces a sample. */
#pragma once
#include "locations.h"

enum { SHARE_SITES = 64, SHARE_HISTORY = 64, UNKNOWN_SHARE = -1 };

struct site_history {
    _Atomic uint32_t samples;
    _Atomic uint64_t cached; /* a plan's serial number above its share */
    struct {
        struct place place;
        uint32_t weight_us;
    } recent[SHARE_HISTORY];
};

struct shares {
    _Atomic uint64_t sites[SHARE_SITES];
    struct site_history histories[SHARE_SITES];
};

void forget_shares(struct shares *shares);
void learn_share(struct shares *shares, uint64_t site, struct place place, int64_t weight_ns);

/* A fraction, or UNKNOWN_SHARE until the site has a few samples. */
int64_t learned_share(struct shares *shares, uint64_t site, uint64_t plan);
