/* Programs that check themselves while they are profiled. Each case works until the test makes a file named "stop". */
#pragma once
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define EXPECT(condition)                                                                                              \
    ((condition) ? (void)0 : (dprintf(2, "line %d: not so: %s\n", __LINE__, #condition), _exit(1)))

void add_case(const char *name, void (*body)(void));

#define CASE(name)                                                                                                     \
    static void case_##name(void);                                                                                     \
    __attribute__((constructor)) static void add_##name(void) { add_case(#name, case_##name); }                        \
    static void case_##name(void)

extern char **arguments;

/* Computes for roughly that long. */
void compute(long microseconds);
/* Computes, visits the point "step", and tells whether to go on. It leaves errno alone. */
bool step(long microseconds);
void *keep_stepping(void *result);

pthread_t spawn(void *(*body)(void *), void *argument);
int wait_for_child(pid_t child);
int64_t nanos_on(clockid_t clock);
