/* The kernel's side of a signal: the action as the kernel takes it, and the frame that it pushes for a handler. A frame
 * holds all that the return from the handler needs, so a copy of it on another stack serves as well. */
#pragma once
#include "platform/kernel.h"

#include <signal.h>

typedef void signal_handler(int number, siginfo_t *info, void *context);

struct kernel_action {
    signal_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

struct kernel_action kernel_action_of(signal_handler *handler, int flags, uint64_t mask);

/* The signals that were blocked before the handler began. */
static inline uint64_t mask_in(const ucontext_t *context) { return *(const uint64_t *)&context->uc_sigmask; }

static inline bool is_in_signal_stack(const ucontext_t *context, uintptr_t address) {
    return address - (uintptr_t)context->uc_stack.ss_sp < context->uc_stack.ss_size;
}

/* Whether the kernel switched to the signal stack for this frame. */
static inline bool has_entered_signal_stack(const ucontext_t *context) {
    return is_in_signal_stack(context, (uintptr_t)context) && !is_in_signal_stack(context, registers_of(context).sp);
}

/* Whether the kernel called the handler whose frame address this is, and not another handler that passes a signal on.
 */
static inline bool is_signal_frame(const ucontext_t *context, const void *frame_address) {
    return context == context_in_signal_frame((uintptr_t)frame_address);
}

/* Leaves the signal stack that the frame has entered, and calls the handler as if there had been none. */
_Noreturn void redeliver_on_interrupted_stack(signal_handler *handler, int number, siginfo_t *info,
                                              ucontext_t *context);

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/* Returns the mask as it was. */
uint64_t change_signal_mask(int how, uint64_t signals);

/* From a handler: lets the signal end the program as if nobody had caught it. */
void take_default_action(int number);
