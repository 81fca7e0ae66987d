/* The command that users run. A JVM is a bad parent: it changes signals, limits and arguments. So this starts the
 * driver beside the program, and itself starts the program with all that it inherited. The driver decides everything.
 */
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

enum { NUMBER_BYTES = 16 };
/* The status of a driver's process that has told the user why it cannot start. */
enum { ALREADY_EXPLAINED = 125 };

/* Tells the starter from the processes that it forks. */
extern pid_t starter_pid;
/* Exits with status 1, after naming errno's cause. */
_Noreturn void fail(const char *what);
/* Moves a descriptor of ours out of the program's way. */
int private_descriptor(int descriptor);
void close_from(int first);

/* A message is a count and that many words, each ended by a NUL. */
struct driver {
    pid_t pid;
    FILE *to, *from;
};

struct driver start_driver(void);
void send_words(const struct driver *driver, char *const *words);
/* Ends with NULL; NULL if the driver has gone. */
char **receive_words(const struct driver *driver);
void free_words(char **words);

/* Lifts this process's soft limits, and exits with the cause if a JVM would still not fit. */
void make_room_for_driver(void);
/* The largest heap that the limit on address space allows, or 0 if the JVM's own choice will do. */
unsigned long fitting_heap_mb(void);
/* Whether a seccomp filter kills whoever calls perf_event_open. */
bool is_perf_fatal(void);
/* Puts those of the shim's calls that it kills for into the environment, in the form that connection.c reads. */
void probe_forbidden_calls(void);

void forbid_core_dump(void);
/* Exits with the status, or says that a signal killed the program and dies of the same one. */
_Noreturn void end_as_program_did(int status, int fatal_signal);
void explain_lost_driver(pid_t driver, bool program_ran);

struct outcome {
    int status;       /* as a shell gives it */
    int start_error;  /* the errno value of a failed exec, or 0 */
    int fatal_signal; /* or 0 */
    bool was_told_to_end;
};

void remember_inheritance(char **argv);
/* `changes` are NAME=VALUE to set and NAME to unset. */
struct outcome run_program(char **command, char **changes);
_Noreturn void replace_with_program(char **command, char **changes);

/* Set for the starters that a driver has put between a launcher and its ranks, as Ranks.java knows too. */
#define INNER_VARIABLE "ROCPROFSYS_CAUSAL_INNER"

enum standing {
    ALONE,
    ELECTED, /* by the ranks of one job on this host */
    INNER    /* the same, where the launcher itself runs under another starter */
};

/* Returns only if this starter is to have a driver. The others become their programs. */
enum standing join_siblings(char **argv);
void unbind_if_rank(void);
/* Lets the siblings run with these changes, until told to stop. */
void admit_siblings(char **changes);
void stop_admitting(void);
/* If there was no run, they end with this status too. */
void dismiss_siblings(const char *status);
