/* Holds the timer around the waits that a wrapper sees, and notices a ring that the program has set up without one. */
#include "interpose/io_uring.h"

#include "interpose/wrappers.h"
#include "sampling/sampler.h"

static _Atomic bool has_interface;

struct books *begin_ring_wait(const struct registers *caller) {
    struct books *books = begin_call(caller, FOR_PEER, NO_TIMEOUT);
    if (books) hold_timer(&this_sampler->timer);
    return books;
}

/* A ring does not tell what it waited for, but the kernel counts the sectors that a thread submits. */
void end_ring_wait(struct books *books) {
    static THREAD_LOCAL int64_t sectors_seen;
    if (!books) return;
    int64_t sectors_before = sectors_seen;
    sectors_seen = thread_usage().sectors;
    end_call_as(books, sectors_seen > sectors_before ? FOR_OUTSIDE : FOR_PEER);
}

void note_ring_interface(void) { STORE(has_interface, true); }

/* Every user of a ring maps its queue of requests, which lies at this offset. */
static word mapping(const struct registers *caller, void *real, const word *words) {
    enum { REQUESTS_OFFSET = 0x10000000 };
    (void)caller;
    if (words[5] == REQUESTS_OFFSET && this_sampler && !LOAD(has_interface) && is_io_uring(words[4]))
        note_unguarded_io_uring(&this_sampler->timer);
    return call_libc(real, words);
}

INTERPOSE(mmap, mapping)
INTERPOSE(mmap64, mapping)
