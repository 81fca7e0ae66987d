/* The start and end of a thread. Each folder of the shim has its own state for a thread, and this puts them together in
 * one mapping, since thread-local storage would be taken out of the program's stacks. */
#pragma once
#include "platform/kernel.h"

#include <pthread.h>

/* Once, before any of the others. */
bool prepare_threads(void);
/* For the threads that are adopted or created from now on. */
void use_breakpoints(bool is_wanted);
/* Adopts the thread from a signal handler. Returns false if it cannot be done just now. */
bool answer_summons(void);
/* Sets the thread free until it next runs the program's code. */
void resummon_this_thread(void);
void restart_thread_in_child(void);

/* pthread_create, or with `is_c11` thrd_create, for a thread that is profiled from its first instruction. */
int create_thread(const struct registers *caller, pthread_t *id, const pthread_attr_t *attributes, void *routine,
                  void *argument, bool is_c11);
