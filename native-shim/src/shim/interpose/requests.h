/* A server's requests as progress points. On a connection that the program has accepted, a request starts with the
 * first bytes that it reads, and its answer is what it writes before it reads again. The shim always counts them, and
 * the driver decides whether they are the program's progress. Async-signal-safe. */
#pragma once
#include "delay/books.h"
#include "points/points.h"

#include <netinet/in.h>
#include <sys/un.h>

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    struct sockaddr_storage room;
};

/* All zero for any other descriptor. */
struct served {
    bool is_accepted;
    int16_t throughput, latency;
    _Atomic int64_t unanswered_ns; /* the virtual time when the open request was read, or 0 */
    _Atomic int64_t asked_ns;      /* the same for the one whose answer has begun */
    _Atomic int64_t answered_ns;   /* when the last part of that answer was written */
};

/* One call's part of an answer; all zero if the call is none. */
struct answer_part {
    struct served *connection;
    int64_t asked_ns;
    bool is_first;
};

bool watches_requests(void);
void note_listening_address(const union address *own);
/* Whether a connection with these two ends came from a listening socket of the program. If so, it finds its points. */
bool examine_connection(struct served *connection, const union address *own, const union address *peer);

/* For a call that has waited for a client. No change to the server shortens that wait, so it earns no credit and
 * leaves no sample. */
void note_idleness(struct call *call);

/* These accept NULL. An answer is noted before it is written, since another thread may read the next request before
 * the write returns. */
void note_input(struct served *connection);
struct answer_part begin_output(struct served *connection);
void end_output(struct answer_part part);
