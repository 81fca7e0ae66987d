/* What the limits and the seccomp filter that the driver inherits leave to it. A JVM that meets one of them dies
 * without naming it, so they are looked at before it starts. */
#include "protocol/layout.h"
#include "starter.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Measured with Java 17 and 25: what the driver maps besides its heap, and the least that it runs with. */
enum { BESIDES_HEAP_MB = 560, LEAST_HEAP_MB = 32, LEAST_DATA_MB = 192, LEAST_FILES = 32, LEAST_TASKS = 20 };

/* Returns the limit that is then in force. */
static rlim_t raise_limit(int resource) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    if (getrlimit(resource, &limit) == 0 && setrlimit(resource, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0)
        return limit.rlim_max;
    return limit.rlim_cur;
}

static void require(rlim_t limit, rlim_t least, const char *what, char flag) {
    if (limit >= least) return;
    fprintf(stderr,
            "rocprof-sys-causal: the program was not started: the limit on %s (ulimit -%c %lu) is too low for the "
            "profiler.\n  Raise it to %lu or more, or lower only the soft limit, with ulimit -S -%c.\n",
            what, flag, limit, least, flag);
    _exit(ALREADY_EXPLAINED);
}

/* The limit counts all of the user's threads, and a cgroup has one too, so only trying tells what is left. */
static void require_tasks(void) {
    int started = 0;
    pid_t child = 0;
    while (started < LEAST_TASKS && (child = fork()) > 0) started++;
    if (started < LEAST_TASKS && child == 0) _exit(0);
    bool is_short = child < 0 && errno == EAGAIN;
    while (wait(NULL) > 0) {
    }
    if (!is_short) return;
    fprintf(stderr,
            "rocprof-sys-causal: the program was not started: the limit on processes and threads leaves room for %d "
            "more, and the profiler needs %d.\n  Raise ulimit -u, or the cgroup's pids.max.\n",
            started, LEAST_TASKS);
    _exit(ALREADY_EXPLAINED);
}

void make_room_for_driver(void) {
    raise_limit(RLIMIT_FSIZE);
    raise_limit(RLIMIT_NPROC);
    require(raise_limit(RLIMIT_NOFILE), LEAST_FILES, "open files", 'n');
    require(raise_limit(RLIMIT_AS) >> 10, (BESIDES_HEAP_MB + LEAST_HEAP_MB) << 10, "address space", 'v');
    require(raise_limit(RLIMIT_DATA) >> 10, LEAST_DATA_MB << 10, "data", 'd');
    require_tasks();
}

/* What the heap leaves is for the debug information, which is mapped. */
unsigned long fitting_heap_mb(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur >> 20 >= 4096) return 0;
    return LEAST_HEAP_MB + ((limit.rlim_cur >> 20) - BESIDES_HEAP_MB - LEAST_HEAP_MB) / 2;
}

/* A filter cannot be read, so a process that nobody will miss makes the calls, with arguments that do nothing. */
static bool is_any_fatal(const long *calls, size_t count) {
    pid_t child = fork();
    if (child == 0) {
        forbid_core_dump();
        for (size_t i = 0; i < count; i++) syscall(calls[i], -1L, -1L, -1L, -1L, -1L);
        _exit(0);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

bool is_perf_fatal(void) { return is_any_fatal((long[]){SYS_perf_event_open}, 1); }

/* These are the shim's calls that a JVM can do without. */
void probe_forbidden_calls(void) {
    static const long CALLS[] = {SYS_perf_event_open, SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
                                 SYS_getcpu,          SYS_getrusage,    SYS_sigaltstack,   SYS_timerfd_gettime,
                                 SYS_getsockname,     SYS_getpeername,  SYS_getsockopt,    SYS_getpgid,
                                 SYS_nanosleep,       SYS_mlock2,       SYS_readlinkat};
    if (!is_any_fatal(CALLS, COUNT_OF(CALLS))) return;
    char list[SYSTEM_CALLS / 4 + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(CALLS); i++)
        if (is_any_fatal(CALLS + i, 1)) list[CALLS[i] / 4] = (char)(list[CALLS[i] / 4] | 1 << CALLS[i] % 4);
    for (size_t i = 0; i < SYSTEM_CALLS / 4; i++) list[i] = "0123456789abcdef"[(int)list[i]];
    setenv(FORBIDDEN_CALLS_VARIABLE, list, true);
}
