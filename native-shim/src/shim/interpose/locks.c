/* Locks, conditions, barriers, semaphores and joins, of POSIX and of C11. */
#include "interpose/locks.h"

#include "interpose/wrappers.h"
#include "unwind/walk.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

/* Every way of locking gives 0 for success. */
static int note_taken(int result, const volatile void *lock, const void *taken_at) {
    if (result == 0 && this_unwinder) add_held_lock(&this_unwinder->held, lock, (uintptr_t)taken_at);
    return result;
}

static void note_released(const volatile void *lock) {
    if (this_unwinder) remove_held_lock(&this_unwinder->held, lock);
}

/* A free lock costs one try and no look at a clock. */
#define WRAP_LOCK(kind, name, type, try_name, busy)                                                                    \
    EXPORT int name(type *lock) {                                                                                      \
        if (!skips_boundary()) before_waking(CALLER);                                                                  \
        int result = REAL(try_name)(lock);                                                                             \
        if (result != (busy)) return note_taken(result, lock, __builtin_return_address(0));                            \
        struct books *books = begin_lock_wait(CALLER, kind, NO_TIMEOUT);                                               \
        result = REAL(name)(lock);                                                                                     \
        end_call(books);                                                                                               \
        return note_taken(result, lock, __builtin_return_address(0));                                                  \
    }

WRAP_LOCK(FOR_PEER, pthread_mutex_lock, pthread_mutex_t, pthread_mutex_trylock, EBUSY)
WRAP_LOCK(FOR_PEER, pthread_rwlock_rdlock, pthread_rwlock_t, pthread_rwlock_tryrdlock, EBUSY)
WRAP_LOCK(FOR_PEER, pthread_rwlock_wrlock, pthread_rwlock_t, pthread_rwlock_trywrlock, EBUSY)
WRAP_LOCK(SPINNING, pthread_spin_lock, pthread_spinlock_t, pthread_spin_trylock, EBUSY)
WRAP_LOCK(FOR_PEER, mtx_lock, mtx_t, mtx_trylock, thrd_busy)

/* A thread that skips boundaries pays its debts outside its locks, unless somebody is waiting: glibc's word is then 2.
 */
static bool unlock_is_boundary(const pthread_mutex_t *mutex) {
    const struct books *books = this_books;
    return books && (books->boundaries.stride <= 1 || __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) == 2);
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    if (unlock_is_boundary(mutex)) before_waking(CALLER);
    note_released(mutex);
    return REAL(pthread_mutex_unlock)(mutex);
}

EXPORT int mtx_unlock(mtx_t *mutex) {
    if (unlock_is_boundary((const pthread_mutex_t *)mutex)) before_waking(CALLER);
    note_released(mutex);
    return REAL(mtx_unlock)(mutex);
}

static word unlocking(const struct registers *caller, void *real, const word *words) {
    note_released((const void *)words[0]);
    return waking(caller, real, words);
}

INTERPOSE(pthread_rwlock_unlock, unlocking)
INTERPOSE(pthread_spin_unlock, unlocking)
INTERPOSE(pthread_cond_signal, waking)
INTERPOSE(pthread_cond_broadcast, waking)
INTERPOSE(cnd_signal, waking)
INTERPOSE(cnd_broadcast, waking)
INTERPOSE(sem_post, waking)

INTERPOSE(cnd_wait, waiting, FOR_PEER)
INTERPOSE(pthread_barrier_wait, waiting, FOR_PEER)
INTERPOSE(pthread_join, waiting, FOR_PEER)
INTERPOSE(thrd_join, waiting, FOR_PEER)
INTERPOSE(sched_yield, waiting, SPINNING)
INTERPOSE(thrd_yield, waiting, SPINNING)

EXPORT int sem_wait(sem_t *semaphore) {
    if (!skips_boundary()) before_waking(CALLER);
    int saved_errno = errno;
    REAL(pthread_testcancel)(); /* as the real call does, even when it need not wait */
    if (REAL(sem_trywait)(semaphore) == 0) return 0;
    errno = saved_errno;
    struct books *books = begin_lock_wait(CALLER, FOR_PEER, NO_TIMEOUT);
    if (books) books->woke_at = this_unwinder->walk.attribution.line;
    int result = REAL(sem_wait)(semaphore);
    end_call(books);
    return result;
}

/* A call tells that its deadline has passed by this result, or with -1 by errno. */
static bool has_run_out(word result, int expired) {
    return (int)result == expired && (expired != -1 || errno == ETIMEDOUT);
}

/* The deadline is in virtual time, so the call is made again with later ones. */
static word wait_until(struct books *books, void *real, const word *words, size_t deadline_at, int expired) {
    const struct timespec *deadline = (const struct timespec *)words[deadline_at];
    struct timespec later;
    word extended[LIBC_WORDS] = {words[0], words[1], words[2], words[3], words[4]};
    extended[deadline_at] = (word)&later;
    word result = call_libc(real, words);
    while (has_run_out(result, expired) && extend_deadline(books, deadline, &later)) result = call_libc(real, extended);
    end_call_as(books, has_run_out(result, expired) ? FOR_TIMEOUT : FOR_PEER);
    return result;
}

static int64_t timeout_at(word deadline) {
    return this_books ? timeout_until((const struct timespec *)deadline) : NO_TIMEOUT;
}

static word until(const struct registers *caller, void *real, const word *words, size_t deadline_at, int expired) {
    return wait_until(begin_call(caller, FOR_PEER, timeout_at(words[deadline_at])), real, words, deadline_at, expired);
}

_Atomic int *(*waiters_for_turn)(uintptr_t pc, uintptr_t condition, uintptr_t mutex, bool is_timed);

/* `deadline_at` is 0 for a call that has none. */
static word awaiting_condition(const struct registers *caller, void *real, const word *words, size_t deadline_at) {
    _Atomic int *waiters = waiters_for_turn ? waiters_for_turn(caller->pc, words[0], words[1], deadline_at) : NULL;
    int64_t timeout_ns = deadline_at ? timeout_at(words[deadline_at]) : NO_TIMEOUT;
    struct books *books = waiters ? begin_turn_wait(caller, timeout_ns) : begin_call(caller, FOR_PEER, timeout_ns);
    if (waiters) ADD(*waiters, 1);
    word result = deadline_at ? wait_until(books, real, words, deadline_at, ETIMEDOUT) : call_libc(real, words);
    if (!deadline_at) end_call(books);
    if (waiters) ADD(*waiters, -1);
    return result;
}

static word locking_until(const struct registers *caller, void *real, const word *words, size_t deadline_at,
                          int expired) {
    return note_taken((int)until(caller, real, words, deadline_at, expired), (const void *)words[0],
                      (const void *)caller->pc);
}

INTERPOSE(pthread_mutex_timedlock, locking_until, 1, ETIMEDOUT)
INTERPOSE(pthread_mutex_clocklock, locking_until, 2, ETIMEDOUT)
INTERPOSE(pthread_rwlock_timedrdlock, locking_until, 1, ETIMEDOUT)
INTERPOSE(pthread_rwlock_clockrdlock, locking_until, 2, ETIMEDOUT)
INTERPOSE(pthread_rwlock_timedwrlock, locking_until, 1, ETIMEDOUT)
INTERPOSE(pthread_rwlock_clockwrlock, locking_until, 2, ETIMEDOUT)
INTERPOSE(pthread_cond_wait, awaiting_condition, 0)
INTERPOSE(pthread_cond_timedwait, awaiting_condition, 2)
INTERPOSE(pthread_cond_clockwait, awaiting_condition, 3)
INTERPOSE(pthread_timedjoin_np, until, 2, ETIMEDOUT)
INTERPOSE(pthread_clockjoin_np, until, 3, ETIMEDOUT)
INTERPOSE(mtx_timedlock, locking_until, 1, thrd_timedout)
INTERPOSE(cnd_timedwait, until, 2, thrd_timedout)
INTERPOSE(sem_timedwait, until, 1, -1)
INTERPOSE(sem_clockwait, until, 2, -1)
INTERPOSE(mq_timedsend, until, 4, -1)
INTERPOSE(mq_timedreceive, until, 4, -1)
