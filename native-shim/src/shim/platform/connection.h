/* This process's connection to the driver: the shared memory, which an environment variable leads to, and the process's
 * entry in it. Async-signal-safe. */
#pragma once
#include "platform/kernel.h"
#include "protocol/plan.h"

/* 0 in a pid namespace other than the driver's. */
extern int visible_pid;
/* In a parallel job, once its runtime has said; otherwise -1. */
extern int process_rank;

/* An environment variable, or NULL. */
const char *variable(const char *name);

/* Connects on first use, since another library's constructor may call us before ours runs. */
bool connect_to_driver(void);
bool is_connected(void);
/* It has tried and failed, or has disconnected. */
bool is_alone(void);
/* The process runs on unprofiled. The memory stays mapped, since a thread may be using it. */
void disconnect(void);

/* In the child of a fork. */
void register_process(void);
/* A child of vfork shares our memory, but not our signal handlers or timers. */
bool in_borrowed_memory(void);
bool is_program_process(int pid);
/* Tells the driver that a process may be about to connect. */
void announce_spawn(void);

/* A seccomp filter outlives an exec, so the calls that it forbids are listed in the environment for the next program.
 */
void list_forbidden_calls(void);
/* Without any one of these a process cannot be profiled. The list ends with -1. */
extern const long NEEDED_CALLS[];
