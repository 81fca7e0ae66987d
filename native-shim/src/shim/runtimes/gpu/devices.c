/* Waits for a GPU, in HIP, HSA, CUDA and OpenCL, and the collectives of RCCL. No pause slows a device, so a thread
 * that has waited for one pays for all of the time since it gave the device its work. */
#include "interpose/calls.h"
#include "loader/imports.h"
#include "loader/modules.h"
#include "protocol/code_table.h"
#include "runtimes/automatic.h"
#include "runtimes/gpu/kernel_names.h"
#include "runtimes/gpu/names.h"
#include "runtimes/runtime.h"
#include "sampling/sampler.h"
#include "unwind/walk.h"

/* Only queueing a copy takes less than this. */
#define BLOCKED_COPY_NS (50 * MICROSECOND)
/* Finding the launching line takes a microsecond, so a thread that launches all the time does it now and then. */
#define NAMING_PERIOD_NS (200 * MICROSECOND)

/* The work that this thread has given a device, and not yet waited for. */
static THREAD_LOCAL struct {
    struct exchange exchange;
    bool was_polled;
    uint32_t launches; /* that have been named */
    int64_t named_ns;
} pending;

static void note_launch(struct books *books) {
    if (!books->launched_ns) pending.launches = 0;
    pending.exchange = exchange_now();
    books->launched_ns = now_ns();
    pending.was_polled = false;
}

/* 0 for a handle, or for none. */
static uint64_t code_address_of(uintptr_t stub) {
    struct module module;
    return stub && find_module(stub, &module) ? (uint64_t)module.id << MODULE_SHIFT | (stub - module.bias) : 0;
}

/* A compiler launches a kernel from inside its host function, so the user's line is the one that called that. */
static uint32_t launching_line(const struct walk *walk, uint64_t stub) {
    const struct row *row = row_at(stub);
    bool is_in_stub = row && row->function && row->function == walk->attribution.function;
    return is_in_stub ? walk->attribution.caller : walk->attribution.line;
}

/* A wait's sample names one of the kernels before it, each as likely as another. The launch also parts the code that
 * may hide behind the kernel from the code before it, which is worth something else. */
static void name_launch(struct books *books, const struct registers *caller, uintptr_t handle) {
    if (books->launched_ns - pending.named_ns <= NAMING_PERIOD_NS || !enter_shim(books, caller)) return;
    pending.named_ns = books->launched_ns;
    uint64_t named = kernel_named_for(handle), stub = named ? 0 : code_address_of(handle);
    const struct walk *walk = walk_stack(this_unwinder, *caller, false, UNTIL_ATTRIBUTED);
    introduce_frames(this_sampler, walk);
    books->woke_at = launching_line(walk, stub);
    if (mix(0, books->launched_ns) % ++pending.launches == 0)
        books->launch = (struct launch){named ? named : stub, books->woke_at};
    set_phase(books, IN_PROGRAM);
}

static word launch_of(const struct registers *caller, void *real, const word *words, uintptr_t handle) {
    if (!skips_boundary()) before_waking(caller);
    struct books *books = this_books;
    if (books && books->phase == IN_PROGRAM) {
        note_launch(books);
        name_launch(books, caller, handle);
    }
    return call_with(real, words);
}

static void finish_wait(struct books *books) {
    end_call_answering(books, FOR_DEVICE, books->launched_ns ? pending.exchange : (struct exchange){0});
    books->launched_ns = 0;
    books->launch = (struct launch){0};
    books->woke_at = 0;
}

static word wait_for(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_call(caller, FOR_DEVICE, NO_TIMEOUT);
    word result = call_with(real, words);
    if (books) finish_wait(books);
    return result;
}

/* It queues behind a kernel that is pending, and it blocks if the memory is not pinned. */
static word copy(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_call(caller, FOR_DEVICE, NO_TIMEOUT);
    if (books && !books->launched_ns) note_launch(books);
    word result = call_with(real, words);
    if (books && now_ns() - books->call.start_ns > BLOCKED_COPY_NS)
        finish_wait(books);
    else
        end_call(books);
    return result;
}

/* The pauses of a thread that asks again and again have not slowed the device, so they are owed once more. */
static word poll(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_call(caller, FOR_DEVICE, NO_TIMEOUT);
    word result = call_with(real, words);
    if (!books) return result;
    bool is_done = (int)result == 0;
    struct account *account = &books->account;
    if (is_done && books->launched_ns && pending.was_polled && !books->call.is_selected &&
        pending.exchange.plan == account->plan)
        account->taken_ns = min_of(account->taken_ns, pending.exchange.taken_ns);
    if (is_done) books->launched_ns = 0;
    pending.was_polled = !is_done;
    end_call(books);
    return result;
}

static word transfer(const struct registers *caller, void *real, const word *words) {
    bool is_blocking = (uint32_t)words[2];
    return (is_blocking ? wait_for : copy)(caller, real, words);
}

static word collective(const struct registers *caller, void *real, const word *words, const char *name) {
    word result = launch_of(caller, real, words, 0);
    visit_point(automatic_point(AUTOMATIC_RCCL, name));
    return result;
}

/* A device may be threads of this process, as PoCL's is. They are left alone, like any other device. */
static word start_device(const struct registers *caller, void *real, const word *words) {
    (void)caller;
    struct books *books = this_books;
    if (books) books->starts_device = true;
    word result = call_with(real, words);
    if (books) books->starts_device = false;
    return result;
}

static word find_function(const struct registers *caller, void *real, const word *words) {
    (void)caller;
    word result = call_with(real, words);
    if ((int)result == 0) name_kernel(*(const uintptr_t *)words[0], (const char *)words[2]);
    return result;
}

static word create_kernel(const struct registers *caller, void *real, const word *words) {
    (void)caller;
    word kernel = call_with(real, words);
    if (kernel) name_kernel(kernel, (const char *)words[1]);
    return kernel;
}

#define WRAP_START(name) FORWARD(name, start_device)
#define WRAP_LOOKUP(name) FORWARD(name, find_function)
#define WRAP_DEVICE_WAIT(name) FORWARD(name, wait_for)
#define WRAP_POLL(name) FORWARD(name, poll)
#define WRAP_LAUNCH(name) FORWARD(name, launch_of, 0)
#define WRAP_KERNEL_LAUNCH(name, argument) FORWARD(name, launch_of, (uintptr_t)(argument))
#define WRAP_COPY(name) FORWARD(name, copy)
#define WRAP_TRANSFER(name) FORWARD(name, transfer)
#define WRAP_COLLECTIVE(name) FORWARD(name, collective, #name)
#define WRAP_ALL(CALLS) CALLS(WRAP_DEVICE_WAIT, WRAP_POLL, WRAP_LAUNCH, WRAP_KERNEL_LAUNCH, WRAP_COPY)
EACH_RUNTIME(WRAP_ALL)
OPENCL_TRANSFERS(WRAP_TRANSFER)
COLLECTIVES(WRAP_COLLECTIVE)
OPENCL_STARTS(WRAP_START)
KERNEL_LOOKUPS(WRAP_LOOKUP)
FORWARD(clCreateKernel, create_kernel)

/* A program without the library is spared the search for all but the first few of its functions. */
static void follow(const struct redirection *all, size_t count) {
    enum { TELLING = 6 };
    bool is_loaded = false;
    for (size_t i = 0; i < TELLING && i < count; i++) is_loaded = is_loaded || first_definition(all[i].name);
    if (is_loaded) redirect_imports(all, count);
}

#define FOLLOW(...)                                                                                                    \
    do {                                                                                                               \
        static const struct redirection ALL[] = {__VA_ARGS__};                                                         \
        follow(ALL, COUNT_OF(ALL));                                                                                    \
    } while (false)
#define REDIRECT_ALL(CALLS) CALLS(REDIRECT, REDIRECT, REDIRECT, REDIRECT, REDIRECT)

static void follow_devices(void) {
    FOLLOW(REDIRECT_ALL(HIP_CALLS));
    FOLLOW(REDIRECT_ALL(HSA_CALLS));
    FOLLOW(REDIRECT_ALL(CUDA_CALLS));
    FOLLOW(REDIRECT_ALL(CUDA_DRIVER_CALLS));
    FOLLOW(REDIRECT_ALL(OPENCL_CALLS) OPENCL_TRANSFERS(REDIRECT) OPENCL_STARTS(REDIRECT) REDIRECT(clCreateKernel));
    FOLLOW(KERNEL_LOOKUPS(REDIRECT));
    FOLLOW(COLLECTIVES(REDIRECT));
}

RUNTIME(.follow = follow_devices)
