/* Runs the program, and stands in for it: signals for the starter go on to it, and the starter stops when it does. */
#include "starter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t inherited_mask;
static struct sigaction inherited_child_action;
static char **own_words;

struct witness {
    pid_t pid;
    int socket;
};

void remember_inheritance(char **argv) {
    own_words = argv;
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    sigprocmask(SIG_BLOCK, &broken_pipe, &inherited_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited_child_action);
}

static sigset_t only(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

/* A signal does not tell whether it was sent to the whole process group, and so has reached the program already.
 * An idle member of the group, under a name that pkill will not match, does. It also passes on the one signal that the
 * starter cannot, SIGKILL. A parent-death signal would not do: a program loses it when it changes user. */
static struct witness start_witness(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) fail("cannot set up the profiler");
    for (int i = 0; i < 2; i++) ends[i] = private_descriptor(ends[i]);
    pid_t pid = fork();
    if (pid < 0) fail("cannot start the program");
    if (pid > 0) {
        close(ends[1]);
        return (struct witness){pid, ends[0]};
    }
    prctl(PR_SET_NAME, "signal-witness");
    for (char **word = own_words; *word; word++) memset(*word, 0, strlen(*word));
    dup2(ends[1], STDIN_FILENO);
    close_from(1);
    prctl(PR_SET_PDEATHSIG, SIGCONT); /* in case the whole group is stopped then */
    pid_t program;
    if (read(STDIN_FILENO, &program, sizeof program) != sizeof program) _exit(0);
    for (char number; read(STDIN_FILENO, &number, 1) == 1;) {
        sigset_t asked = only(number);
        char saw = (char)(sigtimedwait(&asked, NULL, &(struct timespec){.tv_nsec = 20000000}) == number);
        if (write(STDIN_FILENO, &saw, 1) != 1) break;
    }
    kill(program, SIGKILL);
    _exit(0);
}

static bool went_to_group(struct witness witness, int number) {
    char byte = (char)number;
    return send(witness.socket, &byte, 1, MSG_NOSIGNAL) == 1 && read(witness.socket, &byte, 1) == 1 && byte;
}

/* Returns only if it fails. */
static void execute(char **command, char **changes) {
    for (char **change = changes; *change; change++) (void)(strchr(*change, '=') ? putenv(*change) : unsetenv(*change));
    sigaction(SIGCHLD, &inherited_child_action, NULL);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    execvp(command[0], command);
}

void replace_with_program(char **command, char **changes) {
    execute(command, changes);
    int error = errno;
    fprintf(stderr, "rocprof-sys-causal: cannot run %s: %s.\n  Check its name and permissions.\n", command[0],
            strerror(error));
    _exit(error == ENOENT ? 127 : 126);
}

static _Noreturn void become_program(char **command, char **changes, struct witness witness, int errors) {
    pid_t self = getpid();
    send(witness.socket, &self, sizeof self, MSG_NOSIGNAL);
    execute(command, changes);
    int error = errno;
    _exit(write(errors, &error, sizeof error) > 0 && error == ENOENT ? 127 : 126);
}

static bool is_job_control_stop(int number) { return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU; }

static bool is_in_foreground(void) {
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal < 0) return false;
    bool result = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return result;
}

static void stop_too(int number) {
    sigset_t set = only(number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

static bool asks_to_end(int number) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    return action.sa_handler != SIG_IGN &&
           (number == SIGINT || number == SIGTERM || number == SIGQUIT || number == SIGHUP);
}

static void forward(const siginfo_t *info, pid_t program, struct witness witness) {
    if (went_to_group(witness, info->si_signo) && getpgid(program) == getpgrp()) return;
    if (info->si_code == SI_QUEUE)
        sigqueue(program, info->si_signo, info->si_value);
    else if (info->si_pid != program && info->si_pid != getpid())
        kill(program, info->si_signo);
}

static struct outcome stand_in_for(pid_t program, struct witness witness, const sigset_t *all) {
    struct outcome outcome = {0};
    bool was_told_to_stop = false;
    for (int stopped_by = 0;;) {
        siginfo_t info;
        int number = sigwaitinfo(all, &info), status;
        if (number > 0 && number != SIGCHLD) forward(&info, program, witness);
        if (number > 0 && asks_to_end(number)) outcome.was_told_to_end = true;
        was_told_to_stop = is_job_control_stop(number) || (was_told_to_stop && number != SIGCONT);
        while (waitpid(program, &status, WNOHANG | WUNTRACED | WCONTINUED) == program) {
            stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
            if (!WIFEXITED(status) && !WIFSIGNALED(status)) continue;
            outcome.fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
            outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
            return outcome;
        }
        /* Whoever else stopped the program would continue only the program, and leave us stopped. */
        if (stopped_by && (was_told_to_stop || (is_job_control_stop(stopped_by) && is_in_foreground()))) {
            stop_too(stopped_by);
            stopped_by = 0;
        }
    }
}

struct outcome run_program(char **command, char **changes) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    struct witness witness = start_witness();
    int errors[2], start_error = 0;
    if (pipe2(errors, O_CLOEXEC) != 0) fail("cannot start the program");
    pid_t program = fork();
    if (program < 0) fail("cannot start the program");
    if (program == 0) become_program(command, changes, witness, errors[1]);
    close(errors[1]);
    if (read(errors[0], &start_error, sizeof start_error) < 0) start_error = 0;
    close(errors[0]);

    struct outcome outcome = stand_in_for(program, witness, &all);
    outcome.start_error = start_error;
    if (kill(witness.pid, SIGKILL) == 0) waitpid(witness.pid, NULL, 0);
    close(witness.socket);
    /* What came with the program's end was meant for the program. */
    for (int number; (number = sigtimedwait(&all, NULL, &(struct timespec){0})) > 0;)
        outcome.was_told_to_end |= asks_to_end(number);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return outcome;
}
