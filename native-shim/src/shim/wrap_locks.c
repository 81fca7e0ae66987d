/* Locks, conditions, barriers, semaphores, joins and futexes, of POSIX and of C11. */
#include "calls.h"
#include "symbols.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <threads.h>
#include <unistd.h>

/* A free lock costs one try and no look at a clock. */
#define WRAP_LOCK(kind, name, type, try_name, busy)                                                                    \
    EXPORT int name(type *lock) {                                                                                      \
        if (!skips_boundary()) before_waking(CALLER);                                                                  \
        int result = REAL(try_name)(lock);                                                                             \
        if (result != (busy)) return result;                                                                           \
        struct thread *thread = begin_lock_wait(CALLER, kind, NO_TIMEOUT);                                             \
        result = REAL(name)(lock);                                                                                     \
        end_call(thread);                                                                                              \
        return result;                                                                                                 \
    }

WRAP_LOCK(FOR_PEER, pthread_mutex_lock, pthread_mutex_t, pthread_mutex_trylock, EBUSY)
WRAP_LOCK(FOR_PEER, pthread_rwlock_rdlock, pthread_rwlock_t, pthread_rwlock_tryrdlock, EBUSY)
WRAP_LOCK(FOR_PEER, pthread_rwlock_wrlock, pthread_rwlock_t, pthread_rwlock_trywrlock, EBUSY)
WRAP_LOCK(SPINNING, pthread_spin_lock, pthread_spinlock_t, pthread_spin_trylock, EBUSY)
WRAP_LOCK(FOR_PEER, mtx_lock, mtx_t, mtx_trylock, thrd_busy)

/* A thread that skips boundaries pays its debts outside its locks, unless somebody is waiting: glibc's word is then 2.
 */
static bool unlock_is_boundary(const pthread_mutex_t *mutex) {
    const struct thread *thread = this_thread;
    return thread && (thread->stretch.stride <= 1 || __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) == 2);
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    if (unlock_is_boundary(mutex)) before_waking(CALLER);
    return REAL(pthread_mutex_unlock)(mutex);
}

EXPORT int mtx_unlock(mtx_t *mutex) {
    if (unlock_is_boundary((const pthread_mutex_t *)mutex)) before_waking(CALLER);
    return REAL(mtx_unlock)(mutex);
}

WRAP_WAKE(int, pthread_rwlock_unlock, (pthread_rwlock_t * lock), (lock))
WRAP_WAKE(int, pthread_spin_unlock, (pthread_spinlock_t * lock), (lock))
WRAP_WAKE(int, pthread_cond_signal, (pthread_cond_t * condition), (condition))
WRAP_WAKE(int, pthread_cond_broadcast, (pthread_cond_t * condition), (condition))
WRAP_WAKE(int, cnd_signal, (cnd_t * condition), (condition))
WRAP_WAKE(int, cnd_broadcast, (cnd_t * condition), (condition))
WRAP_WAKE(int, sem_post, (sem_t * semaphore), (semaphore))

WRAP_WAIT(FOR_PEER, int, pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *mutex), (condition, mutex))
WRAP_WAIT(FOR_PEER, int, cnd_wait, (cnd_t * condition, mtx_t *mutex), (condition, mutex))
WRAP_WAIT(FOR_PEER, int, pthread_barrier_wait, (pthread_barrier_t * barrier), (barrier))
WRAP_WAIT(FOR_PEER, int, pthread_join, (pthread_t id, void **result), (id, result))
WRAP_WAIT(FOR_PEER, int, thrd_join, (thrd_t id, int *result), (id, result))
WRAP_WAIT(SPINNING, int, sched_yield, (void), ())

EXPORT int sem_wait(sem_t *semaphore) {
    if (!skips_boundary()) before_waking(CALLER);
    int saved_errno = errno;
    REAL(pthread_testcancel)(); /* as the real call does, even when it need not wait */
    if (REAL(sem_trywait)(semaphore) == 0) return 0;
    errno = saved_errno;
    struct thread *thread = begin_lock_wait(CALLER, FOR_PEER, NO_TIMEOUT);
    int result = REAL(sem_wait)(semaphore);
    end_call(thread);
    return result;
}

/* The arguments pass `until`, which is the program's `deadline` and then later ones. */
#define WRAP_DEADLINE(name, timed_out, parameters, arguments)                                                          \
    EXPORT int name parameters {                                                                                       \
        struct timespec later;                                                                                         \
        const struct timespec *until = deadline;                                                                       \
        struct thread *thread = begin_call(CALLER, FOR_PEER, this_thread ? timeout_until(deadline) : NO_TIMEOUT);      \
        int result = REAL(name) arguments;                                                                             \
        for (until = &later; (timed_out) && extend_deadline(thread, deadline, &later);) result = REAL(name) arguments; \
        end_call_as(thread, (timed_out) ? FOR_TIMEOUT : FOR_PEER);                                                     \
        return result;                                                                                                 \
    }

#define DEADLINE const struct timespec *deadline
#define WRAP_TIMED_LOCK(timed_name, clock_name, type, timed_out)                                                       \
    WRAP_DEADLINE(timed_name, timed_out, (type * lock, DEADLINE), (lock, until))                                       \
    WRAP_DEADLINE(clock_name, timed_out, (type * lock, clockid_t clock, DEADLINE), (lock, clock, until))

/* Declared by glibc 2.30 and later, and only ever called by programs built for it. */
int pthread_mutex_clocklock(pthread_mutex_t *lock, clockid_t clock, DEADLINE);
int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock, DEADLINE);
int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock, DEADLINE);
int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, DEADLINE);
int sem_clockwait(sem_t *lock, clockid_t clock, DEADLINE);

WRAP_TIMED_LOCK(pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_mutex_t, result == ETIMEDOUT)
WRAP_TIMED_LOCK(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, pthread_rwlock_t, result == ETIMEDOUT)
WRAP_TIMED_LOCK(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, pthread_rwlock_t, result == ETIMEDOUT)
WRAP_TIMED_LOCK(sem_timedwait, sem_clockwait, sem_t, result &&errno == ETIMEDOUT)
WRAP_DEADLINE(pthread_cond_timedwait, result == ETIMEDOUT,
              (pthread_cond_t * condition, pthread_mutex_t *mutex, DEADLINE), (condition, mutex, until))
WRAP_DEADLINE(pthread_cond_clockwait, result == ETIMEDOUT,
              (pthread_cond_t * condition, pthread_mutex_t *mutex, clockid_t clock, DEADLINE),
              (condition, mutex, clock, until))
WRAP_DEADLINE(pthread_timedjoin_np, result == ETIMEDOUT, (pthread_t id, void **value, DEADLINE), (id, value, until))
WRAP_DEADLINE(mtx_timedlock, result == thrd_timedout, (mtx_t * mutex, DEADLINE), (mutex, until))
WRAP_DEADLINE(cnd_timedwait, result == thrd_timedout, (cnd_t * condition, mtx_t *mutex, DEADLINE),
              (condition, mutex, until))

static long futex_wait(const struct registers *caller, long word, long operation, long expected,
                       const struct timespec *timeout, long other, long mask) {
    bool is_relative = (operation & FUTEX_CMD_MASK) == FUTEX_WAIT;
    struct thread *thread =
        begin_call(caller, FOR_PEER, timeout && is_relative ? nanos_of(timeout) : timeout_until(timeout));
    long result = REAL(syscall)(SYS_futex, word, operation, expected, timeout, other, mask);
    for (struct timespec later; result < 0 && errno == ETIMEDOUT && timeout;) {
        if (is_relative) later = timespec_of(overtime_ns(thread));
        if (is_relative ? !nanos_of(&later) : !extend_deadline(thread, timeout, &later)) break;
        result = REAL(syscall)(SYS_futex, word, operation, expected, &later, other, mask);
    }
    end_call_as(thread, result < 0 && errno == ETIMEDOUT ? FOR_TIMEOUT : FOR_PEER);
    return result;
}

/* How C++ and Rust reach futexes. It has fixed parameters so that any other call goes on without a frame of ours. */
EXPORT long wrap_syscall(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");
long wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_futex && this_thread) {
        long operation = (int)b & FUTEX_CMD_MASK;
        if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET)
            return futex_wait(CALLER, a, (int)b, c, (const struct timespec *)d, e, f);
        if (!skips_boundary()) before_waking(CALLER);
    }
    return REAL(syscall)(number, a, b, c, d, e, f);
}
