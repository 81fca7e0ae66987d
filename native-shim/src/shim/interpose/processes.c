/* Starting, ending and waiting for processes. Forks are followed in lifecycle/process.c. */
#include "interpose/wrappers.h"
#include "platform/connection.h"
#include "sampling/handler.h"
#include "sampling/sampler.h"

#include <stdarg.h>
#include <unistd.h>

static word spawning(const struct registers *caller, void *real, const word *words) {
    if (!in_borrowed_memory()) before_waking(caller);
    announce_spawn();
    return call_libc(real, words);
}

/* A sample that is on its way as the process is replaced would find no handler, and kill. Only perf events send
 * such samples, and a process that was attached to has none. */
static word executing(const struct registers *caller, void *real, const word *words) {
    bool may_be_sampled =
        this_sampler && has_reported(this_sampler) && !in_borrowed_memory() && is_connected() && !was_loaded_late;
    if (may_be_sampled) give_up_sample_signal();
    word result = spawning(caller, real, words);
    if (may_be_sampled) take_sample_signal();
    return result;
}

INTERPOSE(posix_spawn, spawning)
INTERPOSE(posix_spawnp, spawning)
INTERPOSE(popen, spawning)
INTERPOSE(execv, executing)
INTERPOSE(execvp, executing)
INTERPOSE(execve, executing)
INTERPOSE(execvpe, executing)
INTERPOSE(execveat, executing)
INTERPOSE(fexecve, executing)

static int execute_list(const struct registers *caller, void *real, const char *path, const char *first, va_list rest,
                        bool has_environment) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    while (va_arg(counted, char *)) count++;
    va_end(counted);
    const char *words[count + 1];
    words[0] = first;
    for (size_t i = 1; i <= count; i++) words[i] = va_arg(rest, char *);
    char **environment = has_environment ? va_arg(rest, char **) : environ;
    return (int)executing(caller, real, (const word[LIBC_WORDS]){(word)path, (word)words, (word)environment});
}

#define WRAP_LIST(name, execute, has_environment)                                                                      \
    EXPORT int name(const char *path, const char *first, ...) {                                                        \
        va_list rest;                                                                                                  \
        va_start(rest, first);                                                                                         \
        int result = execute_list(CALLER, REAL(execute), path, first, rest, has_environment);                          \
        va_end(rest);                                                                                                  \
        return result;                                                                                                 \
    }
WRAP_LIST(execl, execve, false)
WRAP_LIST(execle, execve, true)
WRAP_LIST(execlp, execvpe, false)

static word exiting(const struct registers *caller, void *real, const word *words) {
    if (this_books && !in_borrowed_memory()) before_waking(caller);
    return call_libc(real, words);
}

INTERPOSE(_exit, exiting)
INTERPOSE(_Exit, exiting)
INTERPOSE(wait, waiting, FOR_PEER)
INTERPOSE(waitpid, waiting, FOR_PEER)
INTERPOSE(wait3, waiting, FOR_PEER)
INTERPOSE(wait4, waiting, FOR_PEER)
INTERPOSE(waitid, waiting, FOR_PEER)
INTERPOSE(system, waiting, FOR_PEER)
INTERPOSE(pclose, waiting, FOR_PEER)
