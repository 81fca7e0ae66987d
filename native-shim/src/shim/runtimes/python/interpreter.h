/* The process's Python interpreter, and what the files of this folder offer each other. */
#pragma once
#include "loader/modules.h"
#include "loader/symbols.h"
#include "runtimes/python/layout.h"
#include "runtimes/python/versions.h"
#include "unwind/walk.h"

/* Set once, before any of the functions below is used. */
extern struct interpreter {
    const struct python_version *version;
    const struct link_map *library;
    struct module module;
    uintptr_t code_type, loop_start, loop_end; /* the last two of the evaluation loop */
    void *(*state_of_thread)(void);
} interpreter;

static inline bool is_in_interpreter(uintptr_t pc) {
    return pc - interpreter.module.start < interpreter.module.end - interpreter.module.start;
}

/* These are async-signal-safe. */
extern const struct frame_source PYTHON_FRAMES;
/* Room in the shared text, or NULL. Its offset plus one goes to `reference`. */
char *claim_text(size_t bytes, uint32_t *reference);
/* The number under which the driver finds a copy of the code object; 0 if that is none, or cannot be copied. The
 * members of one that `is_alive` are read without asking. */
uint32_t number_of_code(uintptr_t code, bool is_alive);
/* Whether the thread with this state holds the interpreter's lock while another waits for it. */
bool holds_up_others(uintptr_t state);

void follow_interpreter_lock(void);
void forget_lock_waiters(void);

/* The places that the user has named: in an interpreter that is about to start, and in one that runs. */
void count_places_from_start(void);
void count_places_from_now(void);
