#include "shares.h"

#include "platform.h"

enum { WAYS = 4, FEWEST_SAMPLES = 4 };

static size_t first_way(uint64_t site) { return (site >> 8) % (SHARE_SITES / WAYS) * WAYS; }

static struct site_history *history_of(struct shares *shares, uint64_t site) {
    for (size_t i = first_way(site); i < first_way(site) + WAYS; i++)
        if (LOAD(shares->sites[i]) == (site | 1)) return &shares->histories[i];
    return NULL;
}

/* Takes the place of the least sampled neighbour, and ages the others so that none stays for ever. */
static struct site_history *new_history(struct shares *shares, uint64_t site) {
    size_t least = first_way(site);
    for (size_t i = least; i < first_way(site) + WAYS && LOAD(shares->sites[least]); i++) {
        struct site_history *history = &shares->histories[i];
        if (!LOAD(shares->sites[i]) || LOAD(history->samples) < LOAD(shares->histories[least].samples)) least = i;
        if (LOAD(history->samples) >= 2 * SHARE_HISTORY) ADD(history->samples, -SHARE_HISTORY);
    }
    STORE(shares->histories[least].samples, 0);
    STORE(shares->sites[least], site | 1);
    return &shares->histories[least];
}

void forget_shares(struct shares *shares) {
    for (size_t i = 0; i < SHARE_SITES; i++) STORE(shares->sites[i], 0);
}

void learn_share(struct shares *shares, uint64_t site, struct place place, int64_t weight_ns) {
    struct site_history *history = history_of(shares, site);
    if (!history) history = new_history(shares, site);
    uint32_t index = ADD(history->samples, 1) % SHARE_HISTORY;
    history->recent[index].place = place;
    history->recent[index].weight_us = (uint32_t)(weight_ns / MICROSECOND);
    STORE(history->cached, 0);
}

int64_t learned_share(struct shares *shares, uint64_t site, uint64_t plan) {
    struct site_history *history = history_of(shares, site);
    int64_t samples = history ? min_of(LOAD(history->samples), SHARE_HISTORY) : 0;
    if (samples < FEWEST_SAMPLES) return UNKNOWN_SHARE;
    uint64_t cached = LOAD(history->cached), tag = (plan >> SERIAL_SHIFT) + 1;
    if (cached >> 32 == tag) return (uint32_t)cached;
    int64_t selected = 0, all = 0;
    for (int64_t i = 0; i < samples; i++) {
        uint32_t weight = history->recent[i].weight_us;
        all += weight;
        if (plan_selects(plan, history->recent[i].place)) selected += weight;
    }
    int64_t share = all ? (selected << FRACTION_BITS) / all : 0;
    STORE(history->cached, tag << 32 | (uint64_t)share);
    return share;
}
