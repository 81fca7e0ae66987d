/* Starting, ending and waiting for processes. Forks are followed in process.c. */
#include "calls.h"
#include "process.h"
#include "signals.h"
#include "symbols.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void settle_unless_borrowed(const struct registers *caller) {
    if (this_thread && !in_borrowed_memory()) before_waking(caller);
}

#define WRAP_START(name, replaces_process, parameters, arguments)                                                      \
    EXPORT int name parameters {                                                                                       \
        settle_unless_borrowed(CALLER);                                                                                \
        announce_spawn();                                                                                              \
        show_program_signal_state(replaces_process);                                                                   \
        int result = REAL(name) arguments;                                                                             \
        restore_sampling_signal_state();                                                                               \
        return result;                                                                                                 \
    }

#define SPAWN_PARAMETERS                                                                                               \
    (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,    \
     char *const words[], char *const environment[])

WRAP_START(execv, true, (const char *path, char *const words[]), (path, words))
WRAP_START(execvp, true, (const char *path, char *const words[]), (path, words))
WRAP_START(execve, true, (const char *path, char *const words[], char *const environment[]), (path, words, environment))
WRAP_START(execvpe, true, (const char *path, char *const words[], char *const environment[]),
           (path, words, environment))
WRAP_START(fexecve, true, (int file, char *const words[], char *const environment[]), (file, words, environment))
WRAP_START(posix_spawn, false, SPAWN_PARAMETERS, (pid, path, actions, attributes, words, environment))
WRAP_START(posix_spawnp, false, SPAWN_PARAMETERS, (pid, path, actions, attributes, words, environment))

typedef int executor(const char *, char *const[], char *const[]);

static int execute_list(executor *execute, const char *path, const char *first, va_list rest, bool has_environment) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    while (va_arg(counted, char *)) count++;
    va_end(counted);
    char *words[count + 1];
    words[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) words[i] = va_arg(rest, char *);
    return execute(path, words, has_environment ? va_arg(rest, char **) : environ);
}

#define WRAP_LIST(name, execute, has_environment)                                                                      \
    EXPORT int name(const char *path, const char *first, ...) {                                                        \
        va_list rest;                                                                                                  \
        va_start(rest, first);                                                                                         \
        int result = execute_list(execute, path, first, rest, has_environment);                                        \
        va_end(rest);                                                                                                  \
        return result;                                                                                                 \
    }

WRAP_LIST(execl, execve, false)
WRAP_LIST(execle, execve, true)
WRAP_LIST(execlp, execvpe, false)

EXPORT void _exit(int status) {
    settle_unless_borrowed(CALLER);
    REAL(_exit)(status);
    __builtin_unreachable();
}

WRAP_WAIT(FOR_PEER, pid_t, wait, (int *status), (status))
WRAP_WAIT(FOR_PEER, pid_t, waitpid, (pid_t pid, int *status, int options), (pid, status, options))
WRAP_WAIT(FOR_PEER, pid_t, wait3, (int *status, int options, struct rusage *usage), (status, options, usage))
WRAP_WAIT(FOR_PEER, pid_t, wait4, (pid_t pid, int *status, int options, struct rusage *usage),
          (pid, status, options, usage))
WRAP_WAIT(FOR_PEER, int, waitid, (idtype_t type, id_t id, siginfo_t *info, int options), (type, id, info, options))
WRAP_WAIT(FOR_PEER, int, system, (const char *command), (command))
WRAP_WAIT(FOR_PEER, int, pclose, (FILE * stream), (stream))
