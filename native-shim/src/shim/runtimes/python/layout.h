/* The part of the shared memory for Python programs. */
#pragma once
#include "protocol/layout.h"

enum {
    /* Python code is a module of its own. An address in it is a code object's number above an offset in its bytecode.
     */
    PYTHON_CODE_SHIFT = 24,
    INTERPRETER_LOCK_CODE = 0, /* stands for the interpreter's lock */
    MAX_PYTHON_CODES = 1 << 16,
    MAX_PYTHON_COMMANDS = 64,
    PYTHON_TEXT_BYTES = 7 << 20,
    PYTHON_VERSION_BYTES = 32,
};

/* A copy of a code object, as the interpreter had it. Its name, its file's name and its line table follow, and a
 * character of the first two is as wide as they need. */
struct python_code {
    uint32_t minor_version, first_line, name_bytes, name_width, file_bytes, file_width, table_bytes;
};

/* A text is given by its offset in `text` plus one, and is 0 until it is written. */
struct python {
    _Atomic uint64_t process_count, text_used, dropped_codes;
    char unknown_version[PYTHON_VERSION_BYTES];
    _Atomic uint8_t is_interpreter[MAX_MODULES];
    _Atomic uint32_t commands[MAX_PYTHON_COMMANDS]; /* of the first processes, a word to a line */
    _Atomic uint64_t identities[MAX_PYTHON_CODES];  /* by content, so all processes give a function one number */
    _Atomic uint32_t codes[MAX_PYTHON_CODES];
    _Alignas(8) char text[PYTHON_TEXT_BYTES];
};

_Static_assert(PYTHON_MEMORY_AT + sizeof(struct python) <= GO_PROGRAMS_AT, "Python's part does not fit");
static inline struct python *python_memory(struct shared *memory) {
    return (struct python *)(memory->frame_source_memory + PYTHON_MEMORY_AT);
}

/* clang-format off */
#define PYTHON_LAYOUT(VALUE, SIZE, AT)                                                                                 \
    VALUE(PYTHON_MODULE) VALUE(PYTHON_CODE_SHIFT) VALUE(INTERPRETER_LOCK_CODE) VALUE(MAX_PYTHON_CODES)                 \
    VALUE(MAX_PYTHON_COMMANDS) VALUE(PYTHON_TEXT_BYTES) VALUE(PYTHON_VERSION_BYTES) VALUE(PYTHON_MEMORY_AT)            \
    AT(python, process_count) AT(python, dropped_codes) AT(python, unknown_version) AT(python, is_interpreter)         \
    AT(python, commands) AT(python, codes) AT(python, text)                                                            \
    SIZE(python_code) AT(python_code, minor_version) AT(python_code, first_line) AT(python_code, name_bytes)           \
    AT(python_code, name_width) AT(python_code, file_bytes) AT(python_code, file_width) AT(python_code, table_bytes)
/* clang-format on */
