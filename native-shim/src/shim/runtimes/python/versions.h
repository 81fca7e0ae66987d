/* Where each version of CPython keeps what the shim reads. These are offsets in its structures, which stay the same
 * from a version's first release candidate on. One that a version lacks is 0. */
#pragma once
#include "protocol/basics.h"

struct python_version {
    uint8_t minor;
    bool is_free_threaded;
    /* A thread's state leads to its innermost frame, directly or through the newest entry to the evaluation loop. */
    struct {
        uint8_t frame, entry;
    } thread;
    struct {
        uint8_t frame, previous;
    } entry;
    /* Without a lock, each thread runs a copy of the bytecode. */
    struct {
        uint8_t previous, code, instruction, is_entry, owner, copy, globals, locals;
    } frame;
    struct {
        uint8_t first_line, name, file, table, bytecode, copies;
    } code;
    struct {
        uint8_t ascii, other, width_bit;
    } string;
};

/* From the text of Py_GetVersion. NULL if it is not known. */
const struct python_version *python_version(const char *text, bool is_free_threaded);
