/* Decides for the whole process whether the scheduler's events are too many to follow them all, since its goroutines go
 * from thread to thread. Async-signal-safe. */
#pragma once
#include "protocol/basics.h"

/* Counts the events that the thread has met since its last call, and returns how many it may skip now. */
int32_t pace_events(int32_t events);
/* The same for a sample, without which a process that has calmed down would be slow to notice. */
int32_t review_pace(void);

/* Whether some of the events since then may have been skipped. */
bool has_skipped_since(int64_t start_ns);
