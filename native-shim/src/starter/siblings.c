/* The starters that a launcher such as mpirun runs on one host share one driver. The first to bind an abstract socket
 * starts it, and tells the others how to join. Such a socket is in no folder and goes with its owner; both ends check
 * that the other is this user's. */
#include "protocol/layout.h"
#include "starter.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RETRY_US = 20000, MOST_REFUSALS = 50, MOST_SIBLINGS = 4096 };

static int listener = -1;
static pid_t usher;

static long number_in(const char *const *names) {
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value) return strtol(value, NULL, 10);
    }
    return -1;
}

static long own_rank(void) { return number_in((const char *[]){"PMIX_RANK", "PMI_RANK", "SLURM_PROCID", NULL}); }

static bool is_one_of_several(void) {
    return own_rank() >= 0 &&
           number_in((const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL}) > 1;
}

/* NULL if there is none. */
static char **command_in(char **argv) {
    if (!argv[0] || !argv[1]) return NULL;
    const char *separator = strcmp(argv[1], "--coz-run") == 0 ? "---" : "--";
    for (char **word = argv + 1; *word; word++)
        if (strcmp(*word, separator) == 0) return word[1] ? word + 1 : NULL;
    return argv[1][0] == '-' ? NULL : argv + 1;
}

static struct ucred peer_of(int socket) {
    struct ucred peer = {.uid = (uid_t)-1};
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

static uint64_t with_text(uint64_t hash, const char *text) {
    for (; text && *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash * 0x100000001b3U;
}

/* Siblings have one job, the same options and the same libraries. MPICH names no job, but its proxy serves one. */
static socklen_t name_socket(char **argv, char **command, struct sockaddr_un *address) {
    static const char *const NAMES[] = {"PMIX_NAMESPACE", "SLURM_JOB_ID",    "SLURM_STEP_ID", "PMI_PORT",
                                        "LD_PRELOAD",     "LD_LIBRARY_PATH", HOST_VARIABLE};
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) hash = with_text(hash, getenv(NAMES[i]));
    for (char **word = argv + 1; word < command; word++) hash = with_text(hash, *word);
    int proxy = peer_of((int)number_in((const char *[]){"PMI_FD", NULL})).pid;
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "rocprof-sys-causal-%u-%d-%llx",
                          geteuid(), proxy, (unsigned long long)hash);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

/* Whether a driver's memory can be reached from here; if so, it is told that it has a rank. */
static bool report_to(const char *address) {
    char *rest = NULL;
    uint64_t token = address ? strtoull(address, &rest, 16) : 0;
    int id = rest && *rest == ':' ? (int)strtol(rest + 1, NULL, 10) : -1;
    struct shmid_ds segment;
    if (shmctl(id, IPC_STAT, &segment) != 0 || segment.shm_segsz != sizeof(struct shared)) return false;
    struct shared *shared = shmat(id, NULL, 0);
    if ((intptr_t)shared == -1) return false;
    bool reached = shared->token == token;
    if (reached) shared->job.has_local_starter = 1;
    shmdt(shared);
    return reached;
}

static bool is_reachable(char **changes) {
    for (; *changes; changes++)
        if (strncmp(*changes, SHARED_MEMORY_VARIABLE "=", sizeof SHARED_MEMORY_VARIABLE) == 0)
            return report_to(*changes + sizeof SHARED_MEMORY_VARIABLE);
    return true;
}

static struct driver talk_through(int socket) {
    struct driver peer = {0, fdopen(socket, "w"), fdopen(fcntl(socket, F_DUPFD_CLOEXEC, 0), "r")};
    if (!peer.to || !peer.from) fail("cannot set up the profiler");
    return peer;
}

static void hang_up(struct driver peer) {
    fclose(peer.to);
    fclose(peer.from);
}

/* The answer is "run" and the changes to the environment, or "exit" and a status; NULL means to ask again. */
static char **ask_leader(int socket) {
    char rank[NUMBER_BYTES];
    snprintf(rank, sizeof rank, "%d", (int)own_rank());
    struct driver leader = talk_through(socket);
    send_words(&leader, (char *[]){rank, NULL});
    char **answer = receive_words(&leader);
    hang_up(leader);
    return answer;
}

static void elect(char **argv, char **command) {
    struct sockaddr_un address;
    socklen_t size = name_socket(argv, command, &address);
    for (int refusals = 0;; usleep(RETRY_US)) {
        int own = private_descriptor(socket(AF_UNIX, SOCK_STREAM, 0));
        if (bind(own, (struct sockaddr *)&address, size) == 0 && listen(own, MOST_SIBLINGS) == 0) {
            listener = own;
            return;
        }
        setsockopt(own, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 1}, sizeof(struct timeval));
        bool is_connected = connect(own, (struct sockaddr *)&address, size) == 0;
        if (!is_connected || peer_of(own).uid != geteuid()) {
            close(own);
            /* The name is a stranger's, so this rank has a driver to itself. */
            if (is_connected || ++refusals > MOST_REFUSALS) return;
            continue;
        }
        char **answer = ask_leader(own);
        if (!answer || !answer[0]) continue;
        if (strcmp(answer[0], "exit") == 0 && answer[1]) exit((int)strtol(answer[1], NULL, 10));
        if (is_reachable(answer + 1)) replace_with_program(command, answer + 1);
        free_words(answer);
        return;
    }
}

/* Open MPI tells when all its ranks run one command, and which: version 4 by its name, and 5 as it was typed. */
static void promise_every_rank(const char *own_path) {
    const char *commands = getenv("OMPI_NUM_APP_CTX"), *name = getenv("OMPI_COMMAND");
    if (commands && name && strcmp(commands, "1") == 0 && strcmp(basename(name), basename(own_path)) == 0)
        setenv(EVERY_RANK_VARIABLE, "1", false);
}

enum standing join_siblings(char **argv) {
    char **command = command_in(argv);
    if (!command) return ALONE;
    const char *preloaded = getenv("LD_PRELOAD");
    bool is_inner = getenv(INNER_VARIABLE) != NULL;
    unsetenv(INNER_VARIABLE);
    if (is_inner && preloaded && !getenv(HOST_VARIABLE) && report_to(getenv(SHARED_MEMORY_VARIABLE)))
        replace_with_program(command, (char *[]){NULL});
    if (is_one_of_several()) {
        promise_every_rank(argv[0]);
        elect(argv, command);
    }
    return is_inner ? INNER : is_one_of_several() ? ELECTED : ALONE;
}

/* A launcher binds each rank to a processor, which the driver would take from it. */
void unbind_if_rank(void) {
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    if (own_rank() >= 0) sched_setaffinity(0, sizeof all, &all);
}

/* A rank that asks twice has gone on to its next command, and must wait for the next leader. */
static void answer_siblings(char **answer) {
    static long ranks[MOST_SIBLINGS];
    size_t count = 0;
    ranks[count++] = own_rank();
    for (int socket; (socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0 || errno == ECONNABORTED;) {
        if (socket < 0) continue;
        struct driver sibling = talk_through(socket);
        char **question = peer_of(socket).uid == geteuid() ? receive_words(&sibling) : NULL;
        if (question && question[0] && count < MOST_SIBLINGS) {
            size_t at = 0;
            for (ranks[count] = strtol(question[0], NULL, 10); ranks[at] != ranks[count];) at++;
            if (at == count) send_words(&sibling, answer);
            count += at == count;
        }
        if (question) free_words(question);
        hang_up(sibling);
    }
}

void admit_siblings(char **changes) {
    if (listener < 0) return;
    pid_t starter = getpid();
    usher = fork();
    if (usher == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != starter) _exit(0);
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        listener = dup2(listener, STDIN_FILENO);
        close_from(1);
        size_t count = 0;
        while (changes[count]) count++;
        char *answer[count + 2];
        answer[0] = "run";
        memcpy(answer + 1, changes, (count + 1) * sizeof *changes);
        answer_siblings(answer);
        _exit(0);
    }
    close(listener);
    listener = -1;
}

void stop_admitting(void) {
    if (usher > 0 && kill(usher, SIGKILL) == 0) waitpid(usher, NULL, 0);
    usher = 0;
}

void dismiss_siblings(const char *status) {
    if (listener >= 0 && fcntl(listener, F_SETFL, O_NONBLOCK) == 0)
        answer_siblings((char *[]){"exit", (char *)status, NULL});
}
