/* A connection is known by its two ends, so it does not matter which process or descriptor accepted it. The wrappers
 * around these calls settle the thread's debt, so the virtual time is only read here. */
#include "interpose/requests.h"

#include "platform/connection.h"

/* What is written later is a stream or a notification, which nobody is waiting for as an answer. */
#define LONGEST_ANSWER_NS SECOND

bool watches_requests(void) { return is_connected() && LOAD(shared->automatic) & AUTOMATIC_REQUESTS; }

/* The port lies at the same place in both families. */
void note_listening_address(const union address *own) {
    if (own->any.sa_family == AF_INET || own->any.sa_family == AF_INET6)
        STORE(shared->listening_ports[own->v4.sin_port], 1);
}

static bool has_name(const union address *end) { return end->local.sun_path[0] || end->local.sun_path[1]; }

static char *with_text(char *end, const char *text, size_t most) {
    while (most-- && *text) *end++ = *text++;
    return end;
}

static void append_port(char *end, const uint8_t high_first[2]) {
    unsigned port = high_first[0] << 8 | high_first[1];
    for (unsigned unit = 10000; unit; unit /= 10)
        if (port >= unit) *end++ = (char)('0' + port / unit % 10);
}

static int16_t point_at(const char *what, const union address *own, unsigned flags) {
    char name[32 + sizeof own->local.sun_path] = "", *end = with_text(name, what, SIZE_MAX);
    const char *path = own->local.sun_path;
    if (own->any.sa_family != AF_UNIX)
        append_port(with_text(end, "port ", SIZE_MAX), (const uint8_t *)&own->v4.sin_port);
    else if (*path)
        with_text(end, path, sizeof own->local.sun_path);
    else
        with_text(with_text(end, "@", 1), path + 1, sizeof own->local.sun_path - 1);
    return (int16_t)point_by_content(name, flags | POINT_AUTOMATIC);
}

bool examine_connection(struct served *connection, const union address *own, const union address *peer) {
    bool is_accepted = own->any.sa_family == AF_UNIX ? has_name(own) && !has_name(peer)
                                                     : LOAD(shared->listening_ports[own->v4.sin_port]);
    if (!is_accepted) return false;
    connection->throughput = point_at("requests on ", own, 0);
    connection->latency = point_at("response time on ", own, POINT_LATENCY);
    return true;
}

/* Only as much of a wait counts as its timeout asked for. */
void note_idleness(struct call *call) {
    call->is_selected = false;
    call->timeout_ns = 0;
}

void note_input(struct served *connection) {
    if (connection && !LOAD(connection->unanswered_ns)) STORE(connection->unanswered_ns, virtual_time_ns());
}

struct answer_part begin_output(struct served *connection) {
    if (!connection) return (struct answer_part){0};
    int64_t asked_ns = atomic_exchange(&connection->unanswered_ns, 0);
    if (!asked_ns) return (struct answer_part){connection, LOAD(connection->asked_ns), false};
    STORE(connection->answered_ns, 0);
    STORE(connection->asked_ns, asked_ns);
    visit_point(connection->throughput);
    return (struct answer_part){connection, asked_ns, true};
}

/* No part says that it is the last, so each counts as if it were, and the next corrects that. */
void end_output(struct answer_part part) {
    struct served *connection = part.connection;
    if (!part.asked_ns || !connection->is_accepted) return;
    int64_t now = virtual_time_ns();
    bool is_latest = LOAD(connection->asked_ns) == part.asked_ns;
    int64_t before_ns = is_latest ? atomic_exchange(&connection->answered_ns, now) : 0;
    if (part.is_first)
        count_latency(connection->latency, now - part.asked_ns);
    else if (before_ns && now - part.asked_ns < LONGEST_ANSWER_NS)
        correct_latency(connection->latency, before_ns - part.asked_ns, now - part.asked_ns);
}
