/* Leaving hand-written code: by expressions in its rules, and with no rules by rehearsing its return. */
#include "check.h"

#include "unwind/epilogue.h"
#include "unwind/expression.h"
#include "unwind/instructions.h"

/* `framed` saves the frame pointer and takes 48 bytes more; `lost` never returns. Neither is ever run. */
#if defined(__x86_64__)
__asm__(".text\n call *%rax\nstale: call framed\nafter_call: ud2\n"
        "framed: push %rbp\n sub $48, %rsp\n"
        "in_loop: vfmadd231pd 64(%rdi,%rax,8), %ymm1, %ymm4\n vpermpd $0xb1, %ymm4, %ymm4\n movabs $-1, %rbp\n"
        " vaddpd 64(%rsp), %zmm1, %zmm4\n testb $1, (%rdi)\n js 1f\n dec %rdi\n jnz in_loop\n"
        " add $48, %rsp\n pop %rbp\n ret\n1: call *%rax\n ret\n"
        "lost: jmp *%rax\n");
enum { SP_AT_ENTRY = 7 };
#else
__asm__(".text\n blr x0\nstale: bl framed\nafter_call: brk 0\n"
        "framed: stp x29, x30, [sp, -16]!\n sub sp, sp, 48\n"
        "in_loop: fmla v0.2d, v1.2d, v2.2d\n mov x29, x1\n tbnz x1, 0, 1f\n subs x0, x0, 1\n b.ne in_loop\n"
        " add sp, sp, 48\n ldp x29, x30, [sp], 16\n ret\n1: blr x0\n ret\n"
        "lost: br x0\n");
enum { SP_AT_ENTRY = 8 };
#endif
__attribute__((visibility("hidden"))) extern const char stale[], after_call[], framed[], in_loop[], lost[];

enum { SAVED_FP = 1234 };
static _Alignas(16) uintptr_t stack[8];

static bool rehearse(struct registers registers, struct frame *caller) {
    struct frame frame = frame_of(registers);
    int budget = 1000;
    return rehearse_return(&(struct reader){0}, &(struct reader){0}, &frame, caller, &budget);
}

TEST(passes_over_stale_return_addresses) {
    for (size_t i = 0; i < 6; i++) stack[i] = (uintptr_t)stale;
    stack[6] = SAVED_FP, stack[7] = (uintptr_t)after_call;
    struct registers places[] = {{(uintptr_t)in_loop, (uintptr_t)stack, 0, (uintptr_t)stale},
                                 {(uintptr_t)framed, (uintptr_t)(stack + SP_AT_ENTRY), SAVED_FP, stack[7]}};
    struct frame caller;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        CHECK(rehearse(places[i], &caller) && caller.pc == (uintptr_t)after_call);
        CHECK(sp_of(&caller) == (uintptr_t)(stack + 8) && caller.values[DWARF_FP] == SAVED_FP);
    }
    CHECK(!rehearse((struct registers){(uintptr_t)lost, (uintptr_t)stack, 0, 0}, &caller));
    stack[7] = (uintptr_t)in_loop;
    CHECK(!rehearse(places[0], &caller));
}

TEST(evaluates_expressions) {
    enum { FP = 0x70 + DWARF_FP };
    static const struct {
        uint8_t code[12];
        int64_t value;
    } CASES[] = {{{5, FP, 8, 0x06, 0x23, 8}, 50},                      /* the word at fp + 8, plus 8 */
                 {{7, 0x35, 0x32, 0x16, 0x1c, 0x09, 0xfe, 0x1e}, 6},   /* (2 - 5) * -2 */
                 {{6, 0x31, 0x32, 0x33, 0x17, 0x1c, 0x24}, 0},         /* rotated: 3 << (1 - 2) */
                 {{8, 0x37, 0x31, 0x28, 1, 0, 0x1f, 0x31, 0x24}, 14}}; /* a branch over the negation */
    stack[1] = 42;
    struct frame frame = frame_of((struct registers){.fp = (uintptr_t)stack});
    uintptr_t value;
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        CHECK(evaluate((uintptr_t)CASES[i].code, &(struct reader){0}, &frame, NULL, &value) &&
              (int64_t)value == CASES[i].value);
    static const uint8_t UNKNOWN_REGISTER[] = {2, 0x70, 0}, ENDLESS[] = {3, 0x2f, 0xfd, 0xff};
    CHECK(!evaluate((uintptr_t)UNKNOWN_REGISTER, &(struct reader){0}, &frame, NULL, &value));
    CHECK(!evaluate((uintptr_t)ENDLESS, &(struct reader){0}, &frame, &value, &value));
}

TEST(survives_any_bytes_as_code_or_expression) {
    static uint64_t bytes[64];
    for (int round = 0; round < 3000; round++) {
        for (size_t i = 0; i < COUNT_OF(bytes); i++)
            bytes[i] = next_random() & (round % 2 ? UINT64_MAX : 0x3f3f3f3f3f3f3f3f);
        struct registers registers = {(uintptr_t)bytes, (uintptr_t)stack, next_random(), 0};
        struct frame frame = frame_of(registers), caller;
        rehearse(registers, &caller);
        evaluate((uintptr_t)bytes, &(struct reader){0}, &frame, &frame.pc, &caller.pc);
    }
}
