/* The memory that the driver shares with every process of the program. This is its only definition: the build
 * derives the Java view from it. Either side may find any value scribbled on, so both check what they index with. */
#pragma once
#include "protocol/attach_layout.h"
#include "protocol/basics.h"
#include "protocol/job_layout.h"
#include "protocol/places_layout.h"

#include <stdatomic.h>
#include <stdint.h>

#define SHARED_MEMORY_VARIABLE "ROCPROFSYS_CAUSAL_REGION"            /* TOKEN:SEGMENT, with the token in hexadecimal */
#define FORBIDDEN_CALLS_VARIABLE "ROCPROFSYS_CAUSAL_FORBIDDEN_CALLS" /* see connection.h */
#define CACHE_LINE _Alignas(64)

enum {
    LAYOUT_VERSION = 1,
    SAMPLE_SIGNAL = 32, /* see handler.h */
    MAX_PROCESSES = 4096,
    MAX_MODULES = 2048,
    MAX_PATH_BYTES = 4056,
    MAX_BLOCKS = 1 << 16,
    MAX_ROWS = 1 << 19,
    MAX_POINTS = 1024,
    MAX_NAME_BYTES = 1000,
    MAX_FRAMES = 122,
    MAX_LOCATIONS = 1 << 20,
    RING_SAMPLES = 4096,
    RATE_SLOTS = 8,
    VISIT_STRIPES = 32,
    MAX_PROCESSORS = 1024,
    PLAN_SLOTS = 4,
    SYSTEM_CALLS = 512,
    FORBIDDEN_CALL_ERROR = 1000, /* in place of errno, for a call that a seccomp filter forbids */
    /* The JVM's part of frame_source_memory comes first, and the others begin here. Interpreted code is a module. */
    PYTHON_MEMORY_AT = 17 << 20,
    GO_PROGRAMS_AT = 25 << 20,
    FRAME_SOURCE_BYTES = GO_PROGRAMS_AT + (512 << 10),
    JAVA_MODULE = 1 << 14,
    PYTHON_MODULE,
    /* A code address is a module's id above an address in its file. Module 0 is code that no file holds. */
    MODULE_SHIFT = 48,
    /* Rates and shares are fractions of 1 << FRACTION_BITS. */
    FRACTION_BITS = 16,
    /* See point.open_requests. */
    OPEN_COUNT_BITS = 20,
    OPEN_TIME_SHIFT = 4,
    /* Latency buckets: each power of two is cut into 1 << BUCKET_BITS. */
    BUCKET_BITS = 5,
    LATENCY_BUCKETS = 38 << BUCKET_BITS,
};

enum sample_flag {
    SAMPLE_WAITING = 1,
    SAMPLE_DEVICE = 2,
    SAMPLE_BROKEN = 4,
    SAMPLE_FROM_PERF = 8,
    SAMPLE_SYSTEM_CALL = 16,
    SAMPLE_PAGE_FAULT = 32,
    SAMPLE_BESIDE_DEVICE = 64,  /* the thread has launched work, and not yet waited for it */
    SAMPLE_BLOCKS_OFTEN = 1024, /* perf would slow this thread too much */
    /* No stack: the thread runs in step with the tick, and its timer cannot see it. */
    SAMPLE_MISSED_TICKS = 2048,
    SAMPLE_NEW_CODE = 4096, /* no time: its frames are only to be looked up */
};
enum point_flag { POINT_READY = 1, POINT_LATENCY = 2, POINT_AUTOMATIC = 4 };
enum automatic_source {
    AUTOMATIC_KOKKOS = 1,
    AUTOMATIC_OPENMP = 2,
    AUTOMATIC_MPI = 4,
    AUTOMATIC_ROCTX = 8,
    AUTOMATIC_RCCL = 16,
    AUTOMATIC_REQUESTS = 32
};
enum module_flag { MODULE_READY = 1, MODULE_EXECUTABLE = 2 };
/* What a stack counts for, as location ids: its innermost frame in scope, the next line in scope outward, and the line
 * that took the lock which the thread holds. `marks` are those of all its frames. */
struct attribution {
    uint32_t function, line, caller, lock, marks;
};

/* The code that an experiment changes: whatever meets all the conditions that are not 0. With `has_members`, its line
 * or its function must be in the plan's set. */
struct target {
    uint32_t location, caller, lock, mark, has_members;
};

/* How it is changed, in percent. A speedup is virtual, and pauses all other code. A slowdown is real, and pauses the
 * target. Dilation serves jobs on several hosts: the virtual clock rises by that part of the time whatever runs, and
 * credit only spares a thread its part of that, so the hosts' clocks keep together without a message. */
struct instrument {
    uint32_t speedup, slowdown, dilation;
};

/* One experiment's orders. They are written before their number is published, and then stay as they are. */
struct plan {
    CACHE_LINE struct target target;
    struct instrument instrument;
    int64_t start_ns;
    int64_t start_clock_ns; /* the virtual clock then: nobody owes anything from before */
};

/* One thread's promise that the virtual clock rises from `from_ns` at `rate` for a while. Odd sequence: in flux. */
struct rate_slot {
    CACHE_LINE _Atomic uint64_t sequence;
    _Atomic uint64_t plan;
    _Atomic int64_t from_ns, start_ns, length_ns, rate;
};

/* The pause taken by the last thread that ran there. A thread that has waited for its turn carries on from that. */
struct processor {
    CACHE_LINE _Atomic int64_t taken_ns;
    _Atomic int64_t seen_ns; /* when a thread of the program last showed that it was there */
};

struct process_slot {
    _Atomic int32_t pid; /* 0: free; the driver frees it */
    _Atomic int32_t rank;
};

struct module_slot {
    _Atomic uint64_t identity; /* 0: free */
    _Atomic uint32_t flags;
    int32_t pid; /* of a process that loaded it */
    uint64_t inode;
    _Atomic uint32_t is_held; /* a futex: the driver has opened the file, or has given up */
    uint32_t unused;
    uint64_t start; /* where it lies, if it was loaded so long ago that its path may now lead to another file */
    char path[MAX_PATH_BYTES];
};

/* A piece of code that the driver has looked up. Its rows are in order, and the first starts with it. */
struct block {
    uint64_t start;
    uint32_t length, first_row, rows, unused;
};

/* Location ids for the addresses from `offset` in a block up to the next row. Function 0: out of scope. The driver
 * gives a bit of `marks` to each function whose subtree it may try, and sets it in every row of that function. */
struct row {
    uint32_t offset, function, line, inlined_at;
    _Atomic uint32_t marks;
};

struct sample {
    _Atomic uint64_t ticket; /* its place in the stream plus one, stored last */
    int64_t weight_ns;
    int32_t pid, tid; /* 0 in another pid namespace */
    uint16_t flags, depth;
    int32_t rank;
    uint64_t lock;               /* the code address that took the lock which the thread holds, or 0 */
    uint32_t woke_at;            /* the location where the thread last waited for another, or 0 */
    uint32_t task;               /* the runtime's own thread that it was running, or 0 */
    uint64_t kernel;             /* for a wait on a device, with `woke_at` as the launching line: see struct launch */
    uint64_t frames[MAX_FRAMES]; /* innermost first; return addresses less one */
};

/* What Coz's header increments in place. */
struct coz_counter {
    CACHE_LINE _Atomic uint64_t count;
    uint64_t backoff;
};

struct point {
    _Atomic uint64_t identity; /* 0: free, as are all after it */
    _Atomic uint32_t flags;
    char name[MAX_NAME_BYTES];
    struct coz_counter coz_visits, coz_begins, coz_ends;
    CACHE_LINE _Atomic uint64_t begins;
    /* One word, so that it is read whole: the open requests in the low bits, under the sum of the virtual times of
     * all ends less those of all begins. Adding open times now gives the open count's integral over time. */
    _Atomic uint64_t open_requests;
    /* Ends that have no entry among the latencies: the thread had several requests open, or none. */
    _Atomic uint64_t overlapping_ends, foreign_ends;
    _Atomic uint32_t latencies[LATENCY_BUCKETS];
};

struct counters {
    CACHE_LINE _Atomic int64_t selected_samples;
    _Atomic int64_t selected_ns, paused_ns, overshoot_ns, outside_wait_ns, work_ns, lost_samples;
    _Atomic int64_t unsampled_threads, untracked_processes, dropped_modules, dropped_points, sandboxed_processes;
};

struct shared {
    /* Written by the driver. */
    uint64_t token, version, pid_namespace;
    _Atomic uint64_t automatic; /* automatic_source bits */
    int64_t created_ns;
    uint64_t ticks_interrupt_calls; /* this kernel raises a timer's signal inside a system call */
    struct plan plans[PLAN_SLOTS];
    uint64_t members[PLAN_SLOTS][MAX_LOCATIONS / 64]; /* for each plan, a bit for each location */
    CACHE_LINE _Atomic uint64_t plan;                 /* the number of the one in force, or 0 */
    _Atomic int64_t deadline_ns;                      /* the heartbeat: past this time there is no plan */
    _Atomic int64_t perf_period_ns;
    _Atomic uint64_t report_every; /* threads report only one sample in so many, to spare the driver */
    _Atomic uint64_t table_serial; /* its lowest bit tells which list of blocks is current */
    _Atomic uint64_t block_count[2];
    CACHE_LINE _Atomic uint64_t samples_read;

    /* The virtual clock is the largest of this floor and the slots' promises. */
    CACHE_LINE _Atomic int64_t clock_floor_ns;
    _Atomic uint64_t slots_in_use;
    struct rate_slot slots[RATE_SLOTS];

    /* Written by the program's processes. */
    CACHE_LINE _Atomic uint64_t samples_claimed;
    _Atomic int64_t last_spawn_ns;
    struct counters counters;
    CACHE_LINE struct job job;
    struct processor processors[MAX_PROCESSORS];
    struct process_slot processes[MAX_PROCESSES];
    _Atomic uint8_t own_ports[1 << 16];       /* non-zero for the network ports that the program uses */
    _Atomic uint8_t listening_ports[1 << 16]; /* and for those on which it takes connections */
    struct sample samples[RING_SAMPLES];
    _Atomic uint64_t visits[VISIT_STRIPES][MAX_POINTS];
    struct point points[MAX_POINTS];
    struct module_slot modules[MAX_MODULES];
    _Atomic uint32_t module_bell;   /* a futex that changes with each new module */
    _Atomic uint32_t holds_modules; /* set by the driver whenever it answers, and cleared by whoever waited in vain */

    /* The driver's table of code, sorted by address. */
    struct block blocks[2][MAX_BLOCKS];
    struct row rows[MAX_ROWS];

    CACHE_LINE struct attachment attachment;
    CACHE_LINE struct places places;
    CACHE_LINE char frame_source_memory[FRAME_SOURCE_BYTES]; /* each runtime lays out its part */
};
