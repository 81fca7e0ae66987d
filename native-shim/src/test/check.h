/* The shim's unit tests. They link its parts directly, with shared memory of their own and no driver. */
#pragma once
#include "platform/connection.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                                               \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), exit(1)))

void add_test(void (*test)(void));

#define TEST(name)                                                                                                     \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void add_##name(void) { add_test(name); }                                      \
    static void name(void)

/* The same sequence in every test. */
uint64_t next_random(void);

/* Puts a plan in force, as the driver would. A speedup below 0 is a slowdown. */
uint64_t start_plan(uint32_t location, uint32_t caller, int speedup_percent);
