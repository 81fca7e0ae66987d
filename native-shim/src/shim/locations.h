/* The driver's table from code addresses to location ids. Async-signal-safe. */
#pragma once
#include "layout.h"

#include <stdbool.h>

/* What a stack counts for: its innermost frame in scope, and the next line in scope outward. All 0 for nothing. */
struct place {
    uint32_t function, line, caller;
};

/* NULL until the driver has looked the address up. Rows never change once they are published. */
const struct row *row_at(uint64_t code_address);

static inline uint32_t plan_location(uint64_t plan) { return plan & ((1U << LOCATION_BITS) - 1); }
static inline uint32_t plan_caller(uint64_t plan) { return plan_location(plan >> LOCATION_BITS); }
static inline int plan_speedup_percent(uint64_t plan) { return (int8_t)(plan >> SPEEDUP_SHIFT); }

static inline bool plan_selects(uint64_t plan, struct place place) {
    uint32_t location = plan_location(plan), caller = plan_caller(plan);
    return location && (location == place.line || location == place.function) && (!caller || caller == place.caller);
}
