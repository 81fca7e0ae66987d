/* Waits through liburing for a long read and a timer. No signal is sent, so no wait may end before both. */
#include <coz.h>
#include <fcntl.h>
#include <liburing.h>
#include <unistd.h>

int main(void) {
    static char buffer[1 << 20];
    struct io_uring ring;
    struct __kernel_timespec delay = {.tv_nsec = 300000};
    if (io_uring_queue_init(2, &ring, 0) != 0) return 2;
    for (int zero = open("/dev/zero", O_RDONLY); access("stop", F_OK) != 0; io_uring_cq_advance(&ring, 2)) {
        io_uring_prep_read(io_uring_get_sqe(&ring), zero, buffer, sizeof buffer, 0);
        io_uring_prep_timeout(io_uring_get_sqe(&ring), &delay, 0, 0);
        if (io_uring_submit_and_wait(&ring, 2) != 2 || io_uring_cq_ready(&ring) != 2) return 1;
        COZ_PROGRESS;
    }
}
