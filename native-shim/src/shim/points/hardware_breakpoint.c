/* A breakpoint is a perf event. Each hit adds an empty record to a ring that nobody reads, so the ring's head counts
 * them. */
#include "points/hardware_breakpoint.h"

#include "platform/connection.h"
#include "protocol/plan.h"

#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#if defined(__x86_64__)
enum { INSTRUCTION_BYTES = sizeof(long) };
#else
enum { INSTRUCTION_BYTES = 4 };
#endif

static _Atomic int breakpoint_count;

static size_t ring_bytes(void) { return 2 * getauxval(AT_PAGESZ); }

static long signal_on_hits(long descriptor, int tid) {
    long result = KERNEL(SYS_fcntl, descriptor, F_SETOWN_EX, &((struct f_owner_ex){F_OWNER_TID, tid}));
    if (result == 0) result = KERNEL(SYS_fcntl, descriptor, F_SETSIG, SAMPLE_SIGNAL);
    return result == 0 ? KERNEL(SYS_fcntl, descriptor, F_SETFL, O_ASYNC) : result;
}

static void count_out(void) {
    close_signal_source();
    atomic_fetch_sub(&breakpoint_count, 1);
}

void set_breakpoint(struct hardware_breakpoint *breakpoint, uintptr_t address, bool is_quiet) {
    atomic_fetch_add(&breakpoint_count, 1);
    if (!open_signal_source()) {
        atomic_fetch_sub(&breakpoint_count, 1);
        return;
    }
    struct perf_event_attr event = {.type = PERF_TYPE_BREAKPOINT,
                                    .size = sizeof event,
                                    .sample_period = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1,
                                    .bp_type = HW_BREAKPOINT_X,
                                    .bp_addr = address,
                                    .bp_len = INSTRUCTION_BYTES};
    long descriptor = KERNEL(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC), result = descriptor;
    if (result >= 0 && !is_quiet) result = signal_on_hits(descriptor, (int)KERNEL(SYS_gettid));
    if (result >= 0) result = KERNEL(SYS_mmap, NULL, ring_bytes(), PROT_READ, MAP_SHARED, descriptor, 0);
    if (descriptor >= 0) KERNEL(SYS_close, descriptor);
    if (result < 0) {
        STORE(shared->places.error, -result);
        count_out();
        return;
    }
    *breakpoint = (struct hardware_breakpoint){(const struct perf_event_mmap_page *)result, address, 0};
}

void clear_breakpoint(struct hardware_breakpoint *breakpoint) {
    if (breakpoint->ring) {
        KERNEL(SYS_munmap, breakpoint->ring, ring_bytes());
        count_out();
    }
    *breakpoint = (struct hardware_breakpoint){0};
}

bool has_breakpoints(void) { return atomic_load(&breakpoint_count) > 0; }

void forget_breakpoints(void) { STORE(breakpoint_count, 0); }

uint64_t new_hits(struct hardware_breakpoint *breakpoint) {
    if (!breakpoint->ring) return 0;
    uint64_t before = breakpoint->hits_seen;
    breakpoint->hits_seen =
        __atomic_load_n(&breakpoint->ring->data_head, __ATOMIC_RELAXED) / sizeof(struct perf_event_header);
    return breakpoint->hits_seen - before;
}
