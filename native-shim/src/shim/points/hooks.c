/* Saves the program's registers around a call into the shim. This file is compiled to use the general registers only,
 * so a visit is counted without saving the others. */
#include "points/hooks.h"

#include "platform/connection.h"

_Atomic int point_of_place[MAX_PLACES], kind_of_place[MAX_PLACES];
void (*on_timed_probe)(const struct probe *probe, const struct registers *at);
void (*on_diverted_return)(uintptr_t *slot, uintptr_t fp);

#if defined(__x86_64__)
#include <cpuid.h>

/* What a hook has on the stack. */
struct saved {
    uintptr_t fp, scratch[9], flags, return_address;
};

/* `above` is the distance from the hook's stack pointer to the program's, and `pc` that to the program's pc. With these
 * rules any unwinder gets from the shim's frames to the program's. */
__asm__(".macro save register\n push %\\register\n .cfi_adjust_cfa_offset 8\n .cfi_rel_offset \\register, 0\n.endm\n"
        ".macro load register\n pop %\\register\n .cfi_adjust_cfa_offset -8\n .cfi_restore \\register\n.endm\n"
        ".macro hook name, handler, above, pc\n"
        ".text\n.globl \\name\n.hidden \\name\n.type \\name, @function\n.balign 16\n\\name:\n"
        " .cfi_startproc\n .cfi_def_cfa_offset \\above\n .cfi_rel_offset rip, \\pc\n"
        " endbr64\n pushfq\n .cfi_adjust_cfa_offset 8\n"
        " .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp\n save \\register\n .endr\n"
        " mov %rsp, %rbp\n .cfi_def_cfa_register rbp\n"
        " mov %rsp, %rdi\n and $-16, %rsp\n cld\n call \\handler\n"
        " mov %rbp, %rsp\n .cfi_def_cfa_register rsp\n"
        " .irp register, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n load \\register\n .endr\n"
        " popfq\n .cfi_adjust_cfa_offset -8\n ret\n"
        " .cfi_endproc\n.size \\name, .-\\name\n.endm\n"
        "hook stub_hook, pass_stub, 144, 8\n"
        "hook return_hook, pass_return, 8, 0\n");

/* The registers of SSE, AVX and AVX-512, as XSAVE stores them. Nothing that the shim calls touches any other. */
enum { VECTOR_PARTS = 0xe6 };
struct vectors {
    _Alignas(64) uint8_t legacy[512];
    uint64_t header[8];
    uint8_t extended[2112];
};

/* The compact form takes a third less time. Asking the processor is slow in a virtual machine. */
static _Atomic enum { NOT_ASKED, NO_XSAVE, STANDARD_FORM, COMPACT_FORM } saving;

static void save_vectors(struct vectors *vectors) {
    /* A call of memset would use them. */
    for (size_t i = 0; i < COUNT_OF(vectors->header); i++) ((volatile uint64_t *)vectors->header)[i] = 0;
    if (LOAD(saving) == COMPACT_FORM)
        __asm__ volatile("xsavec64 %0" : "+m"(*vectors) : "a"(VECTOR_PARTS), "d"(0) : "memory");
    else
        __asm__ volatile("xsave64 %0" : "+m"(*vectors) : "a"(VECTOR_PARTS), "d"(0) : "memory");
}

static void load_vectors(const struct vectors *vectors) {
    __asm__ volatile("xrstor64 %0" : : "m"(*vectors), "a"(VECTOR_PARTS), "d"(0) : "memory");
}

/* Apart, so that counting needs little of the stack. */
__attribute__((noinline)) static void pass_timed(const struct stub *stub, const struct saved *saved) {
    struct vectors vectors;
    save_vectors(&vectors);
    uintptr_t sp = (uintptr_t)(saved + 1) + sizeof stub->unwinds_to + RED_ZONE_BYTES;
    on_timed_probe(stub->probe, &(struct registers){.pc = stub->unwinds_to, .sp = sp, .fp = saved->fp});
    load_vectors(&vectors);
}

/* The stack tells threads apart, since one that was made behind libc's back has no variables of its own. */
__attribute__((used)) static void pass_stub(const struct saved *saved) {
    const struct stub *stub = (const struct stub *)(saved->return_address & -(uintptr_t)STUB_PAGE_BYTES);
    _Atomic uint64_t *stripe = shared->visits[mix(visible_pid, (uintptr_t)saved >> 16) % VISIT_STRIPES];
    for (uint32_t left = LOAD(stub->probe->counted); left; left &= left - 1) {
        unsigned point = LOAD(point_of_place[__builtin_ctz(left)]);
        if (point < MAX_POINTS) ADD(stripe[point], 1);
    }
    if (LOAD(stub->probe->timed)) pass_timed(stub, saved);
}

__attribute__((used)) static void pass_return(struct saved *saved) {
    struct vectors vectors;
    save_vectors(&vectors);
    on_diverted_return(&saved->return_address, saved->fp);
    load_vectors(&vectors);
}

bool processor_has_hooks(void) {
    enum { XSAVE_LEAF = 0xd };
    if (LOAD(saving) == NOT_ASKED) {
        unsigned unused, features = 0, forms = 0;
        __get_cpuid(1, &unused, &unused, &features, &unused);
        __get_cpuid_count(XSAVE_LEAF, 1, &forms, &unused, &unused, &unused);
        STORE(saving, !(features & bit_OSXSAVE) ? NO_XSAVE : forms & bit_XSAVEC ? COMPACT_FORM : STANDARD_FORM);
    }
    return LOAD(saving) != NO_XSAVE;
}

bool has_shadow_stack(void) {
    uintptr_t pointer = 0;
    __asm__ volatile("rdsspq %0" : "+r"(pointer)); /* without one it does nothing */
    return pointer;
}
#else
void stub_hook(void) { __builtin_trap(); }
bool processor_has_hooks(void) { return false; }
bool has_shadow_stack(void) { return false; }
#endif
