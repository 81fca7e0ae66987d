/* Each call site keeps its last samples, with the age of the stretch at each. A share is fitted to them when a plan
 * first asks. */
#include "delay/shares.h"

enum { WAYS = 4, FEWEST_SAMPLES = 4, FEWEST_TO_SPLIT = 16, FEWEST_NEIGHBOURS = 6 };

/* No fraction is this large. */
static const struct share UNPREDICTABLE = {INT64_C(2) * UINT16_MAX, INT64_C(2) * UINT16_MAX, 0};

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

void learn_share(struct shares *shares, uint64_t site, struct attribution attribution, int64_t weight_ns,
                 int64_t age_ns) {
    struct site_history *history = history_of(shares, site);
    if (!history) history = new_history(shares, site);
    uint32_t index = ADD(history->samples, 1) % SHARE_HISTORY;
    history->recent[index].attribution = attribution;
    history->recent[index].weight_us = (uint16_t)clamp(weight_ns / MICROSECOND, 0, UINT16_MAX);
    history->recent[index].age_us = (uint16_t)clamp(age_ns / MICROSECOND, 0, UINT16_MAX);
    STORE(history->cached, 0);
}

struct weighed {
    uint16_t age_us, all, selected;
};

static void sort_by_age(struct weighed *samples, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        struct weighed sample = samples[i];
        int64_t at = i;
        for (; at > 0 && samples[at - 1].age_us > sample.age_us; at--) samples[at] = samples[at - 1];
        samples[at] = sample;
    }
}

/* Whether some passes lie wholly in the target and the others wholly outside, as where threads take turns at two jobs.
 * An average would credit both kinds alike. The samples are in the order of their taking. */
static bool passes_differ(const struct weighed *samples, int64_t count) {
    int inside = 0, outside = 0, across = 0;
    for (int64_t i = 1; i < count; i++) {
        int gap_us = samples[i].age_us - samples[i - 1].age_us;
        if (2 * gap_us < samples[i].all) continue; /* a new pass */
        inside += samples[i].selected && samples[i - 1].selected;
        outside += !samples[i].selected && !samples[i - 1].selected;
        across += !samples[i].selected != !samples[i - 1].selected;
    }
    return inside >= FEWEST_NEIGHBOURS && outside >= FEWEST_NEIGHBOURS && 12 * across < inside + outside;
}

/* Splits at the age that best parts the selected samples from the others, if that explains most of their variance. */
static struct share fit_share(const struct site_history *history, int64_t count, uint64_t plan) {
    struct weighed samples[SHARE_HISTORY];
    int64_t selected = 0, all = 0, selected_before = 0, all_before = 0;
    for (int64_t i = 0; i < count; i++) {
        uint16_t weight = history->recent[i].weight_us;
        samples[i] = (struct weighed){history->recent[i].age_us, weight,
                                      plan_selects(plan, history->recent[i].attribution) ? weight : 0};
        all += weight;
        selected += samples[i].selected;
    }
    struct share share = even_share(all ? (selected << FRACTION_BITS) / all : 0);
    if (selected == 0 || selected == all || count < FEWEST_TO_SPLIT) return share;
    if (passes_differ(samples, count)) return UNPREDICTABLE;
    sort_by_age(samples, count);
    double best = (double)selected * (double)(all - selected) / (double)all / 2;
    for (int64_t i = 0; i + 1 < count; i++) {
        all_before += samples[i].all;
        selected_before += samples[i].selected;
        if (all_before == 0 || all_before == all || samples[i].age_us == samples[i + 1].age_us) continue;
        double excess = (double)selected_before - (double)(selected * all_before) / (double)all;
        double explained = excess * excess * (double)all / (double)(all_before * (all - all_before));
        if (explained <= best) continue;
        best = explained;
        share = (struct share){(selected_before << FRACTION_BITS) / all_before,
                               ((selected - selected_before) << FRACTION_BITS) / (all - all_before),
                               (samples[i].age_us + samples[i + 1].age_us) / 2 * MICROSECOND};
    }
    return share;
}

/* One word of 16-bit fields, so that threads can share it: the plan's number, the age, and half of each share.
 */
static uint64_t tag_of(uint64_t plan) { return plan % UINT16_MAX + 1; }

static uint64_t cache_of(uint64_t plan, struct share share) {
    return tag_of(plan) << 48 |
           (uint64_t)(share.change_ns / MICROSECOND << 32 | share.early / 2 << 16 | share.late / 2);
}

bool learned_share(struct shares *shares, uint64_t site, uint64_t plan, struct share *share) {
    struct site_history *history = history_of(shares, site);
    int64_t count = history ? min_of(LOAD(history->samples), SHARE_HISTORY) : 0;
    *share = even_share(0);
    if (count < FEWEST_SAMPLES) return false;
    uint64_t cached = LOAD(history->cached);
    if (cached >> 48 != tag_of(plan)) STORE(history->cached, cached = cache_of(plan, fit_share(history, count, plan)));
    if ((uint16_t)cached == UINT16_MAX) return false;
    *share = (struct share){2 * (int64_t)(uint16_t)(cached >> 16), 2 * (int64_t)(uint16_t)cached,
                            (uint16_t)(cached >> 32) * MICROSECOND};
    return true;
}
