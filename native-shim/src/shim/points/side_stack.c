/* Switches to the thread's side stack, saves the program's registers there, and counts the probe's visits. */
#include "points/side_stack.h"

#include "platform/connection.h"
#include "points/points.h"

THREAD_LOCAL uintptr_t this_side_stack;
THREAD_LOCAL int32_t paced_countdown;
void (*on_switched_probe)(const struct probe *probe, const struct registers *at, struct switched *saved);

void resume_at(struct switched *saved, struct registers to) {
    struct left_behind left = *saved->left;
    left.resumes_at = to.pc;
    saved->rbp = to.fp;
    saved->left = (struct left_behind *)to.sp - 1;
    *saved->left = left;
}

#if defined(__x86_64__)

/* A walk ends here, since the time in the shim is no line's. */
__asm__(".text\n.globl switching_hook\n.hidden switching_hook\n.type switching_hook, @function\n.balign 16\n"
        "switching_hook:\n .cfi_startproc\n .cfi_undefined rip\n"
        " endbr64\n pushfq\n push %rax\n push %rcx\n"
        " mov this_side_stack@gottpoff(%rip), %rcx\n mov %fs:(%rcx), %rax\n test %rax, %rax\n jz 1f\n"
        " movq $0, %fs:(%rcx)\n xchg %rax, %rsp\n"
        " .irp register, rax, rdx, rbx, rsi, rdi, r8, r9, r10, r11, r14, rbp\n push %\\register\n .endr\n"
        " sub $264, %rsp\n"
        " .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n movaps %xmm\\n, 16*\\n(%rsp)\n .endr\n"
        " mov %rsp, %rdi\n call pass_switched\n"
        " .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n movaps 16*\\n(%rsp), %xmm\\n\n .endr\n"
        " add $264, %rsp\n"
        " .irp register, rbp, r14, r11, r10, r9, r8, rdi, rsi, rbx, rdx, rax\n pop %\\register\n .endr\n"
        " xchg %rax, %rsp\n mov this_side_stack@gottpoff(%rip), %rcx\n mov %rax, %fs:(%rcx)\n"
        "1: pop %rcx\n pop %rax\n popfq\n ret\n"
        " .cfi_endproc\n.size switching_hook, .-switching_hook\n");

__attribute__((used)) static void pass_switched(struct switched *saved) {
    const struct stub *stub = (const struct stub *)(saved->left->resumes_at & -(uintptr_t)STUB_PAGE_BYTES);
    const struct probe *probe = stub->probe;
    if (!is_connected()) return;
    for (uint32_t left = LOAD(probe->counted); left; left &= left - 1)
        visit_point(LOAD(point_of_place[__builtin_ctz(left)]));
    if (!on_switched_probe || !(LOAD(probe->timed) | LOAD(probe->returning) | LOAD(probe->event))) return;
    uintptr_t sp = (uintptr_t)(saved->left + 1) + stub->pushed_bytes;
    on_switched_probe(probe, &(struct registers){.pc = stub->unwinds_to - 1, .sp = sp, .fp = saved->rbp}, saved);
}

#else
void switching_hook(void) { __builtin_trap(); }
#endif
