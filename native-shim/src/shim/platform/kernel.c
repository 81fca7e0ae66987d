/* The few instructions that differ between x86-64 and aarch64, and the system calls that are built on them. */
#include "platform/kernel.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>

enum { SMALLEST_PAGE = 4096 };

static int (*fast_clock)(clockid_t, struct timespec *);
static _Atomic uint64_t forbidden[SYSTEM_CALLS / 64];

static bool follows_instruction(uintptr_t pc, const unsigned char *bytes, size_t length) {
    if (pc % SMALLEST_PAGE < length || !page_is_readable(pc)) return false;
    for (size_t i = 0; i < length; i++)
        if (((const unsigned char *)(pc - length))[i] != bytes[i]) return false;
    return true;
}

#if defined(__x86_64__)
const char FAST_CLOCK_NAME[] = "__vdso_clock_gettime";
static const unsigned char SPIN_HINT[] = {0xf3, 0x90}, SYSTEM_CALL[] = {0x0f, 0x05};

static long enter_kernel(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

__asm__(".text\n.globl run_on_stack\n.hidden run_on_stack\n.type run_on_stack, @function\nrun_on_stack:\n"
        ".cfi_startproc\n push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset 6, -16\n mov %rsp, %rbp\n"
        " .cfi_def_cfa_register 6\n mov %rdi, %rsp\n mov %rdx, %rdi\n call *%rsi\n leave\n .cfi_def_cfa 7, 8\n ret\n"
        ".cfi_endproc\n.size run_on_stack, .-run_on_stack\n");

struct registers registers_of(const ucontext_t *context) {
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct registers){.pc = saved[REG_RIP], .sp = saved[REG_RSP], .fp = saved[REG_RBP]};
}

const ucontext_t *context_in_signal_frame(uintptr_t sp) { return (const ucontext_t *)sp; }
bool arguments_of_last_call(const ucontext_t *context, long arguments[4]) {
    static const int REGISTERS[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10};
    const greg_t *saved = context->uc_mcontext.gregs;
    for (size_t i = 0; i < COUNT_OF(REGISTERS); i++) arguments[i] = saved[REGISTERS[i]];
    return saved[REG_RCX] == saved[REG_RIP]; /* the instruction leaves its return address there */
}
#else
const char FAST_CLOCK_NAME[] = "__kernel_clock_gettime";
static const unsigned char SPIN_HINT[] = {0x3f, 0x20, 0x03, 0xd5}, SYSTEM_CALL[] = {0x01, 0x00, 0x00, 0xd4};

static long enter_kernel(long number, long a, long b, long c, long d, long e, long f) {
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}

__asm__(".text\n.globl run_on_stack\n.hidden run_on_stack\n.type run_on_stack, %function\nrun_on_stack:\n"
        ".cfi_startproc\n stp x29, x30, [sp, -16]!\n .cfi_def_cfa_offset 16\n .cfi_offset 29, -16\n"
        " .cfi_offset 30, -8\n mov x29, sp\n .cfi_def_cfa_register 29\n mov sp, x0\n mov x0, x2\n blr x1\n"
        " mov sp, x29\n ldp x29, x30, [sp], 16\n .cfi_def_cfa 31, 0\n ret\n"
        ".cfi_endproc\n.size run_on_stack, .-run_on_stack\n");

struct registers registers_of(const ucontext_t *context) {
    const mcontext_t *saved = &context->uc_mcontext;
    return (struct registers){.pc = saved->pc, .sp = saved->sp, .fp = saved->regs[29], .link = saved->regs[30]};
}

const ucontext_t *context_in_signal_frame(uintptr_t sp) { return (const ucontext_t *)(sp + sizeof(siginfo_t)); }
/* The result takes the first one's place. */
bool arguments_of_last_call(const ucontext_t *context, long arguments[4]) {
    (void)context;
    arguments[0] = -1;
    return false;
}
#endif

void forbid(long number) {
    atomic_fetch_or(&forbidden[number / 64], UINT64_C(1) << number % 64);
    if (number == SYS_clock_gettime) fast_clock = NULL; /* it may fall back on the system call */
}

bool is_forbidden(long number) { return number < SYSTEM_CALLS && LOAD(forbidden[number / 64]) >> number % 64 & 1; }

long kernel_call(long number, long a, long b, long c, long d, long e, long f) {
    return is_forbidden(number) ? -FORBIDDEN_CALL_ERROR : enter_kernel(number, a, b, c, d, e, f);
}

void use_fast_clock(void *function) { fast_clock = function; }

int64_t clock_ns(clockid_t clock) {
    struct timespec time = {0};
    int (*read_clock)(clockid_t, struct timespec *) = fast_clock;
    if (read_clock)
        read_clock(clock, &time);
    else
        KERNEL(SYS_clock_gettime, clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

struct usage thread_usage(void) {
    struct rusage usage = {0};
    KERNEL(SYS_getrusage, RUSAGE_THREAD, &usage);
    return (struct usage){usage.ru_nvcsw, usage.ru_minflt + usage.ru_majflt, usage.ru_inblock + usage.ru_oublock};
}

/* The kernel copies the set in before it looks at the invalid first argument, so nothing changes either way. */
bool page_is_readable(uintptr_t address) {
    uintptr_t page = address & ~(uintptr_t)(SMALLEST_PAGE - 1);
    return page && KERNEL(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) == -EINVAL;
}

bool was_in_system_call(const ucontext_t *context) {
    uintptr_t pc = registers_of(context).pc;
    return follows_instruction(pc, SYSTEM_CALL, sizeof SYSTEM_CALL) ||
           follows_instruction(pc + sizeof SYSTEM_CALL, SYSTEM_CALL, sizeof SYSTEM_CALL);
}

bool follows_spin_hint(const ucontext_t *context) {
    return follows_instruction(registers_of(context).pc, SPIN_HINT, sizeof SPIN_HINT);
}
