/* io_uring. Other waits leave a timer's signal until they return, but this one raises it inside the call, and then ends
 * early because of it. So a thread's timer is held while it waits on a ring. Where the program enters the kernel by its
 * own instructions, no wrapper can do that, and the timer counts only time in user mode instead. */
#pragma once
#include "thread.h"

/* The same on every processor, and newer than some headers. */
enum { IO_URING_SETUP_CALL = 425, IO_URING_ENTER_CALL = 426 };

static inline bool is_ring_wait(long fewest_completions, long flags) {
    enum { GET_EVENTS = 1 };
    return (unsigned)fewest_completions && (flags & GET_EVENTS);
}

/* Ended by end_call. */
struct thread *begin_ring_wait(const struct registers *caller);

/* The program reaches its rings through calls that we wrap. */
void note_ring_interface(void);
/* Async-signal-safe. Whether the process has a ring that no wrapper guards; the sample may be the first to show it. */
bool has_unguarded_ring(const ucontext_t *sample);
