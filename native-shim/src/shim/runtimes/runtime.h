/* A runtime is a library whose calls or frames the shim follows if the program has it. Each registers itself in a
 * section that the linker gathers, so no other part of the shim names one. */
#pragma once
#include "protocol/layout.h"

struct runtime {
    /* Looks for the library, and wraps the calls that the newly loaded libraries make to it. */
    void (*follow)(void);
    /* Whether the program will make threads without libc, and take the thread pointer for itself. */
    bool (*rules_out_profiling)(void);
    bool needs_no_driver;
    bool can_start_late; /* its wrappers need not have seen the library start */
    /* For a process that was attached to. The orders' files are closed after the first. The second runs in a handler.
     */
    void (*attach)(const struct attach_orders *orders);
    void (*detach)(void);
    void (*after_fork)(void); /* in the child */
};

extern const struct runtime __start_runtimes[] __attribute__((visibility("hidden"))),
    __stop_runtimes[] __attribute__((visibility("hidden")));

#define RUNTIME(...)                                                                                                   \
    __attribute__((used, section("runtimes"), aligned(sizeof(void *)))) static const struct runtime REGISTERED = {     \
        __VA_ARGS__};
