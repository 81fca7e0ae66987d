/* The parts of a process's start that are the same whether the shim was preloaded or came later. */
#pragma once
#include <stdbool.h>

/* Once. Returns false under a C library other than glibc. */
bool prepare_process(void);
/* Wraps the calls that new libraries make to the runtimes. Only where the loader cannot run meanwhile. */
void follow_new_libraries(void);
