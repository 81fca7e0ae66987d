/* Reads the plan. The program may have scribbled on it, so an instrument that is out of range is a baseline. */
#include "protocol/plan.h"

#define LONGEST_HEARTBEAT_NS (2 * SECOND)

struct shared *shared;

uint64_t current_plan(int64_t now) {
    uint64_t left_ns = (uint64_t)LOAD(shared->deadline_ns) - (uint64_t)now;
    return left_ns <= LONGEST_HEARTBEAT_NS ? LOAD(shared->plan) : 0;
}

struct instrument instrument_of(uint64_t plan) {
    struct instrument given = plan_numbered(plan)->instrument;
    return plan && given.speedup <= 100 && given.slowdown <= 100 && given.dilation < 100 ? given
                                                                                         : (struct instrument){0};
}

static bool is_member(uint64_t plan, uint32_t location) {
    return shared->members[plan % PLAN_SLOTS][location % MAX_LOCATIONS / 64] >> location % 64 & 1;
}

bool plan_selects(uint64_t plan, struct attribution attribution) {
    struct target target = plan_numbered(plan)->target;
    return plan && (target.location || target.lock || target.mark || target.has_members) &&
           (!target.location || target.location == attribution.line || target.location == attribution.function) &&
           (!target.caller || target.caller == attribution.caller) &&
           (!target.lock || target.lock == attribution.lock) && (!target.mark || (target.mark & attribution.marks)) &&
           (!target.has_members || is_member(plan, attribution.line) || is_member(plan, attribution.function));
}
