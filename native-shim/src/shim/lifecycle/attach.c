/* Comes into a process that is already running, and leaves it again. The driver calls the exports on a thread that it
 * has borrowed. The shim stays mapped afterwards, since a thread may be inside it, and serves the next driver too. */
#include "delay/stretches.h"
#include "interpose/descriptors.h"
#include "interpose/own_memory.h"
#include "lifecycle/process.h"
#include "lifecycle/thread.h"
#include "loader/imports.h"
#include "loader/modules.h"
#include "platform/connection.h"
#include "points/breakpoints.h"
#include "points/patches.h"
#include "runtimes/automatic.h"
#include "runtimes/runtime.h"
#include "sampling/handler.h"
#include "sampling/timer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

/* The id of the process while it attaches or detaches. A child that is forked meanwhile finds another's there. */
static _Atomic long changing;
static uint64_t memory_inode;

static bool begin_change(void) {
    long pid = KERNEL(SYS_getpid);
    return atomic_exchange(&changing, pid) != pid;
}

static void end_change(void) { STORE(changing, 0); }

static bool has_lapsed(void) { return now_ns() > LOAD(shared->attachment.lease_ns); }

/* Async-signal-safe. Threads that are still in the shim find the shared memory blank. */
static void detach(void) {
    disconnect();
    restore_imports();
    restore_patched_code();
    for (const struct runtime *runtime = __start_runtimes; runtime < __stop_runtimes; runtime++)
        if (runtime->detach) runtime->detach();
    /* Only a thread itself can remove its breakpoints, at its next sample. */
    if (!has_breakpoints()) delete_all_timers();
    give_back_sample_signal();
    ADD(shared->attachment.departures, 1);
    replace_own_memory(shared, sizeof *shared, NO_FILE);
}

static bool screen_sample(const siginfo_t *info) {
    if (is_connected() && has_lapsed() && !is_unloading() && begin_change()) {
        if (is_connected()) detach();
        end_change();
    }
    if (is_connected() && this_books && is_current(this_books) && !is_summons(info)) return true;
    bool is_answered = is_connected() ? answer_summons() : remove_breakpoints();
    if (is_answered && is_timer_signal(info)) delete_timer(info->si_timerid);
    return false;
}

static void summon_all_threads(void) {
    struct entry {
        uint64_t inode, next;
        uint16_t bytes;
        char type, name[];
    };
    _Alignas(struct entry) char entries[2048];
    long folder = KERNEL(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (long length; (length = KERNEL(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + length; at += ((const struct entry *)at)->bytes) {
            uint64_t tid;
            parse_number(((const struct entry *)at)->name, 10, &tid);
            if (tid) summon_thread((int)tid);
        }
    }
    KERNEL(SYS_close, folder);
}

/* The loader calls this under the lock that keeps its list still. */
static int count_loads(struct dl_phdr_info *first, size_t size, void *loads) {
    (void)size;
    *(uint64_t *)loads = first->dlpi_adds;
    return 1;
}

static int wrap_calls_unless_loading(struct dl_phdr_info *first, size_t size, void *loads) {
    (void)size;
    if (first->dlpi_adds != *(uint64_t *)loads) return -1;
    correct_imports_of_wrappers();
    follow_new_libraries();
    return 1;
}

/* A library is listed before it is relocated, and dladdr waits for whatever is being opened. */
static void wrap_calls(void) {
    enum { TRIES = 10 };
    for (int i = 0; i < TRIES; i++) {
        uint64_t loads;
        dl_iterate_phdr(count_loads, &loads);
        REAL(dladdr)(&changing, &(Dl_info){0});
        if (dl_iterate_phdr(wrap_calls_unless_loading, &loads) > 0) return;
    }
}

static int list_modules(struct dl_phdr_info *first, size_t size, void *unused) {
    (void)first, (void)size, (void)unused;
    return list_modules_anew() ? 1 : -1;
}

static bool map_memory(int descriptor) {
    if (!shared) shared = map_own_memory(sizeof *shared);
    if (shared && replace_own_memory(shared, sizeof *shared, descriptor) && shared->version == LAYOUT_VERSION)
        return true;
    if (shared) replace_own_memory(shared, sizeof *shared, NO_FILE);
    return false;
}

static bool connect_anew(const struct attach_orders *orders) {
    static bool is_prepared;
    for (long call = 0; call < SYSTEM_CALLS; call++)
        if (orders->forbidden_calls[call / 64] >> call % 64 & 1) forbid(call);
    expect_locked_mappings();
    is_prepared = is_prepared || (prepare_process() && prepare_threads());
    if (!is_prepared || !map_memory(orders->memory)) return false;
    delete_all_timers();
    forget_points();
    forget_automatic_points();
    forget_descriptors();
    forget_routines();
    connect_late(orders->pid);
    screen_samples_with(screen_sample);
    if (dl_iterate_phdr(list_modules, NULL) < 0 || !take_sample_signal()) {
        detach();
        return false;
    }
    use_breakpoints(prepare_breakpoints());
    wrap_calls();
    summon_all_threads();
    for (const struct runtime *runtime = __start_runtimes; runtime < __stop_runtimes; runtime++)
        if (runtime->attach) runtime->attach(orders);
    return true;
}

/* Called again by the same driver, it follows the libraries that have been opened since. */
EXPORT enum attach_result rocprofsys_causal_attach(const struct attach_orders *orders) {
    struct stat memory = {0};
    KERNEL(SYS_fstat, orders->memory, &memory);
    if (!was_loaded_late) return ATTACH_TAKEN;
    if (!begin_change()) return ATTACH_BUSY;
    if (is_connected() && has_lapsed()) detach();
    enum attach_result result = ATTACH_DONE;
    if (!is_connected()) {
        memory_inode = memory.st_ino;
        if (!connect_anew(orders)) result = ATTACH_FAILED;
    } else if (memory.st_ino == memory_inode) {
        wrap_calls();
        resummon_this_thread();
    } else {
        result = ATTACH_TAKEN;
    }
    end_change();
    return result;
}

/* For a process that is too idle to notice that its lease is over. */
EXPORT enum attach_result rocprofsys_causal_detach(void) {
    if (is_unloading() || !begin_change()) return ATTACH_BUSY;
    if (is_connected() && has_lapsed()) detach();
    end_change();
    return ATTACH_DONE;
}
