#include "starter.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_PRIVATE_DESCRIPTOR = 10 };

static pid_t starter_pid;

static struct outcome run_as_asked(const struct driver *driver) {
    char **command = receive_words(driver), **changes = command ? receive_words(driver) : NULL;
    if (!changes || !command[0]) fail("lost the driver");
    admit_siblings(changes);
    struct outcome outcome = run_program(command, changes);
    stop_admitting();
    char status[NUMBER_BYTES], error[NUMBER_BYTES];
    snprintf(status, sizeof status, "%d", outcome.status);
    snprintf(error, sizeof error, "%d", outcome.start_error);
    send_words(driver, (char *[]){status, error, outcome.was_told_to_end ? "stop" : "go",
                                  outcome.fatal_signal ? "killed" : "exited", NULL});
    free_words(command);
    free_words(changes);
    return outcome;
}

int main(int argc, char **argv) {
    (void)argc;
    starter_pid = getpid();
    remember_inheritance(argv);
    static char *const STANDINGS[] = {[ALONE] = "alone", [ELECTED] = "elected", [INNER] = "inner"};
    char *standing = STANDINGS[join_siblings(argv)];
    struct driver driver = start_driver();
    list_forbidden_calls();
    char pid[NUMBER_BYTES];
    snprintf(pid, sizeof pid, "%d", starter_pid);
    send_words(&driver, (char *[]){pid, isatty(STDERR_FILENO) ? "terminal" : "file", standing, NULL});
    send_words(&driver, argv);
    send_words(&driver, environ);

    struct outcome last = {.status = -1};
    for (char **order; (order = receive_words(&driver)) && order[0] && order[1]; free_words(order)) {
        if (strcmp(order[0], "run") == 0) last = run_as_asked(&driver);
        if (strcmp(order[0], "print") == 0) fputs(order[1], stdout);
        if (strcmp(order[0], "exit") == 0) dismiss_siblings(order[1]);
        if (strcmp(order[0], "exit") == 0) waitpid(driver.pid, NULL, 0);
        /* "leave" lets the driver go on with a daemon. */
        if (strcmp(order[0], "exit") == 0 || strcmp(order[0], "leave") == 0)
            end_as_program_did((int)strtol(order[1], NULL, 10), last.fatal_signal);
    }
    dismiss_siblings("1");
    explain_lost_driver(driver.pid, last.status >= 0);
    end_as_program_did(last.status >= 0 ? last.status : 1, last.fatal_signal);
}

static const char *remedy_for(int error) {
    switch (error) {
    case EMFILE:
        return "Raise the limit on open files, ulimit -n.";
    case EAGAIN:
        return "Raise the limit on processes, ulimit -u, or the cgroup's pids.max.";
    case ENOMEM:
        return "Free some memory, or raise ulimit -v.";
    case EPERM:
    case ENOSYS:
        return "A seccomp filter is the likely cause. Run the profiler outside it.";
    default:
        return "Check the installation, and that /proc is mounted.";
    }
}

void fail(const char *what) {
    fprintf(stderr, "rocprof-sys-causal: %s: %s.\n  %s\n", what, strerror(errno), remedy_for(errno));
    _exit(getpid() == starter_pid ? 1 : ALREADY_EXPLAINED);
}

int private_descriptor(int descriptor) {
    int moved = descriptor < 0 ? -1 : fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_PRIVATE_DESCRIPTOR);
    /* That is how fcntl() says that the limit is below the number asked for. */
    if (moved < 0 && errno == EINVAL) errno = EMFILE;
    if (moved < 0) fail("cannot set up the profiler");
    close(descriptor);
    return moved;
}

void close_from(int first) {
    DIR *listing = opendir("/proc/self/fd");
    if (!listing) fail("cannot read /proc");
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor >= first && descriptor != dirfd(listing)) close(descriptor);
    }
    closedir(listing);
}
