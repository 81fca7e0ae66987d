/* Sleeps, and the calls that wait for any of several descriptors. A timeout runs in virtual time, so a wait that has
 * run out in real time goes on, by another call, for as long as the thread owes. */
#include "interpose/descriptors.h"
#include "interpose/wrappers.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

static int64_t timeout_of_ms(word ms) { return (int)ms < 0 ? NO_TIMEOUT : (int)ms * MILLISECOND; }

static word sleeping(const struct registers *caller, void *real, const word *words, int64_t length_ns) {
    struct books *books = begin_call(caller, FOR_TIMEOUT, max_of(0, length_ns));
    word result = call_libc(real, words);
    end_call(books);
    return result;
}

INTERPOSE(sleep, sleeping, (unsigned)a *SECOND)
INTERPOSE(usleep, sleeping, (unsigned)a *MICROSECOND)
INTERPOSE(nanosleep, sleeping, timeout_of(a))
INTERPOSE(thrd_sleep, sleeping, timeout_of(a))
INTERPOSE(clock_nanosleep, sleeping, timeout_of(c) - (b & TIMER_ABSTIME ? clock_ns((clockid_t)a) : 0))

EXPORT int semtimedop(int set, void *operations, size_t count, const struct timespec *timeout);
int semtimedop(int set, void *operations, size_t count, const struct timespec *timeout) {
    struct books *books = begin_call(CALLER, FOR_PEER, timeout_of((word)timeout));
    int result = REAL(semtimedop)(set, operations, count, timeout);
    end_call_as(books, result < 0 && errno == EAGAIN ? FOR_TIMEOUT : FOR_PEER);
    return result;
}

/* Whether to wait again, and how long. */
static bool waits_on(struct books *books, int ready, long by_call, struct timespec *timeout) {
    if (!books || ready != 0 || books->call.timeout_ns == 0 || is_forbidden(by_call)) return false;
    *timeout = timespec_of(overtime_ns(books));
    return nanos_of(timeout) > 0;
}

/* `woken_by` is one of the ready descriptors. */
static int end_waiting(struct books *books, int ready, int woken_by) {
    if (!books) return ready;
    enum wait_kind kind = ready == 0 ? FOR_TIMEOUT : descriptor_kind(woken_by);
    end_call_answering(books, kind, kind == FOR_OUTSIDE ? take_exchange(woken_by) : (struct exchange){0});
    return ready;
}

static word polling(const struct registers *caller, void *real, const word *words, int64_t timeout_ns, word mask) {
    if (skips_call(caller)) return call_libc(real, words);
    struct pollfd *all = (struct pollfd *)words[0];
    nfds_t count = (nfds_t)words[1], first = 0;
    struct books *books = begin_paced_call(caller, count ? FOR_PEER : FOR_TIMEOUT, timeout_ns);
    int ready = (int)call_libc(real, words);
    for (struct timespec timeout; waits_on(books, ready, SYS_ppoll, &timeout);)
        ready = REAL(ppoll)(all, count, &timeout, (const sigset_t *)mask);
    while (ready > 0 && first + 1 < count && !all[first].revents) first++;
    return end_waiting(books, ready, ready > 0 ? all[first].fd : -1);
}

INTERPOSE(poll, polling, timeout_of_ms(c), 0)
INTERPOSE(__poll_chk, polling, timeout_of_ms(c), 0)
INTERPOSE(ppoll, polling, timeout_of(c), d)
INTERPOSE(__ppoll_chk, polling, timeout_of(c), d)

static word epolling(const struct registers *caller, void *real, const word *words, int64_t timeout_ns, word mask,
                     word no_time) {
    if (skips_call(caller)) return call_libc(real, words);
    int epoll = (int)words[0];
    const struct epoll_event *events = (const struct epoll_event *)words[1];
    struct books *books = begin_paced_call(caller, FOR_PEER, timeout_ns);
    int ready = (int)call_libc(real, words);
    /* epoll_wait counts in milliseconds, but the epoll descriptor itself can be polled more finely. */
    for (struct timespec timeout; waits_on(books, ready, SYS_ppoll, &timeout);) {
        ready = REAL(ppoll)(&(struct pollfd){.fd = epoll, .events = POLLIN}, 1, &timeout, (const sigset_t *)mask);
        if (ready > 0) ready = (int)call_libc(real, (const word[LIBC_WORDS]){epoll, words[1], words[2], no_time, mask});
    }
    return end_waiting(books, ready, books && ready > 0 ? epoll_member(epoll, events->data.u64) : -1);
}

INTERPOSE(epoll_wait, epolling, timeout_of_ms(d), 0, 0)
INTERPOSE(epoll_pwait, epolling, timeout_of_ms(d), e, 0)
INTERPOSE(epoll_pwait2, epolling, timeout_of(d), e, (word) & (struct timespec){0})

EXPORT int epoll_ctl(int epoll, int operation, int descriptor, struct epoll_event *event) {
    int result = REAL(epoll_ctl)(epoll, operation, descriptor, event);
    if (this_books && result == 0 && operation != EPOLL_CTL_DEL) note_epoll_member(epoll, event->data.u64, descriptor);
    return result;
}

/* select overwrites its sets, so waiting on needs a copy. A program's sets may be shorter or longer than an fd_set. */
static void copy_sets(int count, fd_mask *const sets[3], fd_set copies[3], bool back) {
    for (size_t i = 0; i < 3; i++) {
        fd_mask *copy = (fd_mask *)&copies[i];
        for (int at = 0; sets[i] && at * NFDBITS < count; at++)
            *(back ? sets[i] + at : copy + at) = (back ? copy : sets[i])[at];
    }
}

static word selecting(const struct registers *caller, void *real, const word *words, int64_t timeout_ns, word mask) {
    if (skips_call(caller)) return call_libc(real, words);
    int count = (int)words[0], first = 0;
    fd_mask *const sets[] = {(fd_mask *)words[1], (fd_mask *)words[2], (fd_mask *)words[3]};
    fd_set copies[3];
    struct books *books = begin_paced_call(caller, count ? FOR_PEER : FOR_TIMEOUT, timeout_ns);
    bool can_wait_on = books && count <= FD_SETSIZE;
    if (can_wait_on) copy_sets(count, sets, copies, false);
    int ready = (int)call_libc(real, words);
    for (struct timespec timeout; can_wait_on && waits_on(books, ready, SYS_pselect6, &timeout);) {
        copy_sets(count, sets, copies, true);
        ready = (int)call_libc(REAL(pselect),
                               (const word[LIBC_WORDS]){count, words[1], words[2], words[3], (word)&timeout, mask});
    }
    if (!books || ready <= 0 || !sets[0]) return end_waiting(books, ready, -1);
    while (first < count && !(sets[0][first / NFDBITS] >> first % NFDBITS & 1)) first++;
    return end_waiting(books, ready, first < count ? first : -1);
}

static int64_t timeout_of_timeval(const struct timeval *time) {
    if (!time || !this_books) return NO_TIMEOUT;
    return nanos_of(&(struct timespec){time->tv_sec, 0}) + clamp(time->tv_usec, 0, INT32_MAX) * MICROSECOND;
}

INTERPOSE(select, selecting, timeout_of_timeval((const struct timeval *)e), 0)
INTERPOSE(pselect, selecting, timeout_of(e), f)
