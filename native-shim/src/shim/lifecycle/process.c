/* The start and end of a process, its forks, and the libraries that it opens. Profiling starts when the shim is loaded,
 * or sooner if another library's constructor creates a thread. */
#include "lifecycle/process.h"

#include "interpose/calls.h"
#include "lifecycle/thread.h"
#include "loader/imports.h"
#include "loader/modules.h"
#include "platform/connection.h"
#include "points/breakpoints.h"
#include "points/patches.h"
#include "points/points.h"
#include "runtimes/runtime.h"
#include "sampling/handler.h"
#include "sampling/signal_stacks.h"
#include "sampling/timer.h"

#include <errno.h>
#include <threads.h>
#include <unistd.h>

static bool is_loaded;

static void before_fork(void) {
    before_waking(CALLER);
    announce_spawn();
}

static void after_fork_in_child(void) {
    if (was_loaded_late) delete_all_timers();
    forget_breakpoints();
    if (is_connected()) register_process();
    forget_process_spun();
    leave_stripe();
    for (const struct runtime *runtime = __start_runtimes; runtime < __stop_runtimes; runtime++)
        if (runtime->after_fork) runtime->after_fork();
    restart_thread_in_child();
}

bool prepare_process(void) {
    /* Only glibc has it. Under another C library we load, and stay out of the way. */
    int (*at_fork)(void (*)(void), void (*)(void), void (*)(void), void *) = next_definition("__register_atfork");
    if (!at_fork || (!was_loaded_late && !connect_to_driver())) return false;
    use_fast_clock(first_definition(FAST_CLOCK_NAME));
    return at_fork(before_fork, NULL, after_fork_in_child, NULL) == 0;
}

static bool is_ruled_out(void) {
    for (const struct runtime *runtime = __start_runtimes; loader_state() && runtime < __stop_runtimes; runtime++)
        if (runtime->rules_out_profiling && runtime->rules_out_profiling()) return true;
    return false;
}

static bool start_preloaded(void) {
    if (is_ruled_out() || !prepare_process()) return false;
    list_initial_modules();
    if (!take_sample_signal()) return false;
    change_signal_mask(SIG_UNBLOCK, SIGNAL_BIT(SAMPLE_SIGNAL));
    catch_overflow_signal();
    use_breakpoints(prepare_breakpoints());
    if (!prepare_threads()) return false;
    adopt_thread();
    return true;
}

static void start_profiling(void) {
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    int saved_errno = errno;
    if (!was_loaded_late && environ && !atomic_flag_test_and_set(&has_started) && !start_preloaded()) disconnect();
    errno = saved_errno;
}

void follow_new_libraries(void) {
    if (!loader_state() || !find_new_libraries()) return;
    int saved_errno = errno;
    for (const struct runtime *runtime = __start_runtimes; runtime < __stop_runtimes; runtime++)
        if (was_loaded_late ? runtime->can_start_late : is_connected() || runtime->needs_no_driver) runtime->follow();
    errno = saved_errno;
}

static bool was_opened_by_driver(void) {
    const struct link_map *library = loader_library();
    while (library && !is_shim(library)) library = library->l_next;
    return library != NULL;
}

__attribute__((constructor)) static void on_load(void) {
    was_loaded_late = was_opened_by_driver();
    if (was_loaded_late) {
        disconnect();
        return;
    }
    correct_imports_of_wrappers();
    start_profiling();
    follow_new_libraries();
    is_loaded = true;
    let_program_run();
}

/* Every library's start-up code calls this if it exists: after relocation, before its constructors, and under the
 * loader's lock. Interposing dlopen instead would change whose run path it searches. */
EXPORT void __gmon_start__(void) {
    if (!is_loaded && was_opened_by_driver()) return;
    correct_imports_of_wrappers();
    if (is_loaded && is_connected()) list_opened_libraries();
    if (is_loaded && is_connected()) serve_breakpoints(NULL);
    if (is_loaded) follow_new_libraries();
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
    start_profiling();
    return create_thread(CALLER, id, attributes, routine, argument, false);
}

EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument) {
    start_profiling();
    return create_thread(CALLER, id, NULL, routine, argument, true);
}

/* The parent may be waiting for this process to end. */
__attribute__((destructor)) static void on_exit_of_process(void) { before_waking(CALLER); }
