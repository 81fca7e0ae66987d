/* This process's connection to the driver: the shared memory, which an environment variable leads to, and the process's
 * entry in it. Async-signal-safe. */
#pragma once
#include "platform/kernel.h"
#include "protocol/plan.h"

/* 0 in a pid namespace other than the driver's. */
extern int visible_pid;
/* In a parallel job, once its runtime has said; otherwise -1. */
extern int process_rank;

/* The shim was not preloaded: a driver has attached to the running process, and may come and go. */
extern bool was_loaded_late;
/* Changes with each such driver. What a thread has learned holds for one connection. */
extern _Atomic uint32_t connection_number;

/* Returns where the digits end. */
const char *parse_number(const char *text, unsigned base, uint64_t *value);
/* An environment variable, or NULL. */
const char *variable(const char *name);

/* Connects on first use, since another library's constructor may call us before ours runs. */
bool connect_to_driver(void);
/* To the memory that `shared` now leads to, under the process id that the driver sees. */
void connect_late(int pid);
bool is_connected(void);
/* It has tried and failed, or has disconnected. */
bool is_alone(void);
/* The process runs on unprofiled. The memory stays mapped, since a thread may be using it. */
void disconnect(void);

/* Timers and breakpoints are counted, since their signal would kill once its handler has gone. None may be made unless
 * the first of these returns true. A child inherits none. */
bool open_signal_source(void);
void close_signal_source(void);
bool has_signal_sources(void);
void forget_signal_sources(void);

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
