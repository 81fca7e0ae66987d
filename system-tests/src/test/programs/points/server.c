/* Answers each byte on the listening socket that it inherits as its input, until "stop" appears. A process serves
 * each connection, through a duplicate. The argument says what kind of program it is. */
#include <poll.h>
#include <rocprofiler-systems/causal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define WORK(steps)                                                                                                    \
    for (volatile long step = 0; step < (steps); step++) continue

static const char *kind;
static int is(const char *name) { return strcmp(kind, name) == 0; }

static void serve(int connection) {
    for (char byte; read(connection, &byte, 1) == 1;) { // waits for the client
        if (!is("batch")) WORK(300000);                 // works
        if (is("marked")) ROCPROFSYS_CAUSAL_PROGRESS_NAMED("own")
        send(connection, "a", 1, MSG_NOSIGNAL);
        if (is("parts")) usleep(10000);
        send(connection, "b", 1, MSG_NOSIGNAL);
    }
}

static void serve_by_stdio(int connection) {
    FILE *in = fdopen(connection, "r"), *out = fdopen(connection, "w");
    for (char text[2]; fgets(text, sizeof text, in); fflush(out)) fputs("ab", out);
}

int main(int count, char **arguments) {
    kind = arguments[count - 1];
    while (access("stop", F_OK) != 0) {
        if (is("batch")) WORK(3000000);
        if (poll(&(struct pollfd){.events = POLLIN}, 1, is("batch") ? 0 : 20) != 1) continue;
        int connection = accept(0, NULL, NULL);
        if (fork() == 0) {
            (is("stdio") ? serve_by_stdio : serve)(dup(connection));
            return 0;
        }
        close(connection);
    }
}
