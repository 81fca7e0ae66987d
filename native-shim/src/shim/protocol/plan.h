/* The experiment that is in force. A thread knows a plan by its number, with 0 for none. Every plan lapses soon after
 * the driver's last heartbeat, so a driver that is killed leaves the program at full speed. Async-signal-safe. */
#pragma once
#include "protocol/layout.h"

/* Valid once connected. */
extern struct shared *shared;

uint64_t current_plan(int64_t now);

static inline const struct plan *plan_numbered(uint64_t plan) { return &shared->plans[plan % PLAN_SLOTS]; }

/* All 0 for a baseline, and for no plan. */
struct instrument instrument_of(uint64_t plan);

/* The one rule for whether a sample belongs to the plan's target. */
bool plan_selects(uint64_t plan, struct attribution attribution);
