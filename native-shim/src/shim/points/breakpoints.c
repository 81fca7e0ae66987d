/* Each thread keeps its breakpoints in step with the driver's list, and counts their hits by the heads of their perf
 * rings. */
#include "points/breakpoints.h"

#include "loader/modules.h"
#include "platform/connection.h"
#include "points/points.h"

#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define LIBRARY_SEARCH_NS (20 * MILLISECOND)
#define LONGEST_WAIT_FOR_DRIVER_NS (5 * SECOND)

#if defined(__x86_64__)
enum { INSTRUCTION_BYTES = sizeof(long) };
static uintptr_t return_address(const struct registers *entry) { return *(const uintptr_t *)entry->sp; }
#else
enum { INSTRUCTION_BYTES = 4 };
static uintptr_t return_address(const struct registers *entry) { return entry->link; }
#endif

/* A child does not inherit the rings, and may be forked behind libc's back. The kernel clears this page in it. */
static _Atomic int *pid_page;
static size_t ring_bytes;
THREAD_LOCAL struct breakpoints *this_breakpoints;
static _Atomic int64_t next_search_ns;

static int current_pid(void) {
    if (!LOAD(*pid_page)) STORE(*pid_page, (int)KERNEL(SYS_getpid));
    return LOAD(*pid_page);
}

static long signal_on_hits(long descriptor, int tid) {
    long result = KERNEL(SYS_fcntl, descriptor, F_SETOWN_EX, &((struct f_owner_ex){F_OWNER_TID, tid}));
    if (result == 0) result = KERNEL(SYS_fcntl, descriptor, F_SETSIG, SAMPLE_SIGNAL);
    return result == 0 ? KERNEL(SYS_fcntl, descriptor, F_SETFL, O_ASYNC) : result;
}

/* Each hit adds an empty record to a ring that nobody reads, so the ring's head counts them. */
static void set(struct set_breakpoint *breakpoint) {
    struct perf_event_attr event = {.type = PERF_TYPE_BREAKPOINT,
                                    .size = sizeof event,
                                    .sample_period = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1,
                                    .bp_type = HW_BREAKPOINT_X,
                                    .bp_addr = breakpoint->address,
                                    .bp_len = INSTRUCTION_BYTES};
    long descriptor = KERNEL(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC), result = descriptor;
    if (result >= 0 && !breakpoint->is_quiet) result = signal_on_hits(descriptor, (int)KERNEL(SYS_gettid));
    if (result >= 0) result = KERNEL(SYS_mmap, NULL, ring_bytes, PROT_READ, MAP_SHARED, descriptor, 0);
    if (descriptor >= 0) KERNEL(SYS_close, descriptor);
    if (result < 0) STORE(shared->places.error, -result);
    breakpoint->ring = result < 0 ? NULL : (const struct perf_event_mmap_page *)result;
    breakpoint->hits_seen = 0;
}

static void clear(struct set_breakpoint *breakpoint) {
    if (breakpoint->ring) KERNEL(SYS_munmap, breakpoint->ring, ring_bytes);
    breakpoint->ring = NULL;
}

static uint64_t new_hits(struct set_breakpoint *breakpoint) {
    if (!breakpoint->ring) return 0;
    uint64_t before = breakpoint->hits_seen;
    breakpoint->hits_seen =
        __atomic_load_n(&breakpoint->ring->data_head, __ATOMIC_RELAXED) / sizeof(struct perf_event_header);
    return breakpoint->hits_seen - before;
}

static size_t list_wanted(struct set_breakpoint *wanted) {
    const struct places *places = &shared->places;
    size_t count = 0;
    for (uint64_t i = 0; i < LOAD(places->breakpoint_count) && i < MAX_BREAKPOINTS && count < THREAD_BREAKPOINTS; i++) {
        struct breakpoint listed = places->breakpoints[i];
        const struct named_place *place = &places->all[listed.place % MAX_PLACES];
        uintptr_t address = address_in_process(listed.code_address);
        if (!address) continue;
        int point = point_named(place->point, place->kind == PLACE_VISIT ? 0 : POINT_LATENCY);
        wanted[count++] = (struct set_breakpoint){
            .address = address, .point = point, .kind = place->kind, .is_quiet = LOAD(place->is_quiet)};
    }
    return count;
}

static void follow_list(struct breakpoints *own) {
    int64_t now = now_ns();
    if (now >= LOAD(next_search_ns)) {
        STORE(next_search_ns, now + LIBRARY_SEARCH_NS);
        search_for_new_libraries();
    }
    uint64_t version = mix(module_list_version(), LOAD(shared->places.serial));
    if (version == own->version) return;
    own->version = version;
    struct set_breakpoint wanted[THREAD_BREAKPOINTS];
    size_t count = list_wanted(wanted);
    for (size_t i = 0; i < THREAD_BREAKPOINTS; i++) {
        struct set_breakpoint *entry = &own->entries[i];
        if (i >= count || entry->address != wanted[i].address || entry->point != wanted[i].point ||
            entry->kind != wanted[i].kind || entry->is_quiet != wanted[i].is_quiet)
            clear(entry);
    }
    for (size_t i = 0; i < count; i++) {
        if (own->entries[i].ring) continue;
        own->entries[i] = wanted[i];
        set(&own->entries[i]);
    }
}

static void end_timed_call(struct timed_call *call, const struct registers *at) {
    call->entry_sp = 0;
    end_request(at, call->exit.point);
}

static void begin_timed_call(struct breakpoints *own, int point, const struct registers *entry) {
    struct timed_call *call = own->calls;
    while (call->exit.address && call->exit.point != point)
        if (++call == own->calls + COUNT_OF(own->calls)) return;
    if (call->entry_sp > entry->sp) return; /* recursion */
    if (call->entry_sp) end_timed_call(call, entry);
    if (!call->exit.ring || call->exit.address != return_address(entry)) {
        clear(&call->exit);
        call->exit = (struct set_breakpoint){.address = return_address(entry), .point = point};
        set(&call->exit);
    }
    if (!call->exit.ring) return;
    call->entry_sp = entry->sp;
    begin_request(entry, point);
}

/* A call is over once the stack has shrunk past it, so one that an exception ends is closed by the next sample. */
static bool serve_returns(struct breakpoints *own, const struct registers *at) {
    bool is_ours = false;
    for (struct timed_call *call = own->calls; call < own->calls + COUNT_OF(own->calls); call++) {
        is_ours |= new_hits(&call->exit) > 0;
        if (call->entry_sp && at->sp > call->entry_sp) end_timed_call(call, at);
    }
    return is_ours;
}

static bool serve_entry(struct breakpoints *own, struct set_breakpoint *entry, const struct registers *at) {
    if (!entry->ring || (!at && entry->kind != PLACE_VISIT)) return false;
    uint64_t hits = new_hits(entry);
    if (hits && entry->kind == PLACE_VISIT) add_visits(entry->point, hits);
    if (hits && entry->kind == PLACE_CALL && at->pc == entry->address) begin_timed_call(own, entry->point, at);
    for (uint64_t i = 0; i < hits && entry->kind == PLACE_BEGIN; i++) begin_request(at, entry->point);
    for (uint64_t i = 0; i < hits && entry->kind == PLACE_END; i++) end_request(at, entry->point);
    return hits && !entry->is_quiet;
}

static bool enter(struct breakpoints *own) {
    if (!own || own->is_busy) return false;
    own->is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (own->pid != current_pid()) *own = (struct breakpoints){.is_busy = true, .pid = current_pid()};
    return true;
}

bool serve_breakpoints(const struct registers *interrupted) {
    struct breakpoints *own = this_breakpoints;
    if (!enter(own)) return false;
    bool is_ours = interrupted && serve_returns(own, interrupted);
    for (size_t i = 0; i < THREAD_BREAKPOINTS; i++) is_ours |= serve_entry(own, &own->entries[i], interrupted);
    follow_list(own);
    atomic_signal_fence(memory_order_seq_cst);
    own->is_busy = false;
    return is_ours;
}

bool is_at_breakpoint(uintptr_t pc) {
    const struct breakpoints *own = this_breakpoints;
    for (size_t i = 0; own && i < THREAD_BREAKPOINTS; i++)
        if (pc == own->entries[i].address || pc == own->calls[i / 2].exit.address) return true;
    return false;
}

/* It stays busy, so that nothing sets them again. */
bool remove_breakpoints(void) {
    struct breakpoints *own = this_breakpoints;
    if (!enter(own)) return !own;
    for (size_t i = 0; i < THREAD_BREAKPOINTS; i++) clear(&own->entries[i]);
    for (struct timed_call *call = own->calls; call < own->calls + COUNT_OF(own->calls); call++) {
        clear(&call->exit);
        if (call->entry_sp) end_timed_call(call, CALLER);
    }
    this_breakpoints = NULL;
    return true;
}

bool has_breakpoints(void) { return false; }

/* So that the first visits count too. During an experiment the wait would do more harm than their loss. */
static void await_search(void) {
    uint64_t listed = 1;
    while (listed < MAX_MODULES && LOAD(shared->modules[listed].identity)) listed++;
    struct timespec nap = timespec_of(MILLISECOND);
    for (int64_t end = now_ns() + LONGEST_WAIT_FOR_DRIVER_NS; now_ns() < end; KERNEL(SYS_nanosleep, &nap, NULL))
        if (LOAD(shared->places.modules_searched) + 1 >= listed || LOAD(shared->plan)) return;
}

bool prepare_breakpoints(void) {
    if (!LOAD(shared->places.count)) return false;
    size_t page_bytes = getauxval(AT_PAGESZ);
    long page = KERNEL(SYS_mmap, NULL, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long result = page < 0 ? page : KERNEL(SYS_madvise, page, page_bytes, MADV_WIPEONFORK);
    if (result < 0) {
        STORE(shared->places.error, -result);
        return false;
    }
    ring_bytes = 2 * page_bytes;
    pid_page = (_Atomic int *)page;
    if (!was_loaded_late) await_search();
    return true;
}
