#include "check.h"

#include "unwind/spin_loops.h"

/* Loops that are only looked at, and never run. */
__attribute__((visibility("hidden"))) extern const char watches_flag[], watches_flag_end[], follows_list[],
    counts_down[];

#if defined(__x86_64__)
__asm__(".text\n"
        "watches_flag: movzbl (%rdi,%rsi), %eax; and $1, %eax\n"
        "watches_flag_end: test %eax, %eax; je watches_flag; ret\n"
        "follows_list: mov (%rdi), %rdi; test %rdi, %rdi; jne follows_list; ret\n"
        "counts_down: cmp (%rdi), %esi; dec %esi; jne counts_down; ret\n");
#else
__asm__(".text; .balign 4\n"
        "watches_flag: ldar w1, [x0]\n"
        "watches_flag_end: cbz w1, watches_flag; ret\n"
        "follows_list: ldr x0, [x0]; cbnz x0, follows_list; ret\n"
        "counts_down: ldr w2, [x0]; subs w1, w1, 1; b.ne counts_down; ret\n");
#endif

TEST(only_a_loop_that_does_the_same_in_every_pass_is_a_wait) {
    CHECK(is_in_spin_loop((uintptr_t)watches_flag) && is_in_spin_loop((uintptr_t)watches_flag_end));
    CHECK(!is_in_spin_loop((uintptr_t)follows_list) && !is_in_spin_loop((uintptr_t)counts_down));
}
