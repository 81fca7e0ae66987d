/* Wraps MPI's C functions, through which both libraries' Fortran bindings go as well. A rank spins while it waits, so
 * its time inside a call counts as waiting for another rank, unless it is moving data. */
#include "interpose/calls.h"
#include "loader/imports.h"
#include "platform/connection.h"
#include "runtimes/automatic.h"
#include "runtimes/mpi/moving.h"
#include "runtimes/mpi/transport.h"
#include "runtimes/runtime.h"

#include <string.h>

/* clang-format off */
/* MPI 4 has a second form of these, for large counts. */
#define BOTH(F, name, ...) F(PMPI_##name, ##__VA_ARGS__) F(PMPI_##name##_c, ##__VA_ARGS__)

/* Each with its non-blocking form, and the place of the communicator among the arguments. */
#define PAIR(F, name, started, at) BOTH(F, name, "MPI_" #name, at, wait_in) BOTH(F, started, "MPI_" #started, at, start)
#define COLLECTIVES(F)                                                                                                 \
    PAIR(F, Barrier, Ibarrier, 0) PAIR(F, Bcast, Ibcast, 4) PAIR(F, Reduce, Ireduce, 6)                                \
    PAIR(F, Allreduce, Iallreduce, 5) PAIR(F, Gather, Igather, 7) PAIR(F, Gatherv, Igatherv, 8)                        \
    PAIR(F, Scatter, Iscatter, 7) PAIR(F, Scatterv, Iscatterv, 8) PAIR(F, Allgather, Iallgather, 6)                    \
    PAIR(F, Allgatherv, Iallgatherv, 7) PAIR(F, Alltoall, Ialltoall, 6) PAIR(F, Alltoallv, Ialltoallv, 8)              \
    PAIR(F, Alltoallw, Ialltoallw, 8) PAIR(F, Reduce_scatter, Ireduce_scatter, 5)                                      \
    PAIR(F, Reduce_scatter_block, Ireduce_scatter_block, 5) PAIR(F, Scan, Iscan, 5) PAIR(F, Exscan, Iexscan, 5)        \
    PAIR(F, Neighbor_allgather, Ineighbor_allgather, 6) PAIR(F, Neighbor_allgatherv, Ineighbor_allgatherv, 7)          \
    PAIR(F, Neighbor_alltoall, Ineighbor_alltoall, 6) PAIR(F, Neighbor_alltoallv, Ineighbor_alltoallv, 8)              \
    PAIR(F, Neighbor_alltoallw, Ineighbor_alltoallw, 8)
#define WAITS(F)                                                                                                       \
    BOTH(F, Send) BOTH(F, Ssend) BOTH(F, Rsend) BOTH(F, Bsend) BOTH(F, Recv) BOTH(F, Mrecv) BOTH(F, Sendrecv)          \
    BOTH(F, Sendrecv_replace) F(PMPI_Probe) F(PMPI_Mprobe) F(PMPI_Iprobe) F(PMPI_Improbe) F(PMPI_Wait)                 \
    F(PMPI_Waitall) F(PMPI_Waitany) F(PMPI_Waitsome) F(PMPI_Test) F(PMPI_Testall) F(PMPI_Testany) F(PMPI_Testsome)     \
    F(PMPI_Request_get_status) F(PMPI_Parrived) F(PMPI_Buffer_detach) F(PMPI_Win_sync) F(PMPI_Win_fence) F(PMPI_Win_start)              \
    F(PMPI_Win_complete) F(PMPI_Win_wait) F(PMPI_Win_test) F(PMPI_Win_lock) F(PMPI_Win_lock_all) F(PMPI_Win_unlock)    \
    F(PMPI_Win_unlock_all) F(PMPI_Win_flush) F(PMPI_Win_flush_all) F(PMPI_Win_flush_local)                             \
    F(PMPI_Win_flush_local_all) F(PMPI_Win_create) F(PMPI_Win_allocate) F(PMPI_Win_allocate_shared) F(PMPI_Win_free)   \
    F(PMPI_Comm_dup) F(PMPI_Comm_split) F(PMPI_Comm_split_type) F(PMPI_Comm_create) F(PMPI_Comm_create_group)          \
    F(PMPI_Cart_create) F(PMPI_Cart_sub) F(PMPI_Dist_graph_create_adjacent) F(PMPI_Intercomm_create)
/* All ranks take part in these, so one spins until the last has come. */
#define TRANSFERS(F, verb)                                                                                             \
    BOTH(F, File_##verb##_all) BOTH(F, File_##verb##_at_all) BOTH(F, File_##verb##_ordered)                            \
    BOTH(F, File_##verb##_all_begin) BOTH(F, File_##verb##_at_all_begin) BOTH(F, File_##verb##_ordered_begin)          \
    F(PMPI_File_##verb##_all_end) F(PMPI_File_##verb##_at_all_end) F(PMPI_File_##verb##_ordered_end)
#define FILE_WAITS(F)                                                                                                  \
    TRANSFERS(F, read) TRANSFERS(F, write) F(PMPI_File_open) F(PMPI_File_close) F(PMPI_File_sync)                      \
    F(PMPI_File_set_view) F(PMPI_File_set_size) F(PMPI_File_preallocate) F(PMPI_File_seek_shared)

#define STARTS(F)                                                                                                      \
    BOTH(F, Isend) BOTH(F, Issend) BOTH(F, Irsend) BOTH(F, Ibsend) BOTH(F, Irecv) BOTH(F, Imrecv) BOTH(F, Isendrecv)   \
    F(PMPI_Start) F(PMPI_Startall) F(PMPI_Pready) F(PMPI_Win_post) F(PMPI_Put) F(PMPI_Accumulate)                      \
    F(PMPI_Fetch_and_op) F(PMPI_Compare_and_swap)
/* clang-format on */

typedef word handler(const struct registers *caller, void *real, const word *words);

static int (*rank_in)(word communicator, int *rank);
static const char *permitted, *rejected;

/* A library's components call MPI for themselves, inside the program's call. */
static THREAD_LOCAL unsigned depth;

static word nested(void *real, const word *words) {
    depth++;
    word result = call_with(real, words);
    depth--;
    return result;
}

static word wait_in(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_call(caller, SPINNING, NO_TIMEOUT);
    if (books) books->call.is_working_at = is_moving_data;
    if (!depth) carry_messages();
    word result = nested(real, words);
    if (!depth) carry_messages();
    end_call(books);
    return result;
}

static word start(const struct registers *caller, void *real, const word *words) {
    if (!skips_boundary()) before_waking(caller);
    return nested(real, words);
}

static bool is_in_list(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *at = list; (at = REAL(strstr)(at, name)); at += length)
        if (at[length] != '_' && (at[length] < 'a' || at[length] > 'z')) return true;
    return false;
}

static bool is_permitted(const char *name) {
    return (!permitted || !*permitted || is_in_list(permitted, name)) && !(rejected && is_in_list(rejected, name));
}

/* One rank counts for all, so that a visit is one collective. */
static word collective(const struct registers *caller, void *real, const word *words, const char *name,
                       size_t communicator_at, handler *perform) {
    word result = perform(caller, real, words);
    int rank = -1;
    if ((int)result == 0 && !depth && wants_points_from(AUTOMATIC_MPI)) rank_in(words[communicator_at], &rank);
    if (rank == 0 && is_permitted(name)) visit_point(automatic_point(AUTOMATIC_MPI, name));
    return result;
}

static word initialise(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_call(caller, SPINNING, NO_TIMEOUT);
    word result = nested(real, words);
    if ((int)result == 0 && !depth) join_job();
    end_call(books);
    return result;
}

static word finalise(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_call(caller, SPINNING, NO_TIMEOUT);
    leave_job();
    word result = nested(real, words);
    end_call(books);
    return result;
}

#define WRAP_COLLECTIVE(name, ...) FORWARD(name, collective, __VA_ARGS__)
#define WRAP_MPI_WAIT(name) FORWARD(name, wait_in)
#define WRAP_START(name) FORWARD(name, start)
COLLECTIVES(WRAP_COLLECTIVE)
WAITS(WRAP_MPI_WAIT)
FILE_WAITS(WRAP_MPI_WAIT)
STARTS(WRAP_START)
FORWARD(PMPI_Init, initialise)
FORWARD(PMPI_Init_thread, initialise)
FORWARD(PMPI_Finalize, finalise)

static void follow_mpi(void) {
    static const struct redirection ALL[] = {REDIRECT(PMPI_Init) REDIRECT(PMPI_Init_thread) REDIRECT(
        PMPI_Finalize) COLLECTIVES(REDIRECT) WAITS(REDIRECT) FILE_WAITS(REDIRECT) STARTS(REDIRECT)};
    static struct redirection aliases[COUNT_OF(ALL)];
    rank_in = first_definition("PMPI_Comm_rank");
    if (!rank_in || !(is_connected() || variable(EVERY_RANK_VARIABLE))) return;
    find_movers();
    permitted = variable("ROCPROFSYS_MPIP_PERMIT_LIST");
    rejected = variable("ROCPROFSYS_MPIP_REJECT_LIST");
    redirect_imports(ALL, COUNT_OF(ALL));
    /* Where another tool defines MPI_Send, it stays in the path, and we get its call of PMPI_Send. */
    size_t count = 0;
    for (const struct redirection *each = ALL; each < ALL + COUNT_OF(ALL); each++) {
        if (*each->real && first_definition(each->name + 1) == *each->real)
            aliases[count++] = (struct redirection){each->name + 1, each->wrapper, each->real};
    }
    redirect_imports(aliases, count);
}

/* Even without a driver, a rank must answer the ranks that have one. */
RUNTIME(.follow = follow_mpi, .needs_no_driver = true)
