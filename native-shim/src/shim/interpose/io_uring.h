/* io_uring. Other waits leave a timer's signal until they return, but this one raises it inside the call, and then ends
 * early because of it. So a thread's timer is held while it waits on a ring. Where the program enters the kernel by its
 * own instructions, no wrapper can do that, and the timer counts only time in user mode instead. */
#pragma once
#include "delay/books.h"

/* The same on every processor, and newer than some headers. */
enum { IO_URING_SETUP_CALL = 425, IO_URING_ENTER_CALL = 426 };

/* Ended by end_call. */
struct books *begin_ring_wait(const struct registers *caller);
void end_ring_wait(struct books *books);

/* The program reaches its rings through calls that we wrap. */
void note_ring_interface(void);
