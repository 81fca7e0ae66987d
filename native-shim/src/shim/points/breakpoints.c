/* Each thread keeps its breakpoints in step with the driver's list, and turns their hits, and its passes through timed
 * patches, into visits and requests. */
#include "points/breakpoints.h"

#include "loader/modules.h"
#include "platform/connection.h"
#include "points/hooks.h"
#include "points/patches.h"
#include "points/points.h"
#include "points/returns.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#define LIBRARY_SEARCH_NS (20 * MILLISECOND)
#define LONGEST_WAIT_FOR_DRIVER_NS (5 * SECOND)

/* A child does not inherit the rings, and may be forked behind libc's back. Most kernels clear this page in it. */
static _Atomic int *pid_page;
static bool is_pid_page_cleared;
/* Counts the connections. Points have other numbers in each. */
static _Atomic unsigned current_run;
THREAD_LOCAL struct breakpoints *this_breakpoints;
static _Atomic int64_t next_search_ns;

static int current_pid(void) {
    if (!LOAD(*pid_page) || !is_pid_page_cleared) STORE(*pid_page, (int)KERNEL(SYS_getpid));
    return LOAD(*pid_page);
}

static size_t list_wanted(struct watched_site *wanted) {
    const struct places *places = &shared->places;
    size_t count = 0;
    for (uint64_t i = 0; i < LOAD(places->site_count) && i < MAX_SITES && count < THREAD_BREAKPOINTS; i++) {
        const struct named_place *place = &places->all[places->sites[i].place % MAX_PLACES];
        uintptr_t address = is_patched(i) ? 0 : address_in_process(places->sites[i].code_address);
        /* A call on a stack that may move to another thread has no return that this one could watch. */
        if (!address || (place->kind == PLACE_CALL && places->sites[i].patch.flags & PATCH_SWITCHES_STACK)) continue;
        int point = point_named(place->point, place->kind == PLACE_VISIT ? 0 : POINT_LATENCY);
        wanted[count++] = (struct watched_site){
            .address = address, .point = point, .kind = place->kind, .is_quiet = LOAD(place->is_quiet)};
    }
    return count;
}

static uint64_t list_version(void) { return mix(module_list_version(), LOAD(shared->places.serial)); }

static void follow_list(struct breakpoints *own) {
    int64_t now = now_ns();
    if (now >= LOAD(next_search_ns)) {
        STORE(next_search_ns, now + LIBRARY_SEARCH_NS);
        search_for_new_libraries();
    }
    uint64_t version = list_version(), site_count = LOAD(shared->places.site_count);
    if (version == own->version || !follow_patches()) return;
    struct watched_site wanted[THREAD_BREAKPOINTS];
    size_t count = list_wanted(wanted);
    /* A site that has come meanwhile may yet be patched. */
    if (version != list_version() || site_count != LOAD(shared->places.site_count)) return;
    own->version = version;
    for (size_t i = 0; i < THREAD_BREAKPOINTS; i++) {
        struct watched_site *site = &own->sites[i];
        if (i >= count || site->address != wanted[i].address || site->point != wanted[i].point ||
            site->kind != wanted[i].kind || site->is_quiet != wanted[i].is_quiet)
            clear_breakpoint(&site->breakpoint);
    }
    for (size_t i = 0; i < count; i++) {
        struct watched_site *site = &own->sites[i];
        if (site->breakpoint.ring) continue;
        *site = wanted[i];
        set_breakpoint(&site->breakpoint, site->address, site->is_quiet);
    }
}

/* Requests are left for later unless `at` says where the thread is. */
static bool serve_site(struct breakpoints *own, struct watched_site *site, const struct registers *at) {
    uint64_t hits = at || site->kind == PLACE_VISIT ? new_hits(&site->breakpoint) : 0;
    if (!hits) return false;
    if (site->kind == PLACE_VISIT) add_visits(site->point, hits);
    if (at && site->kind == PLACE_CALL && at->pc == site->address)
        begin_timed_call(&own->calls, site->point, at, (uintptr_t *)at->sp, false);
    for (uint64_t i = 0; i < hits && site->kind == PLACE_BEGIN; i++) begin_request(at, site->point);
    for (uint64_t i = 0; i < hits && site->kind == PLACE_END; i++) end_request(at, site->point);
    return !site->is_quiet;
}

static void clear_all(struct breakpoints *own) {
    for (size_t i = 0; i < THREAD_BREAKPOINTS; i++) clear_breakpoint(&own->sites[i].breakpoint);
    clear_exits(&own->calls);
}

static bool is_current(const struct breakpoints *own) {
    return own->pid == current_pid() && own->run == LOAD(current_run);
}

static bool enter(struct breakpoints *own) {
    if (!own || own->is_busy || (own->is_removed && own->run == LOAD(current_run))) return false;
    own->is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (is_current(own)) return true;
    if (own->pid == current_pid()) clear_all(own);
    *own = (struct breakpoints){.is_busy = true, .pid = current_pid(), .run = LOAD(current_run)};
    return true;
}

static void leave(struct breakpoints *own) {
    atomic_signal_fence(memory_order_seq_cst);
    own->is_busy = false;
}

bool serve_breakpoints(const struct registers *interrupted) {
    struct breakpoints *own = this_breakpoints;
    if (!own || !LOAD(shared->places.count) || !enter(own)) return false;
    const struct registers *at = interrupted && enter_timing(interrupted->sp) ? interrupted : NULL;
    bool is_ours = at && has_hit_an_exit(&own->calls);
    if (at) end_calls_left(&own->calls, at);
    for (size_t i = 0; i < THREAD_BREAKPOINTS; i++) is_ours |= serve_site(own, &own->sites[i], at);
    if (at) leave_timing();
    follow_list(own);
    leave(own);
    return is_ours;
}

bool is_at_breakpoint(uintptr_t pc) {
    const struct breakpoints *own = this_breakpoints;
    for (size_t i = 0; own && i < THREAD_BREAKPOINTS; i++)
        if (pc == own->sites[i].breakpoint.address) return true;
    return own && is_at_an_exit(&own->calls, pc);
}

bool remove_breakpoints(void) {
    struct breakpoints *own = this_breakpoints;
    if (!enter(own)) return !own || !own->is_busy;
    own->is_removed = true;
    clear_all(own);
    end_calls_left(&own->calls, &(struct registers){.sp = UINTPTR_MAX});
    leave(own);
    return true;
}

/* NULL if the thread cannot time calls. */
static struct timed_calls *own_calls(void) {
    struct breakpoints *own = this_breakpoints;
    if (own && !is_current(own) && enter(own)) leave(own);
    return own && is_current(own) && !own->is_removed ? &own->calls : NULL;
}

static void pass_timed_probe(const struct probe *probe, const struct registers *at) {
    if (!is_connected() || !enter_timing(at->sp)) return;
    for (uint32_t left = LOAD(probe->timed); left; left &= left - 1) {
        int place = __builtin_ctz(left), point = LOAD(point_of_place[place]);
        enum place_kind kind = LOAD(kind_of_place[place]);
        struct timed_calls *calls = kind == PLACE_CALL ? own_calls() : NULL;
        if (calls) begin_timed_call(calls, point, at, (uintptr_t *)(at->sp + LOAD(probe->return_offset)), true);
        if (kind == PLACE_BEGIN) begin_request(at, point);
        if (kind == PLACE_END) end_request(at, point);
    }
    leave_timing();
}

static void pass_diverted_return(uintptr_t *slot, uintptr_t fp) {
    *slot = true_return_address(*slot);
    struct registers at = {.pc = *slot, .sp = (uintptr_t)(slot + 1), .fp = fp};
    if (!is_connected() || !enter_timing(at.sp)) return;
    struct timed_calls *calls = own_calls();
    if (calls) end_calls_left(calls, &at);
    leave_timing();
}

/* So that the first visits count too. During an experiment the wait would do more harm than their loss. */
static void await_search(void) {
    uint64_t listed = 1;
    while (listed < MAX_MODULES && LOAD(shared->modules[listed].identity)) listed++;
    struct timespec nap = timespec_of(MILLISECOND);
    for (int64_t end = now_ns() + LONGEST_WAIT_FOR_DRIVER_NS; now_ns() < end; KERNEL(SYS_nanosleep, &nap, NULL))
        if (LOAD(shared->places.modules_searched) + 1 >= listed || LOAD(shared->plan)) return;
}

static bool map_pid_page(void) {
    size_t page_bytes = getauxval(AT_PAGESZ);
    long page = KERNEL(SYS_mmap, NULL, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page < 0) {
        STORE(shared->places.error, -page);
        return false;
    }
    is_pid_page_cleared = KERNEL(SYS_madvise, page, page_bytes, MADV_WIPEONFORK) == 0;
    pid_page = (_Atomic int *)page;
    return true;
}

/* Also with no place, since a command that joins later can bring some. */
bool prepare_breakpoints(void) {
    if (!pid_page && !map_pid_page()) return false;
    on_timed_probe = pass_timed_probe;
    on_diverted_return = pass_diverted_return;
    prepare_returns();
    prepare_patches();
    atomic_fetch_add(&current_run, 1);
    if (LOAD(shared->places.count) && !was_loaded_late) {
        await_search();
        follow_patches();
    }
    return true;
}
