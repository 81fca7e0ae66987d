/* The way from patched code into the shim where a runtime gives that code small stacks of its own. The hook needs 40
 * bytes there, and no red zone may be in use. Only x86-64 has it. */
#pragma once
#include "points/hooks.h"

/* What the hook leaves on the program's stack. */
struct left_behind {
    uintptr_t rcx, rax, flags, resumes_at;
};

/* The program's registers. It goes on with whatever they hold when the handler returns. */
struct switched {
    uint8_t vectors[16][16];
    uintptr_t unused, rbp, r14, r11, r10, r9, r8, rdi, rsi, rbx, rdx;
    struct left_behind *left;
};

/* The top of the thread's side stack. It is 0 if there is none or it is in use, and a hook then does nothing. */
extern THREAD_LOCAL uintptr_t this_side_stack;
/* A paced patch counts this down, and calls its hook only once it is negative. */
extern THREAD_LOCAL int32_t paced_countdown;

void switching_hook(void);

/* For all but plain visits. `at` is where the patched instruction stands. Only the low halves of the first sixteen
 * vector registers are kept. */
extern void (*on_switched_probe)(const struct probe *probe, const struct registers *at, struct switched *saved);

/* Makes the program go on at `to`, and not at the patched instruction. What lies below the new stack pointer is lost.
 */
void resume_at(struct switched *saved, struct registers to);
