/* Progress points in Go's code. Requests are paired within a goroutine, whichever threads run it. Async-signal-safe. */
#pragma once
#include "points/side_stack.h"

/* For the one function that all of our Go package calls. */
void pass_mark(const struct registers *at, struct switched *saved);
/* For the places of --latency. */
void pass_timed_places(const struct probe *probe, const struct registers *at, const struct switched *saved);
