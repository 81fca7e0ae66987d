/* Sleeps, and the calls that wait for any of several descriptors. */
#include "calls.h"
#include "descriptors.h"
#include "symbols.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <threads.h>
#include <unistd.h>

static int64_t timeout_of(const struct timespec *timeout) { return timeout ? nanos_of(timeout) : NO_TIMEOUT; }
static int64_t timeout_of_ms(int milliseconds) { return milliseconds < 0 ? NO_TIMEOUT : milliseconds * MILLISECOND; }

/* Finishes a sleep that only our signal interrupted; returns whether it then ran its full time. */
static bool sleeps_on(struct thread *thread, struct timespec *remaining, int saved_errno) {
    for (int64_t left_ns; resumes_after_interruption(thread, &left_ns);) {
        struct timespec left = timespec_of(left_ns);
        if (REAL(nanosleep)(&left, remaining) != 0) continue;
        errno = saved_errno;
        return true;
    }
    return false;
}

#define WRAP_SLEEP(type, name, length_ns, remaining, parameters, arguments)                                            \
    EXPORT type name parameters {                                                                                      \
        int saved_errno = errno;                                                                                       \
        struct thread *thread = begin_call(CALLER, FOR_TIMEOUT, length_ns);                                            \
        type result = REAL(name) arguments;                                                                            \
        if (result && sleeps_on(thread, remaining, saved_errno)) result = 0;                                           \
        end_call(thread);                                                                                              \
        return result;                                                                                                 \
    }

static int64_t sleep_length_ns(clockid_t clock, int flags, const struct timespec *time) {
    if (!time || !this_thread) return 0;
    return max_of(0, nanos_of(time) - (flags & TIMER_ABSTIME ? clock_ns(clock) : 0));
}

WRAP_SLEEP(unsigned, sleep, (int64_t)seconds *SECOND, NULL, (unsigned seconds), (seconds))
WRAP_SLEEP(int, usleep, (int64_t)microseconds *MICROSECOND, NULL, (useconds_t microseconds), (microseconds))
WRAP_SLEEP(int, nanosleep, timeout_of(time), left, (const struct timespec *time, struct timespec *left), (time, left))
WRAP_SLEEP(int, thrd_sleep, timeout_of(time), left, (const struct timespec *time, struct timespec *left), (time, left))
WRAP_SLEEP(int, clock_nanosleep, sleep_length_ns(clock, flags, time), flags &TIMER_ABSTIME ? NULL : left,
           (clockid_t clock, int flags, const struct timespec *time, struct timespec *left), (clock, flags, time, left))

/* Whether to wait again, and how long: after our own signal, or to let a timeout run out in virtual time. */
static bool waits_on(struct thread *thread, int ready, struct timespec *room, const struct timespec **timeout) {
    int64_t left_ns = 0;
    if (!thread || ready > 0 || thread->call.timeout_ns == 0) return false;
    if (ready < 0 ? !resumes_after_interruption(thread, &left_ns) : !(left_ns = overtime_ns(thread))) return false;
    *room = timespec_of(left_ns);
    *timeout = left_ns == NO_TIMEOUT ? NULL : room;
    return true;
}

/* `woken_by` is one of the ready descriptors. */
static int end_waiting(struct thread *thread, int ready, int woken_by) {
    if (!thread) return ready;
    enum wait_kind kind = ready == 0 ? FOR_TIMEOUT : descriptor_kind(woken_by);
    end_call_answering(thread, kind, kind == FOR_OUTSIDE ? take_request(woken_by) : (struct request){0});
    return ready;
}

static int finish_poll(struct thread *thread, int ready, struct pollfd *all, nfds_t count, const sigset_t *mask) {
    struct timespec room;
    for (const struct timespec *timeout; waits_on(thread, ready, &room, &timeout);)
        ready = REAL(ppoll)(all, count, timeout, mask);
    nfds_t first = 0;
    while (ready > 0 && first + 1 < count && !all[first].revents) first++;
    return end_waiting(thread, ready, ready > 0 ? all[first].fd : -1);
}

#define WRAP_POLL(name, timeout_ns, mask, parameters, arguments)                                                       \
    EXPORT int name parameters;                                                                                        \
    int name parameters {                                                                                              \
        struct thread *thread = begin_call(CALLER, count ? FOR_PEER : FOR_TIMEOUT, timeout_ns);                        \
        return finish_poll(thread, REAL(name) arguments, all, count, mask);                                            \
    }

#define POLLED struct pollfd *all, nfds_t count
#define TIME_AND_MASK const struct timespec *time, const sigset_t *mask

WRAP_POLL(poll, timeout_of_ms(ms), NULL, (POLLED, int ms), (all, count, ms))
WRAP_POLL(__poll_chk, timeout_of_ms(ms), NULL, (POLLED, int ms, size_t room), (all, count, ms, room))
WRAP_POLL(ppoll, timeout_of(time), mask, (POLLED, TIME_AND_MASK), (all, count, time, mask))
WRAP_POLL(__ppoll_chk, timeout_of(time), mask, (POLLED, TIME_AND_MASK, size_t room), (all, count, time, mask, room))

static int finish_epoll(struct thread *thread, int ready, int epoll, struct epoll_event *events, int room_for,
                        const sigset_t *mask) {
    struct timespec room;
    /* epoll_wait counts in milliseconds, but the epoll descriptor itself can be polled more finely. */
    for (const struct timespec *timeout; waits_on(thread, ready, &room, &timeout);) {
        do {
            ready = REAL(ppoll)(&(struct pollfd){.fd = epoll, .events = POLLIN}, 1, timeout, mask);
        } while (ready > 0 && (ready = REAL(epoll_wait)(epoll, events, room_for, 0)) == 0 && !timeout);
    }
    return end_waiting(thread, ready, thread && ready > 0 ? epoll_member(epoll, events->data.u64) : -1);
}

#define WRAP_EPOLL(name, timeout_ns, mask, parameters, arguments)                                                      \
    EXPORT int name parameters;                                                                                        \
    int name parameters {                                                                                              \
        struct thread *thread = begin_call(CALLER, FOR_PEER, timeout_ns);                                              \
        return finish_epoll(thread, REAL(name) arguments, epoll, events, count, mask);                                 \
    }

#define EVENTS int epoll, struct epoll_event *events, int count

WRAP_EPOLL(epoll_wait, timeout_of_ms(ms), NULL, (EVENTS, int ms), (epoll, events, count, ms))
WRAP_EPOLL(epoll_pwait, timeout_of_ms(ms), mask, (EVENTS, int ms, const sigset_t *mask),
           (epoll, events, count, ms, mask))

EXPORT int epoll_ctl(int epoll, int operation, int descriptor, struct epoll_event *event) {
    int result = REAL(epoll_ctl)(epoll, operation, descriptor, event);
    if (this_thread && result == 0 && operation != EPOLL_CTL_DEL) note_epoll_member(epoll, event->data.u64, descriptor);
    return result;
}

/* select overwrites its sets, so waiting on needs a copy. A program's sets may be shorter than an fd_set. */
struct selection {
    int count;
    fd_set *sets[3];
    fd_mask copies[3][FD_SETSIZE / NFDBITS];
};

static void copy_sets(struct selection *selection, bool back) {
    for (size_t i = 0; i < COUNT_OF(selection->copies); i++) {
        fd_mask *set = (fd_mask *)selection->sets[i], *copy = selection->copies[i];
        for (int word = 0; set && word * NFDBITS < selection->count; word++)
            *(back ? set + word : copy + word) = (back ? copy : set)[word];
    }
}

static struct thread *begin_select(const struct registers *caller, struct selection *selection, int64_t timeout_ns) {
    if (selection->count > FD_SETSIZE) return NULL;
    struct thread *thread = begin_call(caller, selection->count ? FOR_PEER : FOR_TIMEOUT, timeout_ns);
    if (thread) copy_sets(selection, false);
    return thread;
}

static int finish_select(struct thread *thread, int ready, struct selection *selection, const sigset_t *mask) {
    fd_set **sets = selection->sets;
    struct timespec room;
    for (const struct timespec *timeout; waits_on(thread, ready, &room, &timeout);) {
        copy_sets(selection, true);
        ready = REAL(pselect)(selection->count, sets[0], sets[1], sets[2], timeout, mask);
    }
    int first = 0;
    while (thread && ready > 0 && sets[0] && first < selection->count && !FD_ISSET(first, sets[0])) first++;
    return end_waiting(thread, ready, ready > 0 && sets[0] && first < selection->count ? first : -1);
}

EXPORT int select(int count, fd_set *in, fd_set *out, fd_set *errors, struct timeval *time) {
    struct selection selection = {.count = count, .sets = {in, out, errors}};
    int64_t timeout_ns =
        time ? nanos_of(&(struct timespec){time->tv_sec, 0}) + clamp(time->tv_usec, 0, INT32_MAX) * MICROSECOND
             : NO_TIMEOUT;
    struct thread *thread = begin_select(CALLER, &selection, timeout_ns);
    return finish_select(thread, REAL(select)(count, in, out, errors, time), &selection, NULL);
}

EXPORT int pselect(int count, fd_set *in, fd_set *out, fd_set *errors, TIME_AND_MASK) {
    struct selection selection = {.count = count, .sets = {in, out, errors}};
    struct thread *thread = begin_select(CALLER, &selection, timeout_of(time));
    return finish_select(thread, REAL(pselect)(count, in, out, errors, time, mask), &selection, mask);
}
