/* This process's executable and libraries. Interposing dlopen would change whose run path it searches, so a library
 * is noticed when its start-up code runs, or else when an address first turns up in it. Async-signal-safe. */
#pragma once
#include "platform/memory.h"

struct module {
    uintptr_t start, end, bias, unwind_index;
    struct reader tables; /* what may be read without probing: nothing, if the library can be unloaded */
    uint32_t id;          /* the same in every process and for every load; 0 if the shared list is full */
    bool is_shim;
};

void list_initial_modules(void);
/* The same for a driver that has attached, which is not waited for. Call it under the loader's lock. */
bool list_modules_anew(void);
/* Call it under the loader's lock, before dlopen returns and the program can delete the file. Like
 * list_initial_modules, it waits until the driver has opened every file that is new to it. */
void list_opened_libraries(void);
bool find_module(uintptr_t pc, struct module *found);

/* Whether it lies in the read-only data of a module that is never unloaded. */
bool is_constant(const void *address);

void search_for_new_libraries(void);
/* 0 if this process has not listed the module. */
uintptr_t address_in_process(uint64_t code_address);
/* Changes whenever that answer may. */
uint64_t module_list_version(void);

/* Changes whenever an address may have come to mean something else. */
uint32_t module_generation(void);
bool is_unloading(void);
