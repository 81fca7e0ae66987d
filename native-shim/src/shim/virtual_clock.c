#include "virtual_clock.h"

#include "process.h"

#define LONGEST_HEARTBEAT_NS (2 * SECOND)
#define LONGEST_PROMISE_NS (100 * SECOND)

uint64_t current_plan(int64_t now) {
    uint64_t left_ns = (uint64_t)LOAD(region->deadline_ns) - (uint64_t)now;
    return left_ns <= LONGEST_HEARTBEAT_NS ? LOAD(region->plan) : 0;
}

static int64_t promised_ns(const struct rate_slot *slot, int64_t now) {
    int64_t elapsed = clamp(now - LOAD(slot->start_ns), 0, min_of(LOAD(slot->length_ns), LONGEST_PROMISE_NS));
    return LOAD(slot->from_ns) + (elapsed * clamp(LOAD(slot->rate), 0, 1 << FRACTION_BITS) >> FRACTION_BITS);
}

static int64_t dilated_ns(uint64_t plan, int64_t now) {
    int64_t percent = LOAD(region->job.dilation_percent);
    if (percent <= 0 || percent >= 100 || !plan) return 0;
    int64_t elapsed = clamp(now - LOAD(region->job.dilated_since_ns), 0, INT64_MAX / 100);
    int64_t clock = LOAD(region->plan_start_ns) + elapsed * percent / 100;
    return LOAD(region->plan) == plan ? clock : 0;
}

int64_t virtual_clock_ns(uint64_t plan, int64_t now) {
    int64_t clock = dilated_ns(plan, now);
    for (uint64_t used = LOAD(region->slots_in_use) & ((1U << RATE_SLOTS) - 1); used; used &= used - 1) {
        const struct rate_slot *slot = &region->slots[__builtin_ctzll(used)];
        uint64_t sequence = LOAD(slot->sequence);
        int64_t promised = promised_ns(slot, now);
        if (LOAD(slot->plan) == plan && sequence % 2 == 0 && LOAD(slot->sequence) == sequence)
            clock = max_of(clock, promised);
    }
    /* Read last: a promise is added to the floor before it is withdrawn. */
    return max_of(clock, LOAD(region->clock_floor_ns));
}

void raise_virtual_clock(int64_t to_ns) {
    int64_t floor = LOAD(region->clock_floor_ns);
    while (floor < to_ns && !atomic_compare_exchange_weak(&region->clock_floor_ns, &floor, to_ns)) {
    }
}

struct promise promise_rate(uint64_t plan, int64_t from_ns, int64_t now, int64_t delay_ns, int64_t length_ns,
                            int64_t rate) {
    for (unsigned index = 0; index < RATE_SLOTS; index++) {
        struct rate_slot *slot = &region->slots[index];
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
        atomic_fetch_or(&region->slots_in_use, 1U << index);
        STORE(slot->sequence, sequence + 2);
        return (struct promise){sequence + 2, index};
    }
    return (struct promise){0};
}

void withdraw_promise(struct promise *promise) {
    struct rate_slot *slot = &region->slots[promise->slot];
    uint64_t sequence = promise->sequence;
    promise->sequence = 0;
    if (!sequence || !atomic_compare_exchange_strong(&slot->sequence, &sequence, sequence + 1)) return;
    STORE(slot->plan, 0);
    atomic_fetch_and(&region->slots_in_use, ~(UINT64_C(1) << promise->slot));
    STORE(slot->sequence, sequence + 2);
}
