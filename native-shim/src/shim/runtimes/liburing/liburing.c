/* liburing enters the kernel by its own instructions, so its waiting functions are wrapped in place of the system call.
 */
#include "interpose/calls.h"
#include "interpose/io_uring.h"
#include "loader/imports.h"
#include "runtimes/runtime.h"

static word wait_in(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_ring_wait(caller);
    word result = call_with(real, words);
    end_ring_wait(books);
    return result;
}

/* clang-format off */
#define LIBURING_WAITS(F)                                                                                              \
    F(__io_uring_get_cqe) F(io_uring_submit_and_wait) F(io_uring_submit_and_wait_timeout) F(io_uring_wait_cqes)        \
    F(io_uring_submit_and_wait_min_timeout) F(io_uring_submit_and_wait_reg) F(io_uring_wait_cqe_timeout)               \
    F(io_uring_wait_cqes_min_timeout) F(io_uring_enter) F(io_uring_enter2)
/* clang-format on */
#define WRAP_RING_WAIT(name) FORWARD(name, wait_in)
LIBURING_WAITS(WRAP_RING_WAIT)

static void follow_liburing(void) {
    static const struct redirection ALL[] = {LIBURING_WAITS(REDIRECT)};
    if (first_definition(ALL[0].name) && redirect_imports(ALL, COUNT_OF(ALL))) note_ring_interface();
}

RUNTIME(.follow = follow_liburing, .can_start_late = true)
