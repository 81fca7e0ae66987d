#include "rings.h"

#include "imports.h"
#include "runtimes.h"
#include "sampler.h"

#include <fcntl.h>

static _Atomic bool has_interface, is_unguarded;

struct thread *begin_ring_wait(const struct registers *caller) {
    struct thread *thread = begin_call(caller, FOR_PEER, NO_TIMEOUT);
    if (thread) hold_timer(thread);
    return thread;
}

void note_ring_interface(void) { STORE(has_interface, true); }

static bool is_ring(unsigned descriptor) {
    char path[32] = "/proc/self/fd/", target[32] = "";
    size_t end = sizeof "/proc/self/fd/" - 1;
    for (unsigned rest = descriptor; rest > 9; rest /= 10) end++;
    do path[end--] = (char)('0' + descriptor % 10);
    while (descriptor /= 10);
    KERNEL(SYS_readlinkat, AT_FDCWD, path, target, sizeof target - 1);
    return same_text(target, "anon_inode:[io_uring]");
}

bool has_unguarded_ring(const ucontext_t *sample) {
    long arguments[4];
    if (sample && !LOAD(is_unguarded) && arguments_of_last_call(sample, arguments) &&
        is_ring_wait(arguments[2], arguments[3]) && (unsigned)arguments[3] <= UINT8_MAX && is_ring(arguments[0]))
        STORE(is_unguarded, true);
    return LOAD(is_unguarded);
}

/* Every user of a ring maps its queue of requests, which lies at this offset. */
static word mapping(const struct registers *caller, void *real, const word *words) {
    enum { REQUESTS_OFFSET = 0x10000000 };
    (void)caller;
    if (words[5] == REQUESTS_OFFSET && this_thread && !LOAD(has_interface) && is_ring(words[4])) {
        STORE(is_unguarded, true);
        keep_timer_to_user_mode(this_thread);
    }
    return call_six(real, words);
}

INTERPOSE(mmap, mapping)
INTERPOSE(mmap64, mapping)

static word wait_in(const struct registers *caller, void *real, const word *words) {
    struct thread *thread = begin_ring_wait(caller);
    word result = call_with(real, words);
    end_call(thread);
    return result;
}

/* clang-format off */
#define LIBURING_WAITS(F)                                                                                              \
    F(__io_uring_get_cqe) F(io_uring_submit_and_wait) F(io_uring_submit_and_wait_timeout) F(io_uring_wait_cqes)        \
    F(io_uring_submit_and_wait_min_timeout) F(io_uring_submit_and_wait_reg) F(io_uring_wait_cqe_timeout)               \
    F(io_uring_wait_cqes_min_timeout) F(io_uring_enter) F(io_uring_enter2)
/* clang-format on */
#define WRAP_RING_WAIT(name) FORWARD(name, wait_in)
LIBURING_WAITS(WRAP_RING_WAIT)

void follow_liburing(void) {
    static const struct redirection ALL[] = {LIBURING_WAITS(REDIRECT)};
    if (first_definition(ALL[0].name) && redirect_imports(ALL, COUNT_OF(ALL))) note_ring_interface();
}
