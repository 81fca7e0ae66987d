/* Uses MPI itself, through the profiling interface, so it needs no port and works on any network that the job does. */
#include "runtimes/mpi/transport.h"

#include "loader/forwarding.h"
#include "platform/connection.h"

#include <stdlib.h>

#define ROUND_NS (100 * MICROSECOND)

/* A handle is an int in MPICH and a pointer in Open MPI; on these little-endian processors a word holds either. */
static struct {
    word world, byte, any_source;
    int (*comm_rank)(word, int *), (*comm_size)(word, int *), (*comm_dup)(word, word *), (*comm_free)(word *);
    int (*allgather)(const void *, int, word, void *, int, word, word);
    int (*isend)(const void *, int, word, int, int, word, word *), (*irecv)(void *, int, word, int, int, word, word *);
    int (*test)(word *, int *, void *), (*wait)(word *, void *);
} mpi;

typedef word any_status[16];

struct peer {
    int rank;
    word sending, parting;
};

static word communicator, receiving;
static struct peer *peers;
static size_t peer_count, first_unsent, peers_parted;
static bool is_receiving;
static struct message outgoing, incoming;
static _Atomic int64_t next_round_ns;
static atomic_flag carrying = ATOMIC_FLAG_INIT;

static bool find_interface(void) {
    mpi.world = (word)first_definition("ompi_mpi_comm_world");
    mpi.byte = (word)first_definition("ompi_mpi_byte");
    mpi.any_source = -1;
    /* Every library that shares MPICH's binary interface has this, which mpi.h names. */
    if (!mpi.world && first_definition("MPIR_Dup_fn")) {
        mpi.world = 0x44000000;
        mpi.byte = 0x4c00010d;
        mpi.any_source = -2;
    } else if (!mpi.world && first_definition("MPI_Abi_get_version")) {
        /* The standard binary interface of MPI 5. */
        mpi.world = 0x101;
        mpi.byte = 0x247;
    }
    mpi.comm_rank = first_definition("PMPI_Comm_rank");
    mpi.comm_size = first_definition("PMPI_Comm_size");
    mpi.comm_dup = first_definition("PMPI_Comm_dup");
    mpi.comm_free = first_definition("PMPI_Comm_free");
    mpi.allgather = first_definition("PMPI_Allgather");
    mpi.isend = first_definition("PMPI_Isend");
    mpi.irecv = first_definition("PMPI_Irecv");
    mpi.test = first_definition("PMPI_Test");
    mpi.wait = first_definition("PMPI_Wait");
    return mpi.world != 0;
}

/* `tokens` name each rank's driver. Moves the distinct ones to the front, and returns their number; 0 if a rank has
 * no driver. */
static size_t list_hosts(uint64_t *tokens, int size, int *lowest_ranks) {
    size_t hosts = 0;
    for (int rank = 0; rank < size; rank++) {
        if (!tokens[rank]) return 0;
        size_t after = hosts;
        while (after > 0 && tokens[after - 1] != tokens[rank]) after--;
        if (after > 0) continue;
        tokens[hosts] = tokens[rank];
        lowest_ranks[hosts++] = rank;
    }
    return hosts;
}

static void *allocate(size_t count, size_t size) {
    void *memory = REAL(calloc)(count, size);
    /* Going on alone would leave the other ranks waiting. */
    if (!memory) __builtin_trap();
    return memory;
}

static void become_carrier(size_t host, size_t hosts, const int *lowest_ranks) {
    first_unsent = peer_count = host == 0 ? hosts - 1 : 1;
    peers = allocate(peer_count, sizeof *peers);
    for (size_t i = 0; host == 0 && i < peer_count; i++) peers[i].rank = lowest_ranks[i + 1];
    STORE(shared->job.host, host);
    STORE(shared->job.hosts, hosts);
}

static void meet_hosts(int rank, int size) {
    uint64_t own = is_connected() ? shared->token : 0, *tokens = allocate(size, sizeof *tokens);
    int *lowest_ranks = allocate(size, sizeof *lowest_ranks);
    mpi.comm_dup(mpi.world, &communicator);
    mpi.allgather(&own, sizeof own, mpi.byte, tokens, sizeof own, mpi.byte, communicator);
    size_t hosts = list_hosts(tokens, size, lowest_ranks);
    for (size_t host = 0; hosts > 1 && host < hosts; host++)
        if (lowest_ranks[host] == rank) become_carrier(host, hosts, lowest_ranks);
    if (hosts <= 1) mpi.comm_free(&communicator);
    REAL(free)(tokens);
    REAL(free)(lowest_ranks);
}

void join_job(void) {
    int rank = 0, size = 1;
    if (!find_interface() || mpi.comm_rank(mpi.world, &rank) != 0 || mpi.comm_size(mpi.world, &size) != 0) return;
    const char *promise = variable(EVERY_RANK_VARIABLE);
    if (size > 1 && promise && same_text(promise, "1")) meet_hosts(rank, size);
    if (!is_connected()) return;
    process_rank = rank;
    ADD(shared->job.ranks_elsewhere, (rank == 0 ? size : 0) - 1);
    ADD(shared->job.ranks_here, 1);
}

static void copy_message(struct message *to, const struct message *from) {
    to->length = clamp((int64_t)from->length, 1, MESSAGE_ROOM);
    for (size_t i = 0; i < to->length; i++) to->bytes[i] = from->bytes[i];
}

static bool is_done(word *request) {
    int flag = 0;
    any_status status;
    return mpi.test(request, &flag, status) == 0 && flag;
}

static void send_to(const struct peer *peer, const struct message *message, word *request) {
    mpi.isend(message, (int)(offsetof(struct message, bytes) + message->length), mpi.byte, peer->rank, 0, communicator,
              request);
}

static void send_outbox(struct job *job) {
    while (first_unsent < peer_count && is_done(&peers[first_unsent].sending)) first_unsent++;
    uint64_t posted = LOAD(job->outbox_posted);
    if (first_unsent < peer_count || posted == LOAD(job->outbox_taken)) return;
    copy_message(&outgoing, &job->outbox);
    STORE(job->outbox_taken, posted);
    for (size_t i = 0; i < peer_count; i++) send_to(&peers[i], &outgoing, &peers[i].sending);
    first_unsent = 0;
}

static void expect_message(void) {
    if (is_receiving) return;
    mpi.irecv(&incoming, sizeof incoming, mpi.byte, (int)mpi.any_source, 0, communicator, &receiving);
    is_receiving = true;
}

/* An empty message is a host's last. */
static void fill_inbox(struct job *job) {
    while (peers_parted < peer_count && LOAD(job->inbox_posted) - LOAD(job->inbox_taken) < INBOX_MESSAGES) {
        expect_message();
        if (!is_done(&receiving)) return;
        is_receiving = false;
        if (incoming.length) {
            copy_message(&job->inbox[LOAD(job->inbox_posted) % INBOX_MESSAGES], &incoming);
            atomic_fetch_add(&job->inbox_posted, 1);
        } else {
            peers_parted++;
            STORE(job->has_ended, 1);
        }
    }
}

void carry_messages(void) {
    if (!peer_count) return;
    int64_t now = now_ns();
    if (now < LOAD(next_round_ns) || atomic_flag_test_and_set(&carrying)) return;
    STORE(next_round_ns, now + ROUND_NS);
    send_outbox(&shared->job);
    fill_inbox(&shared->job);
    atomic_flag_clear(&carrying);
}

/* MPI wants every message received before the end. Finalising waits for the other ranks anyway. */
void leave_job(void) {
    static struct message last;
    any_status status;
    if (is_connected()) STORE(shared->job.has_ended, 1);
    if (!peer_count) return;
    for (size_t i = 0; i < peer_count; i++) send_to(&peers[i], &last, &peers[i].parting);
    for (; peers_parted < peer_count; is_receiving = false) {
        expect_message();
        mpi.wait(&receiving, status);
        peers_parted += incoming.length == 0;
    }
    for (size_t i = 0; i < peer_count; i++) {
        if (i >= first_unsent) mpi.wait(&peers[i].sending, status);
        mpi.wait(&peers[i].parting, status);
    }
    peer_count = 0;
}
