/* This process's connection to the driver. */
#pragma once
#include "layout.h"
#include "platform.h"

/* Valid once attached. */
extern struct region *region;
/* 0 in a pid namespace other than the driver's. */
extern int visible_pid;
/* Once MPI is initialised; otherwise -1. */
extern int process_rank;

/* An environment variable, or NULL. */
const char *variable(const char *name);

/* Attaches on first use, since another library's constructor may call us before ours runs. Does not allocate. */
bool attach(void);
bool is_attached(void);
/* It has tried and failed, or has stopped. */
bool is_alone(void);
/* Before a seccomp filter that forbids what the shim needs: the process runs on unprofiled. */
void stop_profiling(void);

/* A child of vfork shares our memory, but not our signal handlers or timers. */
bool in_borrowed_memory(void);

bool is_program_process(int pid);

/* Tells the driver that a process may be about to attach. */
void announce_spawn(void);
