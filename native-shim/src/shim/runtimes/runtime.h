/* A runtime is a library whose calls or frames the shim follows if the program has it. Each registers itself in a
 * section that the linker gathers, so no other part of the shim names one. */
#pragma once
#include "protocol/basics.h"

struct runtime {
    /* Looks for the library, and wraps the calls that the newly loaded libraries make to it. */
    void (*follow)(void);
    bool needs_no_driver;
};

#define RUNTIME(...) __attribute__((used, section("runtimes"))) static const struct runtime REGISTERED = {__VA_ARGS__};
