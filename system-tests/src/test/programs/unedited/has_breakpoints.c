/* Succeeds if this machine lets a program watch its own code with a hardware breakpoint. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    struct perf_event_attr breakpoint = {.type = PERF_TYPE_BREAKPOINT,
                                         .size = sizeof breakpoint,
                                         .bp_type = HW_BREAKPOINT_X,
                                         .bp_addr = (unsigned long)main,
                                         .bp_len = sizeof(long),
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    return syscall(SYS_perf_event_open, &breakpoint, 0, -1, -1, 0) < 0;
}
