/* Reads the table by which Go's runtime unwinds its own stacks. Async-signal-safe. */
#pragma once
#include "loader/modules.h"
#include "runtimes/go/layout.h"

/* What is known of one instruction. */
struct go_code {
    uint32_t return_offset; /* from the stack pointer to the return address */
    uint32_t roles;
};

/* False if the description leads to no such table in that module. Nothing is Go's code until it has succeeded. */
bool use_function_table(const struct go_program *program, const struct module *executable);

/* False for code that Go's toolchain did not make. */
bool find_go_code(uintptr_t pc, struct go_code *code);
/* The start of the function around some of Go's code. */
uintptr_t go_function_at(uintptr_t pc);
