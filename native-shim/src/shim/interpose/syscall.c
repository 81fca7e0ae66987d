/* syscall(), by which programs reach futexes and whatever else their glibc has no function for. */
#include "interpose/io_uring.h"
#include "interpose/sandbox.h"
#include "interpose/wrappers.h"
#include "platform/connection.h"
#include "sampling/handler.h"
#include "sampling/timer.h"

#include <errno.h>
#include <linux/futex.h>
#include <unistd.h>

/* The same on every processor, and newer than some headers. */
enum { EPOLL_PWAIT2_CALL = 441, FUTEX_WAITV_CALL = 449 };

static word in_kernel(word number, const word *w) { return REAL(syscall)(number, w[0], w[1], w[2], w[3], w[4], w[5]); }

static word futex_wait(const struct registers *caller, const word *w) {
    const struct timespec *timeout = (const struct timespec *)w[3];
    bool is_relative = ((int)w[1] & FUTEX_CMD_MASK) == FUTEX_WAIT;
    struct books *books = begin_call(caller, FOR_PEER, is_relative ? timeout_of(w[3]) : timeout_until(timeout));
    word result = in_kernel(SYS_futex, w);
    for (struct timespec later; result < 0 && errno == ETIMEDOUT && timeout;) {
        if (is_relative) later = timespec_of(overtime_ns(books));
        if (is_relative ? !nanos_of(&later) : !extend_deadline(books, timeout, &later)) break;
        result = in_kernel(SYS_futex, (const word[]){w[0], w[1], w[2], (word)&later, w[4], w[5]});
    }
    end_call_as(books, result < 0 && errno == ETIMEDOUT ? FOR_TIMEOUT : FOR_PEER);
    return result;
}

/* It has run out if it returns `expired`, or -1 with that error negated. */
static word timed_wait(const struct registers *caller, word number, const word *words, enum wait_kind kind,
                       int64_t timeout_ns, word expired) {
    struct books *books = begin_call(caller, kind, timeout_ns);
    word result = in_kernel(number, words);
    end_call_as(books, (result < 0 ? -errno : result) == expired ? FOR_TIMEOUT : kind);
    return result;
}

static word ring_wait(const struct registers *caller, const word *words) {
    struct books *books = begin_ring_wait(caller);
    word result = in_kernel(IO_URING_ENTER_CALL, words);
    end_ring_wait(books);
    return result;
}

/* It has fixed parameters so that any other call goes on without a frame of ours. */
EXPORT word interposed_syscall(word number, word a, word b, word c, word d, word e, word f) __asm__("syscall");
word interposed_syscall(word number, word a, word b, word c, word d, word e, word f) {
#define ARGUMENTS ((const word[]){a, b, c, d, e, f})
    switch (this_books && is_connected() ? number : -1) {
    case SYS_futex:
        if (((int)b & FUTEX_CMD_MASK) == FUTEX_WAIT || ((int)b & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET)
            return futex_wait(CALLER, ARGUMENTS);
        if (!skips_boundary()) before_waking(CALLER);
        break;
    case FUTEX_WAITV_CALL:
        return timed_wait(CALLER, number, ARGUMENTS, FOR_PEER, timeout_until((const struct timespec *)d), -ETIMEDOUT);
    case SYS_nanosleep:
        return timed_wait(CALLER, number, ARGUMENTS, FOR_TIMEOUT, timeout_of(a), 0);
    case SYS_clock_nanosleep:
        return timed_wait(CALLER, number, ARGUMENTS, FOR_TIMEOUT,
                          b & TIMER_ABSTIME ? timeout_until((const struct timespec *)c) : timeout_of(c), 0);
    case SYS_ppoll:
        return timed_wait(CALLER, number, ARGUMENTS, FOR_PEER, timeout_of(c), 0);
    case EPOLL_PWAIT2_CALL:
        return timed_wait(CALLER, number, ARGUMENTS, FOR_PEER, timeout_of(d), 0);
    case SYS_io_getevents:
    case SYS_io_pgetevents:
        return timed_wait(CALLER, number, ARGUMENTS, FOR_OUTSIDE, timeout_of(e), 0);
    case IO_URING_SETUP_CALL:
        note_ring_interface();
        break;
    case IO_URING_ENTER_CALL:
        if (is_io_uring_wait(c, d)) return ring_wait(CALLER, ARGUMENTS);
        break;
    case SYS_rt_sigaction:
        return set_action_in_kernel(a, b, c, d);
    case SYS_rt_sigprocmask:
        return set_mask_in_kernel(a, b, c, d);
    default:
        if (number == SYS_seccomp) before_seccomp(a, b, c);
        if (number == SYS_prctl) before_prctl(a, b, c);
    }
    return REAL(syscall)(number, a, b, c, d, e, f);
}
