/* A connection is an accepted one if its own end has a port that the program listens on, or a socket's name. */
#include "interpose/requests.h"

#include "platform/connection.h"
#include "points/points.h"

enum { NOT_TIMED = 1 };

/* The ranks of a job talk through sockets too, but serve nobody. */
bool watches_requests(void) {
    return LOAD(shared->automatic) & (AUTOMATIC_ANSWERS | AUTOMATIC_REQUESTS) && process_rank < 0;
}

static char *with_text(char *end, const char *text, size_t most) {
    while (most-- && *text) *end++ = *text++;
    return end;
}

static char *with_port(char *end, const uint8_t high_first[2]) {
    unsigned port = high_first[0] << 8 | high_first[1];
    for (unsigned unit = 10000; unit; unit /= 10)
        if (port >= unit) *end++ = (char)('0' + port / unit % 10);
    return end;
}

static int16_t point_at(const char *what, const union address *own, unsigned flags) {
    char name[32 + sizeof own->local.sun_path] = "", *end = with_text(name, what, SIZE_MAX);
    const char *path = own->local.sun_path;
    if (own->any.sa_family != AF_UNIX)
        with_port(with_text(end, "port ", SIZE_MAX), (const uint8_t *)&own->v4.sin_port);
    else
        with_text(with_text(end, *path ? "" : "@", 1), path + !*path, sizeof own->local.sun_path - 1);
    return (int16_t)point_named(name, flags | POINT_AUTOMATIC);
}

void examine_connection(struct served *connection, const union address *own) {
    connection->is_accepted = own->any.sa_family == AF_UNIX ? own->local.sun_path[0] || own->local.sun_path[1]
                                                            : LOAD(shared->listening_ports[own->v4.sin_port]);
    connection->has_points = connection->is_accepted && LOAD(shared->automatic) & AUTOMATIC_REQUESTS;
    if (!connection->has_points) return;
    connection->throughput = point_at("requests on ", own, 0);
    connection->latency = point_at("response time on ", own, POINT_LATENCY);
}

void note_input(const struct registers *caller, struct served *connection) {
    if (!connection || !connection->is_accepted || connection->token) return;
    connection->token = connection->has_points ? start_request(caller, connection->latency) : NOT_TIMED;
}

void note_output(const struct registers *caller, struct served *connection) {
    if (!connection || !connection->token) return;
    if (connection->has_points) {
        finish_request(caller, connection->latency, connection->token);
        visit_point(connection->throughput);
    } else {
        ADD(shared->counters.answers, 1);
    }
    connection->token = 0;
}
