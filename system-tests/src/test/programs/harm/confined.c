/* Programs that lock their memory, or confine themselves with seccomp. */
#include "case.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static long status_kilobytes(const char *field) {
    char text[4096] = "";
    int file = open("/proc/self/status", O_RDONLY);
    EXPECT(read(file, text, sizeof text - 1) > 0 && close(file) == 0);
    return atol(strstr(text, field) + strlen(field));
}

/* Root has no limit. */
CASE(locks_its_memory_within_a_limit) {
    EXPECT(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){6 << 20, 6 << 20}) == 0);
    if (getuid() == 0) EXPECT(chmod(".", 0755) == 0 && setuid(65534) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0);
    EXPECT(mlockall(MCL_CURRENT | MCL_FUTURE) == 0 && status_kilobytes("VmLck:") > 2000);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 65536);
    pthread_t threads[12];
    for (int i = 0; i < 12; i++) EXPECT(pthread_create(&threads[i], &small, keep_stepping, NULL) == 0);
    EXPECT(mmap(NULL, 6 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED);
    for (int i = 0; i < 12; i++) pthread_join(threads[i], NULL);
}

static void confine(const int *calls, size_t count, unsigned for_those, unsigned for_others) {
    struct sock_filter filter[count + 3];
    filter[0] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0);
    for (size_t i = 0; i < count; i++)
        filter[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, calls[i], count - i, 0);
    filter[count + 1] = (struct sock_filter)BPF_STMT(BPF_RET, for_others);
    filter[count + 2] = (struct sock_filter)BPF_STMT(BPF_RET, for_those);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    struct sock_fprog program = {count + 3, filter};
    EXPECT(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0);
}

static const int NEVER_MADE[] = {SYS_perf_event_open, SYS_getcpu,   SYS_timerfd_gettime,
                                 SYS_getsockname,     SYS_pselect6, SYS_timer_delete};

CASE(forbids_calls_that_it_never_makes) {
    pthread_t other = spawn(keep_stepping, NULL);
    confine(NEVER_MADE, sizeof NEVER_MADE / sizeof *NEVER_MADE, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
    int ends[2];
    EXPECT(pipe(ends) == 0);
    while (step(300)) EXPECT(write(ends[1], "", 1) == 1 && read(ends[0], &(char){0}, 1) == 1);
    pthread_join(other, NULL);
}

CASE(starts_a_program_under_a_filter) {
    confine(NEVER_MADE, sizeof NEVER_MADE / sizeof *NEVER_MADE, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
    execl(arguments[0], arguments[0], "plain", NULL);
}

static void *compute_for_ever(void *result) {
    for (;;) compute(1000);
    return result;
}

CASE(allows_only_its_own_calls) {
    static const int OWN[] = {SYS_write, SYS_exit_group, SYS_clock_nanosleep};
    spawn(compute_for_ever, NULL);
    keep_stepping(NULL);
    confine(OWN, sizeof OWN / sizeof *OWN, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
    for (int round = 0; round < 100; round++) compute(1000), usleep(100);
    _exit(write(1, "finished\n", 9) != 9);
}

CASE(enters_strict_mode) {
    keep_stepping(NULL);
    EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    compute(100000);
    syscall(SYS_exit, write(1, "finished\n", 9) != 9);
}
