/* The layout of a signal's frame on each processor, as the kernel's own signal code builds it. */
#include "platform/signal_frames.h"

/* Code may use the red zone below its stack pointer, and the saved vector registers must stay aligned. */
enum { RED_ZONE_BYTES = 128, FRAME_ALIGNMENT = 64 };

/* Returns how far the copy lies from the original. */
__attribute__((no_sanitize("address"))) static uintptr_t copy_frame(uintptr_t start, const ucontext_t *context) {
    uintptr_t end = (uintptr_t)context->uc_stack.ss_sp + context->uc_stack.ss_size;
    uintptr_t shift = (registers_of(context).sp - RED_ZONE_BYTES - end) & -(uintptr_t)FRAME_ALIGNMENT;
    for (uintptr_t at = start; at + sizeof at <= end; at += sizeof at)
        *(volatile uintptr_t *)(at + shift) = *(const uintptr_t *)at;
    return shift;
}

#if defined(__x86_64__)

enum { HAS_RESTORER = 0x04000000 };

/* Unwinders know a signal frame by these very instructions, provided that no table covers the byte before them. */
__attribute__((visibility("hidden"))) void return_from_signal(void);
__asm__(".text\n nop\nreturn_from_signal:\n movq $15, %rax\n syscall\n");

struct kernel_action kernel_action_of(signal_handler *handler, int flags, uint64_t mask) {
    return (struct kernel_action){handler, (unsigned)flags | HAS_RESTORER, return_from_signal, mask};
}

/* The frame is the return address, the context, the signal's details and the vector registers. */
void redeliver_on_interrupted_stack(signal_handler *handler, int number, siginfo_t *info, ucontext_t *context) {
    uintptr_t start = (uintptr_t)context - sizeof(void *), shift = copy_frame(start, context);
    ucontext_t *copy = (ucontext_t *)((uintptr_t)context + shift);
    if (copy->uc_mcontext.fpregs) copy->uc_mcontext.fpregs = (fpregset_t)((uintptr_t)copy->uc_mcontext.fpregs + shift);
    __asm__ volatile("mov %0, %%rsp\n jmp *%1"
                     :
                     : "c"(start + shift), "a"(handler), "D"(number), "S"((uintptr_t)info + shift), "d"(copy)
                     : "memory");
    __builtin_unreachable();
}

#else

/* Unwinders know a signal frame by these very instructions, provided that no table covers the word before them. */
__attribute__((visibility("hidden"))) void return_from_signal(void);
__asm__(".text\n nop\nreturn_from_signal:\n mov x8, 139\n svc 0\n");

struct kernel_action kernel_action_of(signal_handler *handler, int flags, uint64_t mask) {
    return (struct kernel_action){handler, (unsigned)flags, NULL, mask};
}

/* The frame is the signal's details, the context, and registers that did not fit, to which one record points. */
void redeliver_on_interrupted_stack(signal_handler *handler, int number, siginfo_t *info, ucontext_t *context) {
    uintptr_t shift = copy_frame((uintptr_t)info, context);
    ucontext_t *copy = (ucontext_t *)((uintptr_t)context + shift);
    for (struct _aarch64_ctx *record = (struct _aarch64_ctx *)copy->uc_mcontext.__reserved; record->magic;
         record = (struct _aarch64_ctx *)((char *)record + record->size))
        if (record->magic == EXTRA_MAGIC) ((struct extra_context *)record)->datap += shift;
    register uintptr_t x0 __asm__("x0") = (uintptr_t)number, x1 __asm__("x1") = (uintptr_t)info + shift;
    register uintptr_t x2 __asm__("x2") = (uintptr_t)copy, x3 __asm__("x3") = (uintptr_t)return_from_signal;
    register uintptr_t x4 __asm__("x4") = registers_of(context).fp, x16 __asm__("x16") = (uintptr_t)handler;
    __asm__ volatile("mov sp, x1\n mov x30, x3\n mov x29, x4\n br x16"
                     :
                     : "r"(x0), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x16)
                     : "memory");
    __builtin_unreachable();
}

#endif

uint64_t change_signal_mask(int how, uint64_t signals) {
    uint64_t old = 0;
    KERNEL(SYS_rt_sigprocmask, how, &signals, &old, sizeof signals);
    return old;
}

void take_default_action(int number) {
    KERNEL(SYS_rt_sigaction, number, &(struct kernel_action){0}, NULL, sizeof(uint64_t));
    KERNEL(SYS_tgkill, KERNEL(SYS_getpid), KERNEL(SYS_gettid), number);
}
