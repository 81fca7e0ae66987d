/* Walks a thread's own stack. Async-signal-safe, but one unwinder serves only one walk at a time. */
#pragma once
#include "cfi.h"
#include "locations.h"

enum { KNOWN_ADDRESSES = 512 };

struct known_address {
    uintptr_t pc;
    uint64_t code_address;
    const struct row *row;
    struct frame_rule rule;
    uint32_t generation;
    bool is_shim;
    uint8_t unrehearsed_walks; /* for code without rules: so many more walks try the frame pointer first */
};

struct unwinder {
    uintptr_t stack_low, stack_high; /* the thread's own stack, which needs no probing; both 0 if unknown */
    struct known_address known[KNOWN_ADDRESSES];
};

struct walk {
    struct place place;
    uint64_t site;        /* tells call sites apart by their innermost few frames */
    uintptr_t place_pc;   /* of the frame that gave the place, if no frame of the shim's lay inside it */
    uintptr_t wrapper_sp; /* of the innermost frame of the shim's; 0 if there was none */
    uintptr_t last_sp;
    bool is_broken;
    bool is_placing;       /* frames further out can still change the place */
    bool is_jvms_own_wait; /* a timeout here is the JVM polling, and none that the program asked for */
    unsigned depth;
    uint64_t frames[MAX_FRAMES];
};

enum walk_extent { UNTIL_PLACED, WHOLE_STACK };

/* `interrupted` says that the first address is an instruction's own, and not a return address. */
void walk_stack(struct unwinder *unwinder, struct registers frame, bool interrupted, enum walk_extent extent,
                struct walk *walk);

/* The whole stack of a sample. Assembly may keep its frame's address in any register, and the context has them all. */
void walk_interrupted(struct unwinder *unwinder, const ucontext_t *context, struct walk *walk);

/* Appends the next frame outward. */
void add_frame(struct walk *walk, const struct known_address *known);
