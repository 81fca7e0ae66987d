/* Programs that wait on an io_uring for a long read and a timer. No signal is sent, so no wait may end before both. */
#include "case.h"

#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static long through_libc(long number, long a, long b, long c, long d) { return syscall(number, a, b, c, d, 0, 0); }

static long by_itself(long number, long a, long b, long c, long d) {
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = 0, r9 __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#else
    return through_libc(number, a, b, c, d);
#endif
}

static void wait_on_a_ring(long (*call)(long, long, long, long, long)) {
    static char buffer[1 << 20];
    struct io_uring_params layout = {0};
    int ring = (int)call(SYS_io_uring_setup, 2, (long)&layout, 0, 0), zero = open("/dev/zero", O_RDONLY);
    EXPECT(ring >= 0);
    char *queues = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
    struct io_uring_sqe *requests = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
    _Atomic unsigned *asked = (void *)(queues + layout.sq_off.tail), *order = (void *)(queues + layout.sq_off.array);
    _Atomic unsigned *seen = (void *)(queues + layout.cq_off.head), *done = (void *)(queues + layout.cq_off.tail);
    struct __kernel_timespec delay = {.tv_nsec = 300000};
    for (order[1] = 1; step(50); *seen += 2) {
        requests[0] =
            (struct io_uring_sqe){.opcode = IORING_OP_READ, .fd = zero, .addr = (long)buffer, .len = sizeof buffer};
        requests[1] = (struct io_uring_sqe){.opcode = IORING_OP_TIMEOUT, .addr = (long)&delay, .len = 1};
        *asked += 2;
        EXPECT(call(SYS_io_uring_enter, ring, 2, 2, IORING_ENTER_GETEVENTS) == 2 && *done - *seen == 2);
    }
}

CASE(waits_on_a_ring_through_libc) { wait_on_a_ring(through_libc); }
CASE(waits_on_a_ring_by_its_own_instructions) { wait_on_a_ring(by_itself); }

CASE(can_make_a_ring) { EXPECT(syscall(SYS_io_uring_setup, 2, &(struct io_uring_params){0}) >= 0); }
