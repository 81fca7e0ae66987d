/* A descriptor is examined when it is first used, and the answer is kept for a while. A local port that the program has
 * used marks a connection as its own. */
#include "interpose/descriptors.h"

#include "interpose/calls.h"
#include "platform/connection.h"

#include <sys/socket.h>
#include <sys/stat.h>

/* A descriptor can be closed and reused behind our back, so what we know of it ages. */
#define TRUSTED_FOR_NS (100 * MILLISECOND)

static struct descriptor {
    int64_t checked_ns; /* 0: never */
    struct exchange exchange;
    struct served served;
    enum wait_kind kind;
    uint16_t local_peer_port; /* for a connection within this host, whose other end may turn out to be ours */
} known[1 << 14];

static _Atomic uint64_t epoll_members[1 << 14];

static bool address_of(long call, int descriptor, union address *address) {
    socklen_t size = sizeof *address;
    return KERNEL(call, descriptor, address, &size) == 0;
}

static bool is_on_this_host(const union address *own, const union address *peer) {
    if (peer->any.sa_family == AF_INET)
        return own->v4.sin_addr.s_addr == peer->v4.sin_addr.s_addr ||
               *(const uint8_t *)&peer->v4.sin_addr == IN_LOOPBACKNET;
    const struct in6_addr *address = &peer->v6.sin6_addr;
    return IN6_ARE_ADDR_EQUAL(&own->v6.sin6_addr, address) ||
           (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == IN_LOOPBACKNET);
}

static enum wait_kind unix_socket_kind(int descriptor) {
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    KERNEL(SYS_getsockopt, descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    bool is_stranger =
        visible_pid && peer.pid > 0 && !is_program_process(peer.pid) && KERNEL(SYS_getpgid, peer.pid) > 0;
    return is_stranger ? FOR_OUTSIDE : FOR_PEER;
}

static enum wait_kind socket_kind(int descriptor, struct descriptor *entry) {
    union address own = {0}, peer = {0};
    bool has_address = address_of(SYS_getsockname, descriptor, &own), is_unix = own.any.sa_family == AF_UNIX;
    bool has_port = own.any.sa_family == AF_INET || own.any.sa_family == AF_INET6;
    bool is_connection = (is_unix || has_port) && address_of(SYS_getpeername, descriptor, &peer);
    entry->served.is_accepted = is_connection && watches_requests() && examine_connection(&entry->served, &own, &peer);
    if (is_unix) return unix_socket_kind(descriptor);
    if (!has_port) return has_address ? FOR_OUTSIDE : FOR_PEER;
    STORE(shared->own_ports[own.v4.sin_port], 1); /* the port lies at the same place in both families */
    if (!is_connection) return FOR_PEER;
    if (is_on_this_host(&own, &peer)) entry->local_peer_port = peer.v4.sin_port;
    return FOR_OUTSIDE;
}

static enum wait_kind examine(int descriptor, struct descriptor *entry) {
    struct stat file = {0};
    struct itimerspec timer;
    entry->local_peer_port = 0;
    KERNEL(SYS_fstat, descriptor, &file);
    if (S_ISSOCK(file.st_mode)) return socket_kind(descriptor, entry);
    entry->served.is_accepted = false;
    /* Some kernels show an eventfd and its like as an empty private file. */
    bool is_stored = S_ISREG(file.st_mode) && (file.st_size > 0 || (file.st_mode & 0777) != 0600);
    if (is_stored || S_ISBLK(file.st_mode) || S_ISCHR(file.st_mode) || S_ISDIR(file.st_mode)) return FOR_OUTSIDE;
    return KERNEL(SYS_timerfd_gettime, descriptor, &timer) == 0 ? FOR_OUTSIDE : FOR_PEER;
}

static struct descriptor *entry_of(int descriptor) {
    return this_books && descriptor >= 0 && (size_t)descriptor < COUNT_OF(known) ? &known[descriptor] : NULL;
}

enum wait_kind descriptor_kind(int descriptor) {
    struct descriptor *entry = entry_of(descriptor);
    if (!entry) return FOR_PEER;
    int64_t lately = this_books->account.audit.wall_ns;
    if (!entry->checked_ns || lately - entry->checked_ns > TRUSTED_FOR_NS) {
        entry->kind = examine(descriptor, entry);
        entry->checked_ns = lately;
    }
    return entry->local_peer_port && LOAD(shared->own_ports[entry->local_peer_port]) ? FOR_PEER : entry->kind;
}

struct served *served_on(int descriptor) {
    struct descriptor *entry = entry_of(descriptor);
    if (!entry || !watches_requests()) return NULL;
    if (!entry->checked_ns) descriptor_kind(descriptor);
    return entry->served.is_accepted ? &entry->served : NULL;
}

void note_listening(int descriptor) {
    union address own = {0};
    if (!this_books || !watches_requests() || served_on(descriptor)) return;
    if (address_of(SYS_getsockname, descriptor, &own)) note_listening_address(&own);
    forget_descriptor(descriptor);
}

void forget_descriptor(int descriptor) {
    struct descriptor *entry = entry_of(descriptor);
    if (entry && entry->checked_ns) *entry = (struct descriptor){0};
}

void forget_descriptors(void) {
    for (size_t i = 0; i < COUNT_OF(known); i++) forget_descriptor((int)i);
    for (size_t i = 0; i < COUNT_OF(epoll_members); i++)
        if (LOAD(epoll_members[i])) STORE(epoll_members[i], 0);
}

void note_exchange(int descriptor) {
    struct descriptor *entry = entry_of(descriptor);
    if (entry) entry->exchange = exchange_now();
}

struct exchange take_exchange(int descriptor) {
    struct descriptor *entry = entry_of(descriptor);
    if (!entry) return (struct exchange){0};
    if (served_on(descriptor)) note_idleness(&this_books->call);
    struct exchange exchange = entry->exchange;
    entry->exchange.plan = 0;
    return exchange;
}

static uint64_t member_key(int epoll, uint64_t word) { return mix(mix(0, (unsigned)epoll), word); }

void note_epoll_member(int epoll, uint64_t word, int descriptor) {
    uint64_t key = member_key(epoll, word);
    STORE(epoll_members[key % COUNT_OF(epoll_members)], key >> 32 << 32 | (uint32_t)descriptor);
}

int epoll_member(int epoll, uint64_t word) {
    uint64_t key = member_key(epoll, word), entry = LOAD(epoll_members[key % COUNT_OF(epoll_members)]);
    return entry >> 32 == key >> 32 ? (int)(uint32_t)entry : -1;
}
