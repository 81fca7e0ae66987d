/* The clock is the largest of a floor and a few promises. A promise lets it rise smoothly while a thread earns, with no
 * further write. */
#include "delay/virtual_clock.h"

#define LONGEST_PROMISE_NS (100 * SECOND)

static int64_t promised_ns(const struct rate_slot *slot, int64_t now) {
    int64_t elapsed = clamp(now - LOAD(slot->start_ns), 0, min_of(LOAD(slot->length_ns), LONGEST_PROMISE_NS));
    return LOAD(slot->from_ns) + (elapsed * clamp(LOAD(slot->rate), 0, 1 << FRACTION_BITS) >> FRACTION_BITS);
}

static int64_t dilated_ns(uint64_t plan, int64_t now) {
    int64_t percent = instrument_of(plan).dilation;
    if (!percent || LOAD(shared->plan) != plan) return 0;
    const struct plan *orders = plan_numbered(plan);
    return orders->start_clock_ns + clamp(now - orders->start_ns, 0, INT64_MAX / 100) * percent / 100;
}

int64_t virtual_clock_ns(uint64_t plan, int64_t now) {
    int64_t clock = dilated_ns(plan, now);
    for (uint64_t used = LOAD(shared->slots_in_use) & ((1U << RATE_SLOTS) - 1); used; used &= used - 1) {
        const struct rate_slot *slot = &shared->slots[__builtin_ctzll(used)];
        uint64_t sequence = LOAD(slot->sequence);
        int64_t promised = promised_ns(slot, now);
        if (LOAD(slot->plan) == plan && sequence % 2 == 0 && LOAD(slot->sequence) == sequence)
            clock = max_of(clock, promised);
    }
    /* Read last: a promise is added to the floor before it is withdrawn. */
    return max_of(clock, LOAD(shared->clock_floor_ns));
}

void raise_virtual_clock(int64_t to_ns) {
    int64_t floor = LOAD(shared->clock_floor_ns);
    while (floor < to_ns && !atomic_compare_exchange_weak(&shared->clock_floor_ns, &floor, to_ns)) {
    }
}

struct promise promise_rate(uint64_t plan, int64_t from_ns, int64_t now, int64_t delay_ns, int64_t length_ns,
                            int64_t rate) {
    for (unsigned index = 0; index < RATE_SLOTS; index++) {
        struct rate_slot *slot = &shared->slots[index];
        uint64_t sequence = LOAD(slot->sequence);
        bool is_current = LOAD(slot->plan) == plan;
        if (sequence % 2 || (is_current && now - LOAD(slot->start_ns) < LOAD(slot->length_ns))) continue;
        if (!atomic_compare_exchange_strong(&slot->sequence, &sequence, sequence + 1)) continue;
        if (LOAD(slot->plan) == plan) raise_virtual_clock(promised_ns(slot, now));
        STORE(slot->plan, plan);
        STORE(slot->from_ns, from_ns);
        STORE(slot->start_ns, now + delay_ns);
        STORE(slot->length_ns, length_ns);
        STORE(slot->rate, rate);
        atomic_fetch_or(&shared->slots_in_use, 1U << index);
        STORE(slot->sequence, sequence + 2);
        return (struct promise){sequence + 2, index};
    }
    return (struct promise){0};
}

void withdraw_promise(struct promise *promise) {
    struct rate_slot *slot = &shared->slots[promise->slot];
    uint64_t sequence = promise->sequence;
    promise->sequence = 0;
    if (!sequence || !atomic_compare_exchange_strong(&slot->sequence, &sequence, sequence + 1)) return;
    STORE(slot->plan, 0);
    atomic_fetch_and(&shared->slots_in_use, ~(UINT64_C(1) << promise->slot));
    STORE(slot->sequence, sequence + 2);
}
