/* The processor and the kernel, reached without libc. Nothing here touches errno, takes a lock, is a cancellation
 * point or can be intercepted by another preloaded library, and so the same holds for all that is built on it. */
#pragma once
#include "protocol/layout.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

/* What unwinding needs of a frame. `link` is the return address where it may still be in a register. */
struct registers {
    uintptr_t pc, sp, fp, link;
};

/* The frame that called the current function, which must keep a frame pointer. */
#define CALLER                                                                                                         \
    (&(const struct registers){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),               \
                               *(const uintptr_t *)__builtin_frame_address(0), 0})

/* A negative errno value on failure. A call that has been forbidden is not made, and has an error of its own. */
long kernel_call(long number, long a, long b, long c, long d, long e, long f);
void forbid(long number);
bool is_forbidden(long number);
#define KERNEL_ARGUMENTS(n, a, b, c, d, e, f, ...) n, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)
#define KERNEL(...) kernel_call(KERNEL_ARGUMENTS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0))

/* The function of this name in the vDSO reads clocks without a system call. */
extern const char FAST_CLOCK_NAME[];
void use_fast_clock(void *function);
/* 0 when the clock cannot be read. */
int64_t clock_ns(clockid_t clock);
static inline int64_t now_ns(void) { return clock_ns(CLOCK_MONOTONIC); }

/* What this thread has done so far. Sectors are 512 bytes that it read from a disk, or wrote for one. */
struct usage {
    int64_t blocks, page_faults, sectors;
};

struct usage thread_usage(void);

bool page_is_readable(uintptr_t address);
void run_on_stack(void *top, void (*function)(void *), void *argument);

struct registers registers_of(const ucontext_t *context);
/* The registers saved by the signal frame whose trampoline runs with this stack pointer. */
const ucontext_t *context_in_signal_frame(uintptr_t sp);
bool follows_spin_hint(const ucontext_t *context);
/* Whether the signal came at the end of a system call, or in one that will be restarted. */
bool was_in_system_call(const ucontext_t *context);
/* The first four, if the signal came as a system call returned and the registers still hold them. */
bool arguments_of_last_call(const ucontext_t *context, long arguments[4]);

#if defined(__x86_64__)
enum { DWARF_FP = 6, DWARF_SP = 7 };
static inline void relax(void) { __builtin_ia32_pause(); }
static inline uintptr_t thread_pointer(void) {
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}
#elif defined(__aarch64__)
enum { DWARF_FP = 29, DWARF_SP = 31 };
static inline void relax(void) { __asm__ volatile("yield"); }
static inline uintptr_t thread_pointer(void) { return (uintptr_t)__builtin_thread_pointer(); }
#else
#error "only x86-64 and aarch64 are supported"
#endif

/* Saturates, since programs ask to wait for ever by giving the largest time. */
static inline int64_t nanos_of(const struct timespec *time) {
    return clamp(time->tv_sec, -1, INT64_MAX / SECOND / 2) * SECOND + clamp(time->tv_nsec, 0, SECOND);
}

static inline struct timespec timespec_of(int64_t nanos) {
    return (struct timespec){.tv_sec = nanos / SECOND, .tv_nsec = nanos % SECOND};
}
