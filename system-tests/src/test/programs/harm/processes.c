/* Programs that fork, exec, detach, close descriptors and load code. */
#include "case.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

CASE(forks_beside_a_thread) {
    pthread_t other = spawn(keep_stepping, NULL);
    for (int round = 0; step(10); round++) {
        pid_t child = round % 2 ? fork() : vfork(); // NOLINT
        if (child == 0 && round % 2) step(1000), _exit(4);
        if (child == 0) execl("/bin/sh", "sh", "-c", "exit 4", NULL);
        EXPECT(wait_for_child(child) == 4 << 8);
    }
    pthread_join(other, NULL);
}

CASE(execs_with_sigurg_blocked_and_ignored) {
    sigset_t set;
    sigemptyset(&set);
    if (!arguments[2]) {
        sigaddset(&set, SIGURG);
        sigprocmask(SIG_BLOCK, &set, NULL);
        signal(SIGURG, SIG_IGN);
        execlp(arguments[0], arguments[0], arguments[1], "again", NULL);
    }
    keep_stepping(NULL);
    EXPECT(sigprocmask(SIG_BLOCK, NULL, &set) == 0 && sigismember(&set, SIGURG) && signal(SIGURG, SIG_DFL) == SIG_IGN);
}

CASE(becomes_a_daemon) {
    EXPECT(daemon(1, 0) == 0);
    keep_stepping(NULL);
}

CASE(closes_every_descriptor) {
    while (step(2000)) {
        for (int descriptor = 3; descriptor < 300; descriptor++) EXPECT(close(descriptor) != 0 || descriptor == 3);
        EXPECT(open("/dev/null", O_RDONLY) == 3);
    }
}

CASE(serves_from_forked_workers) {
    int ends[2];
    char byte = 0;
    EXPECT(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    for (int worker = 0; worker < 3; worker++) {
        if (fork() != 0) continue;
        close(ends[0]);
        while (recv(ends[1], &byte, 1, 0) == 1) compute(500), send(ends[1], &byte, 1, 0);
        _exit(0);
    }
    for (char sent = 0; step(10); sent++)
        EXPECT(send(ends[0], &sent, 1, 0) == 1 && recv(ends[0], &byte, 1, 0) == 1 && byte == sent);
    close(ends[0]);
    for (int status; wait(&status) > 0;) EXPECT(status == 0);
}

/* Two plugins take turns at the same address. */
CASE(reloads_plugins) {
    for (int round = 0; step(1); round++) {
        void *plugin = dlopen(round % 2 ? "libodd.so" : "libeven.so", RTLD_NOW);
        EXPECT(plugin);
        ((void (*)(void))dlsym(plugin, round % 2 ? "odd" : "even"))();
        EXPECT(dlclose(plugin) == 0);
    }
}

CASE(has_more_processes_than_the_table_holds) {
    int ends[2];
    EXPECT(pipe(ends) == 0);
    for (int i = 0; i < 4200; i++) {
        pid_t child = fork();
        EXPECT(child >= 0);
        if (child == 0) _exit(close(ends[1]) + (int)read(ends[0], ends, 1));
    }
    close(ends[1]);
    for (int status; wait(&status) > 0;) EXPECT(status == 0);
    keep_stepping(NULL);
}

CASE(dies_of_sigkill) {
    keep_stepping(NULL);
    raise(SIGKILL);
}

CASE(exits_with_7) {
    keep_stepping(NULL);
    exit(7);
}

static void run_the_rest_under(struct sock_filter *filter, unsigned short length) {
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){length, filter}) == 0);
    EXPECT(execv(arguments[2], arguments + 2) == 0);
}

/* As in a container that forbids perf. */
CASE(without_perf) {
    struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 1, 0),
                                   BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW), BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EACCES)};
    run_the_rest_under(filter, 4);
}

/* Asking for a descriptor's signals succeeds, and does nothing. */
CASE(with_silent_perf) {
    struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_fcntl, 0, 2),
                                   BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ, O_ASYNC, 1, 0),
                                   BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
                                   BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO)};
    run_the_rest_under(filter, 6);
}

CASE(prints_its_inheritance) {
    for (char **word = arguments + 2; *word; word++) {
        for (const char *c = *word; *c; c++) printf("%02x", (unsigned char)*c);
        puts(".");
    }
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        printf("%d%d ", action.sa_handler == SIG_IGN, sigismember(&mask, number));
    }
    for (int descriptor = 0; descriptor < 1100; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0) printf("open %d\n", descriptor);
    printf("files %d\n", getdtablesize());
    for (int c; (c = getchar()) != EOF;) putchar(c);
}
