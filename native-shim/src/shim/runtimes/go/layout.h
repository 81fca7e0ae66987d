/* The part of the shared memory for programs in Go. A process takes a slot for its executable, and the driver fills it
 * in. Addresses are the file's own. */
#pragma once
#include "protocol/layout.h"

enum { MAX_GO_PROGRAMS = 128, MAX_GO_HOOKS = 20, MAX_GO_LANDMARKS = 24 };

/* What passing a patched instruction of the runtime means. */
enum go_event {
    GO_RESUMES = 1, /* the thread is about to run a goroutine */
    GO_LEAVES,      /* it goes from one to the scheduler */
    GO_READIES,     /* it makes one runnable */
    GO_SIGNALS,     /* the goroutine does something else that another may be waiting for */
    GO_POLLS,       /* it is about to wait for a descriptor */
    GO_SLEEPS,      /* it enters time.Sleep */
    GO_HAS_SLEPT,   /* it is about to return from there */
    GO_MARKS,       /* it calls our Go package */
};

/* What a function on the stack means. */
enum go_role {
    GO_SEEKS_WORK = 1,
    GO_AWAITS_PEER = 2,    /* on a channel or a condition */
    GO_CALLS_VDSO = 4,     /* on the thread's own stack, and only the frame pointer leads back */
    GO_ENDS_GOROUTINE = 8, /* the outermost frame of each */
    GO_ENDS_STACK = 16,    /* the last two mostly come from the function's own flags */
    GO_SWITCHES_STACK = 32,
};

enum go_answer { GO_UNANSWERED, GO_DESCRIBED, GO_UNKNOWN };

struct go_hook {
    uint64_t address;
    uint32_t event;
    uint32_t return_offset; /* from the stack pointer there to the function's return address */
    struct patch patch;
};

struct go_landmark {
    uint32_t entry; /* from the start of the text */
    uint32_t role;
};

struct go_program {
    _Atomic uint32_t module; /* 0: free, as are all after it */
    _Atomic uint32_t answer;
    _Atomic uint32_t is_unfollowed; /* some process could not patch the scheduler */
    int32_t g_offset;               /* from the thread pointer to the current g */
    uint32_t curg_offset;           /* in the runtime's struct m */
    uint32_t flags_offset;          /* in a function's record */
    uint64_t table, text;
    struct go_landmark landmarks[MAX_GO_LANDMARKS];
    struct go_hook hooks[MAX_GO_HOOKS]; /* in the order of their events */
};

_Static_assert(GO_PROGRAMS_AT + MAX_GO_PROGRAMS * sizeof(struct go_program) <= FRAME_SOURCE_BYTES,
               "Go's part does not fit");

static inline struct go_program *go_programs(struct shared *memory) {
    return (struct go_program *)(memory->frame_source_memory + GO_PROGRAMS_AT);
}

/* clang-format off */
#define GO_LAYOUT(VALUE, SIZE, AT)                                                                                     \
    VALUE(MAX_GO_PROGRAMS) VALUE(MAX_GO_HOOKS) VALUE(MAX_GO_LANDMARKS) VALUE(GO_PROGRAMS_AT) VALUE(GO_RESUMES)         \
    VALUE(GO_LEAVES) VALUE(GO_READIES) VALUE(GO_SIGNALS) VALUE(GO_POLLS) VALUE(GO_SLEEPS) VALUE(GO_HAS_SLEPT)          \
    VALUE(GO_MARKS) VALUE(GO_SEEKS_WORK) VALUE(GO_AWAITS_PEER) VALUE(GO_CALLS_VDSO) VALUE(GO_ENDS_GOROUTINE)           \
    VALUE(GO_SWITCHES_STACK) VALUE(GO_DESCRIBED) VALUE(GO_UNKNOWN)                                                     \
    SIZE(go_hook) AT(go_hook, address) AT(go_hook, event) AT(go_hook, return_offset) AT(go_hook, patch)                \
    SIZE(go_landmark) AT(go_landmark, entry) AT(go_landmark, role)                                                     \
    SIZE(go_program) AT(go_program, module) AT(go_program, answer) AT(go_program, is_unfollowed)                       \
    AT(go_program, g_offset) AT(go_program, curg_offset) AT(go_program, flags_offset) AT(go_program, table)            \
    AT(go_program, text) AT(go_program, landmarks) AT(go_program, hooks)
/* clang-format on */
