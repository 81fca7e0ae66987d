/* What the driver and the shim tell each other about a process that was already running. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

/* Our own libraries are opened by a descriptor's number after this. The loader keeps the path, and the second slash
 * tells it from any of the program's. */
#define HANDED_OVER "//proc/self/fd/"

enum { MAX_RUNTIME_FILES = 4, FORBIDDEN_CALL_WORDS = 8 };

/* The driver writes these on the stack of the thread that it has borrowed. Descriptors are the process's own. */
struct attach_orders {
    int32_t pid;    /* as the driver sees it */
    int32_t memory; /* the shared memory */
    int32_t runtime_file_count, runtime_files[MAX_RUNTIME_FILES];
    uint64_t forbidden_calls[FORBIDDEN_CALL_WORDS]; /* a bit for each */
};

enum attach_result { ATTACH_DONE, ATTACH_BUSY, ATTACH_TAKEN, ATTACH_FAILED };

struct attachment {
    _Atomic int64_t lease_ns;    /* past this time, each process detaches itself at its next sample */
    _Atomic uint64_t departures; /* how many have done so */
};

/* clang-format off */
#define ATTACH_LAYOUT(VALUE, SIZE, AT)                                                                                 \
    VALUE(ATTACH_DONE) VALUE(ATTACH_BUSY) VALUE(ATTACH_TAKEN) SIZE(attach_orders) AT(attach_orders, pid)               \
    AT(attach_orders, memory) AT(attach_orders, runtime_file_count) AT(attach_orders, runtime_files)                   \
    AT(attach_orders, forbidden_calls) AT(attachment, lease_ns) AT(attachment, departures)
/* clang-format on */
