/* A server's requests as progress points. On a connection that the program has accepted, a request starts with the
 * first bytes that it reads and is answered by the next that it writes. Async-signal-safe. */
#pragma once
#include "platform/kernel.h"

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
    bool is_accepted, has_points;
    int16_t throughput, latency;
    uint64_t token; /* of the request that awaits its answer, or 0 */
};

bool watches_requests(void);
/* For a connected socket with this address at our end. */
void examine_connection(struct served *connection, const union address *own);
void note_input(const struct registers *caller, struct served *connection);
void note_output(const struct registers *caller, struct served *connection);
