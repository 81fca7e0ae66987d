/* forbid CALL COMMAND...: runs the command under a seccomp filter that kills on that call, as systemd's filters do.
 * pidfd_getfd only fails, as it does in a container. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    int is_containers = strcmp(argv[1], "pidfd_getfd") == 0;
    unsigned call = is_containers ? SYS_pidfd_getfd : SYS_perf_event_open;
    if (strcmp(argv[1], "shmget") == 0) call = SYS_shmget;
    if (strcmp(argv[1], "timer_create") == 0) call = SYS_timer_create;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, is_containers ? SECCOMP_RET_ERRNO | EPERM : SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
        return 2;
    execvp(argv[2], argv + 2);
    return 127;
}
