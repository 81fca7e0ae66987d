/* How the starter ends: as the program did, or with the reason why the driver never ran it. */
#include "starter.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAMED(number) [number] = #number
/* sigabbrev_np() needs glibc 2.32. */
static const char *const SIGNAL_NAMES[NSIG] = {
    NAMED(SIGHUP),    NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),    NAMED(SIGTRAP), NAMED(SIGABRT),
    NAMED(SIGBUS),    NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),   NAMED(SIGSEGV), NAMED(SIGUSR2),
    NAMED(SIGPIPE),   NAMED(SIGALRM), NAMED(SIGTERM), NAMED(SIGSTKFLT), NAMED(SIGXCPU), NAMED(SIGXFSZ),
    NAMED(SIGVTALRM), NAMED(SIGPROF), NAMED(SIGIO),   NAMED(SIGPWR),    NAMED(SIGSYS)};

static const char *const LIKELY_CAUSES[NSIG] = {
    [SIGSYS] = "A seccomp filter is the likely cause. Allow the system call that the kernel's audit log names.",
    [SIGXCPU] = "It reached its limit on processor time. Raise ulimit -t.",
    [SIGXFSZ] = "It reached its limit on file size. Raise ulimit -f."};

static void say_killed(const char *who, int number) {
    fprintf(stderr, "rocprof-sys-causal: %s was killed by %s (%s).\n", who,
            SIGNAL_NAMES[number] ? SIGNAL_NAMES[number] : "a signal", strsignal(number));
    if (LIKELY_CAUSES[number]) fprintf(stderr, "  %s\n", LIKELY_CAUSES[number]);
}

/* Unlike a limit of 0 on its size, this also keeps a core from a collector such as systemd-coredump. */
void forbid_core_dump(void) { prctl(PR_SET_DUMPABLE, 0); }

void end_as_program_did(int status, int fatal_signal) {
    if (!fatal_signal) exit(status);
    sigset_t set;
    sigfillset(&set);
    sigprocmask(SIG_SETMASK, &set, NULL);
    say_killed("the program", fatal_signal);
    fflush(NULL);
    forbid_core_dump();
    signal(fatal_signal, SIG_DFL);
    kill(getpid(), fatal_signal);
    sigdelset(&set, fatal_signal);
    sigprocmask(SIG_SETMASK, &set, NULL);
    /* A container's first process cannot be killed from inside. */
    exit(128 + fatal_signal);
}

void explain_lost_driver(pid_t driver, bool program_ran) {
    int status = 0;
    waitpid(driver, &status, 0);
    if (WIFSIGNALED(status))
        say_killed(program_ran ? "the profiler" : "the program was not started: the profiler", WTERMSIG(status));
    if (program_ran) {
        fputs("rocprof-sys-causal: the profiler ended before the program did.\n"
              "  The experiments until then are kept: read them with rocprof-sys-causal-report.\n",
              stderr);
    } else if (WIFEXITED(status) && WEXITSTATUS(status) != ALREADY_EXPLAINED) {
        fputs("rocprof-sys-causal: the program was not started: Java was found, but ended before the profiler ran.\n"
              "  See its own words above. If it is older than Java 17, set JAVA_HOME to a newer one.\n",
              stderr);
    }
}
