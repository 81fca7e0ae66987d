/* Decides how a thread earns credit while it runs the program's code. Async-signal-safe.
 *
 * Other threads feel a speedup only at the thread's calls, so what matters is the credit per stretch between calls.
 * Stretches are often shorter than the sampling period, so each earns by the clock, at the share learned for its
 * call site. One that is long, or not yet learned, earns sample by sample. */
#pragma once
#include "thread.h"

void start_stretch(struct thread *thread, uint64_t site, int64_t now);

/* Credits a sample of the program's code; returns whether it paused. */
bool sample_stretch(struct thread *thread, struct place place, int64_t weight_ns);
