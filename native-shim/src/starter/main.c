#include "starter.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_PRIVATE_DESCRIPTOR = 10 };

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
                                  outcome.was_killed ? "killed" : "exited", NULL});
    free_words(command);
    free_words(changes);
    return outcome;
}

int main(int argc, char **argv) {
    (void)argc;
    remember_inheritance(argv);
    static char *const STANDINGS[] = {[ALONE] = "alone", [ELECTED] = "elected", [INNER] = "inner"};
    char *standing = STANDINGS[join_siblings(argv)];
    struct driver driver = start_driver();
    char pid[NUMBER_BYTES];
    snprintf(pid, sizeof pid, "%d", getpid());
    send_words(&driver, (char *[]){pid, isatty(STDERR_FILENO) ? "terminal" : "file", standing, NULL});
    send_words(&driver, argv);
    send_words(&driver, environ);

    int status = -1;
    for (char **order; (order = receive_words(&driver)) && order[0] && order[1]; free_words(order)) {
        if (strcmp(order[0], "run") == 0) status = run_as_asked(&driver).status;
        if (strcmp(order[0], "print") == 0) fputs(order[1], stdout);
        if (strcmp(order[0], "exit") == 0) dismiss_siblings(order[1]);
        if (strcmp(order[0], "exit") == 0) waitpid(driver.pid, NULL, 0);
        /* "leave" lets the driver go on with a daemon. */
        if (strcmp(order[0], "exit") == 0 || strcmp(order[0], "leave") == 0) exit((int)strtol(order[1], NULL, 10));
    }
    if (status >= 0) {
        fputs("rocprof-sys-causal: the profiler ended before the program did.\n"
              "  The experiments until then are kept: read them with rocprof-sys-causal-report.\n",
              stderr);
        return status;
    }
    dismiss_siblings("1");
    fputs(
        "rocprof-sys-causal: the program was not started: the profiler needs Java 17 or later, which did not start.\n"
        "  Install it (apt install default-jre-headless, or dnf install java-17-openjdk-headless), or set JAVA_HOME.\n",
        stderr);
    return 1;
}

void fail(const char *what) {
    fprintf(stderr, "rocprof-sys-causal: %s: %s.\n  Check the installation, and the limits that ulimit -a shows.\n",
            what, strerror(errno));
    _exit(1);
}

int private_descriptor(int descriptor) {
    int moved = descriptor < 0 ? -1 : fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_PRIVATE_DESCRIPTOR);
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
