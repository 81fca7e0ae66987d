/* Waiting for signals, and sending them. */
#include "interpose/wrappers.h"

#include <errno.h>
#include <signal.h>

/* An alarm is a timeout, and any other signal a peer's doing. */
static word wait_for_signal(const struct registers *caller, void *real, const word *words, bool has_timeout) {
    struct books *books = begin_call(caller, FOR_PEER, has_timeout ? timeout_of(words[2]) : NO_TIMEOUT);
    siginfo_t own, *info = words[1] ? (siginfo_t *)words[1] : &own;
    int number = (int)call_libc(real, (const word[LIBC_WORDS]){words[0], (word)info, words[2]});
    bool from_timer = number < 0 ? errno == EAGAIN : info->si_code == SI_TIMER || number == SIGALRM;
    end_call_as(books, from_timer ? FOR_TIMEOUT : FOR_PEER);
    return number;
}

INTERPOSE(sigtimedwait, wait_for_signal, true)
INTERPOSE(sigwaitinfo, wait_for_signal, false)

EXPORT int sigwait(const sigset_t *set, int *number) {
    int saved_errno = errno, received;
    do {
        received = (int)wait_for_signal(CALLER, REAL(sigwaitinfo), (const word[LIBC_WORDS]){(word)set}, false);
    } while (received < 0 && errno == EINTR);
    int error = received < 0 ? errno : 0;
    if (!error) *number = received;
    errno = saved_errno;
    return error;
}

INTERPOSE(pause, waiting, FOR_PEER)
INTERPOSE(sigsuspend, waiting, FOR_PEER)
INTERPOSE(sigpause, waiting, FOR_PEER)
INTERPOSE(__sigpause, waiting, FOR_PEER)
INTERPOSE(__xpg_sigpause, waiting, FOR_PEER)

INTERPOSE(kill, waking)
INTERPOSE(killpg, waking)
INTERPOSE(tgkill, waking)
INTERPOSE(sigqueue, waking)
INTERPOSE(pthread_kill, waking)
INTERPOSE(pthread_sigqueue, waking)
INTERPOSE(pidfd_send_signal, waking)
