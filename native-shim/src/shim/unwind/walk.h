/* Walks a thread's own stack. Async-signal-safe, but one unwinder serves only one walk at a time. */
#pragma once
#include "unwind/cfi.h"
#include "unwind/held_locks.h"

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

struct walk {
    struct attribution attribution;
    uint64_t site;           /* tells call sites apart by their innermost few frames */
    uintptr_t attributed_pc; /* of the frame that gave the attribution, if no frame of the shim's lay inside it */
    uintptr_t wrapper_sp;    /* of the innermost frame of the shim's; 0 if there was none */
    uintptr_t last_sp;
    uint64_t lock; /* the code address that took the newest lock held, or 0 */
    bool is_broken;
    bool is_attributing; /* frames further out can still change the attribution */
    bool is_polling; /* a timeout here is a runtime looking for other threads' work, and none that the program asked for
                      */
    bool is_spinning; /* a runtime's thread is looking for work */
    uint32_t task;    /* a number for the runtime's own thread whose whole stack this is, or 0 */
    unsigned depth;
    uint64_t frames[MAX_FRAMES];
};

struct unwinder {
    uintptr_t stack_low, stack_high; /* the thread's own stack, which needs no probing; both 0 if unknown */
    struct held_locks held;
    struct walk walk; /* the last one */
    struct known_address known[KNOWN_ADDRESSES];
};

/* NULL unless the thread is being profiled. */
extern THREAD_LOCAL struct unwinder *this_unwinder;

enum walk_extent { UNTIL_ATTRIBUTED, WHOLE_STACK };

/* `interrupted` says that the first address is an instruction's own, and not a return address. */
const struct walk *walk_stack(struct unwinder *unwinder, struct registers frame, bool interrupted,
                              enum walk_extent extent);
/* The whole stack of a sample. Assembly may keep its frame's address in any register, and the context has them all. */
const struct walk *walk_interrupted(struct unwinder *unwinder, const ucontext_t *context);

/* A runtime whose frames the native walk cannot read. Its hooks run wherever a walk does. */
struct frame_source {
    /* Whether the runtime generated the code there. Code that is in no module is taken for its own too. An interpreter
     * has none. */
    bool (*is_generated)(uintptr_t pc);
    /* Adds its frames to a walk that has reached such code at `frame`, or with NULL has ended without. It also says
     * whether a wait there is polling. */
    void (*add_frames)(struct walk *walk, const struct registers *frame, bool is_sample, enum walk_extent extent);
    /* An interpreter's frames lie between the native ones. Before each of those it adds the frames that lie further in,
     * and says whether that one is its own, which is left out unless it is in scope. */
    void (*begin_walk)(void);
    bool (*interleave)(struct walk *walk, uintptr_t pc, uintptr_t sp, enum walk_extent extent);
};

void add_frame_source(const struct frame_source *source);
/* For a frame source: appends the next frame outward. */
void add_frame(struct walk *walk, uint64_t code_address);

/* Set once code has been patched. It turns a frame in a stub into the program's frame that this stands for. */
extern void (*see_through_patches)(struct frame *frame, bool interrupted);
