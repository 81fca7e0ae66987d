/* Wraps functions of libraries that a program may or may not have, by rewriting its import tables. Exporting such
 * names instead would make programs believe in a library that is absent, and could tie two copies of one together. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct redirection {
    const char *name;
    void *wrapper;
    void **real; /* set to what the program would have called */
};

/* In every library loaded now. Returns whether any of the functions exists. Not for signal handlers. */
bool redirect_imports(const struct redirection *redirections, size_t count);
