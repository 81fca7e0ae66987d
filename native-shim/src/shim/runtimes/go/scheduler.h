/* Keeps a thread's books where Go's scheduler takes the place of the calls that the shim wraps elsewhere. Debt stays
 * with the thread, which is what holds a processor. All of its time between two goroutines is one wait, of the kind
 * that the second was in. Async-signal-safe. */
#pragma once
#include "points/side_stack.h"
#include "runtimes/go/layout.h"

void follow_scheduler(enum go_event event, const struct registers *at, const struct switched *saved);

/* At a sample: a thread that has calmed down stops skipping the scheduler's events. */
void catch_up_with_pace(void);
