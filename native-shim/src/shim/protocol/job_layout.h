/* The part of the shared memory that serves parallel jobs. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

/* Set by whoever knows that every rank of the job runs under the profiler. */
#define EVERY_RANK_VARIABLE "ROCPROFSYS_CAUSAL_EVERY_RANK"
/* Ranks with different values act as if they were on different hosts. */
#define HOST_VARIABLE "ROCPROFSYS_CAUSAL_HOST"

enum { MESSAGE_ROOM = 32760, INBOX_MESSAGES = 64, NAMED_SITES = 256, SITE_NAME_BYTES = 240 };
/* A sample's kernel is a code address, or this plus an index into `kernels`. */
enum { NAMED_KERNELS = 1024, KERNEL_BY_NAME = 1 << 30 };

/* What one host's driver has to say to another's. MPI carries it, and the shim never reads it. */
struct message {
    uint64_t length;
    char bytes[MESSAGE_ROOM];
};

/* Code that a progress point is named after, by the driver. */
struct named_site {
    _Atomic uint64_t code_address; /* 0: free, as are all after it */
    _Atomic uint64_t is_named;
    char name[SITE_NAME_BYTES];
};

struct job {
    _Atomic uint64_t has_local_starter; /* a starter under the launcher has handed its rank to this driver */
    _Atomic int64_t ranks_here;         /* that have initialised MPI */
    _Atomic int64_t ranks_elsewhere;    /* the sizes of the jobs whose rank 0 is here, less ranks_here */
    _Atomic uint64_t hosts;             /* 0 unless the ranks have met and found several; stored after `host` */
    _Atomic uint64_t host;              /* 0 for the one that has rank 0, and leads */
    _Atomic uint64_t has_ended;         /* a rank has come to the end of its use of MPI */

    /* The leader's messages go to all other hosts, and theirs to the leader. */
    _Atomic uint64_t outbox_posted, outbox_taken, inbox_posted, inbox_taken;
    struct message outbox, inbox[INBOX_MESSAGES];

    struct named_site sites[NAMED_SITES];
    /* The kernels that the program has looked up by name, with a hash of that for an address. */
    struct named_site kernels[NAMED_KERNELS];
};

/* What layout_to_java.c writes for it. */
/* clang-format off */
#define JOB_LAYOUT(VALUE, SIZE, AT)                                                                                    \
    VALUE(MESSAGE_ROOM) VALUE(INBOX_MESSAGES) VALUE(NAMED_SITES) VALUE(SITE_NAME_BYTES)                                  \
    SIZE(message) AT(message, length) AT(message, bytes)                                                                  \
    SIZE(named_site) AT(named_site, code_address) AT(named_site, is_named) AT(named_site, name)                        \
    AT(job, has_local_starter) AT(job, ranks_here) AT(job, ranks_elsewhere) AT(job, hosts)                             \
    AT(job, host) AT(job, has_ended) AT(job, kernels) VALUE(NAMED_KERNELS) VALUE(KERNEL_BY_NAME) AT(job, outbox_posted)          \
    AT(job, outbox_taken) AT(job, inbox_posted) AT(job, inbox_taken) AT(job, outbox) AT(job, inbox) AT(job, sites)
/* clang-format on */
