/* The starter's course: find its siblings, start the driver, and do what the driver orders until it says to end. */
#include "starter.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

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

static int to_driver;

static void report_interruption(int number) {
    static const char OUTCOME[] = "4\0"
                                  "0\0"
                                  "0\0"
                                  "stop\0"
                                  "exited";
    (void)number;
    if (write(to_driver, OUTCOME, sizeof OUTCOME) < 0) _exit(1);
}

/* With no program to stand in for, the starter tells the driver when the user has had enough. */
static void watch_for_interruption(const struct driver *driver) {
    struct sigaction ours = {.sa_handler = report_interruption, .sa_flags = SA_RESTART | SA_RESETHAND}, hangup;
    to_driver = fileno(driver->to);
    sigaction(SIGINT, &ours, NULL);
    sigaction(SIGTERM, &ours, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &ours, NULL);
}

int main(int argc, char **argv) {
    (void)argc;
    starter_pid = getpid();
    remember_inheritance(argv);
    static char *const STANDINGS[] = {[ALONE] = "alone", [ELECTED] = "elected", [INNER] = "inner"};
    char *standing = STANDINGS[join_siblings(argv)];
    struct driver driver = start_driver();
    probe_forbidden_calls();
    char pid[NUMBER_BYTES];
    snprintf(pid, sizeof pid, "%d", starter_pid);
    send_words(&driver, (char *[]){pid, isatty(STDERR_FILENO) ? "terminal" : "file", standing, NULL});
    send_words(&driver, argv);
    send_words(&driver, environ);

    struct outcome last = {.status = -1};
    for (char **order; (order = receive_words(&driver)) && order[0] && order[1]; free_words(order)) {
        if (strcmp(order[0], "run") == 0) last = run_as_asked(&driver);
        if (strcmp(order[0], "watch") == 0) watch_for_interruption(&driver);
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
