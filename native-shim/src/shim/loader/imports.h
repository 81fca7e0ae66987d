/* Rewrites the import tables of the program's libraries, always by what the loader would have bound without the shim:
 * the definition of the right version, in the library's own search scope. Not for signal handlers, and only where the
 * loader cannot run meanwhile.
 *
 * That is how functions of libraries that a program may or may not have are wrapped. Exporting such names instead would
 * make programs believe in a library that is absent, and could tie two copies of one together. */
#pragma once
#include "loader/forwarding.h"

/* An exported wrapper has no version and calls one function. Imports that meant another go round it from now on, and
 * those that meant that one but search their own scope first go through it. For libraries new since the last call. */
void correct_imports_of_wrappers(void);

struct redirection {
    const char *name;
    void *wrapper;
    void **real; /* set to the first definition; imports that mean another are left alone */
};

/* Moves on to the libraries that have been loaded since the last call; returns whether there are any. */
bool find_new_libraries(void);
/* In those libraries. Returns whether any of the functions exists. */
bool redirect_imports(const struct redirection *redirections, size_t count);

/* Undoes all of that in a process that was attached to. Async-signal-safe, unless a library is being unloaded. */
void restore_imports(void);
