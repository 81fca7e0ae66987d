/* The interpreter's lock, at which a process's threads take turns. It is made of conditions, each with its mutex right
 * behind it, and no other wait of the interpreter's looks like that. */
#include "interpose/locks.h"
#include "runtimes/python/interpreter.h"

#include <pthread.h>

/* How far before its timed condition the lock says who holds it. */
enum { HOLDER_BEFORE = 24, IS_LOCKED_BEFORE = 16 };

static _Atomic int waiters;
static _Atomic uintptr_t timed_condition;

static _Atomic int *waiters_at(uintptr_t pc, uintptr_t condition, uintptr_t mutex, bool is_timed) {
    if (!is_in_interpreter(pc) || mutex != condition + sizeof(pthread_cond_t)) return NULL;
    if (is_timed) STORE(timed_condition, condition);
    return &waiters;
}

bool holds_up_others(uintptr_t state) {
    struct reader reader = {0};
    uint64_t condition = LOAD(timed_condition), holder, is_locked;
    return LOAD(waiters) > 0 && read_word(&reader, condition - HOLDER_BEFORE, &holder) && holder == state &&
           read_bytes(&reader, condition - IS_LOCKED_BEFORE, sizeof(int), &is_locked) && is_locked;
}

void follow_interpreter_lock(void) { waiters_for_turn = waiters_at; }
void forget_lock_waiters(void) { STORE(waiters, 0); }
