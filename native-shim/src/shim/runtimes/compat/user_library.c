/* Leads a program's marks to our points where its user library will not: AMD's knows nothing of us, and ours has
 * stopped looking by the time that a driver attaches. */
#include "loader/imports.h"
#include "platform/connection.h"
#include "points/points.h"
#include "runtimes/runtime.h"

static int progress_directly(const char *label) { return visit_point(point_named(label, 0)), 0; }
static int begin_directly(const char *label) { return begin_request(CALLER, point_named(label, POINT_LATENCY)), 0; }
static int end_directly(const char *label) { return end_request(CALLER, point_named(label, POINT_LATENCY)), 0; }

static uint64_t start_directly(const char *label) { return start_request(CALLER, point_named(label, POINT_LATENCY)); }
static void finish_directly(const char *label, uint64_t token) {
    finish_request(CALLER, point_named(label, POINT_LATENCY), token);
}

/* While this word of our library's is IDLE, the macros call nothing. */
enum { IDLE = 1, CONFIGURED };
static int *woken;

static void wake_macros(const struct attach_orders *orders) {
    (void)orders;
    woken = first_definition("rocprofsys_user_idle_");
    if (woken && !__sync_bool_compare_and_swap(woken, IDLE, CONFIGURED)) woken = NULL;
}

static void idle_macros(void) {
    if (woken && woken == first_definition("rocprofsys_user_idle_")) *woken = IDLE;
}

static void bypass_library(void) {
    static void *real[12];
    static const struct redirection ALL[] = {
        {"rocprofsys_user_progress", progress_directly, real + 0},
        {"rocprofsys_user_annotated_progress", progress_directly, real + 1},
        {"rocprofsys_user_push_region", begin_directly, real + 2},
        {"rocprofsys_user_push_annotated_region", begin_directly, real + 3},
        {"rocprofsys_user_pop_region", end_directly, real + 4},
        {"rocprofsys_user_pop_annotated_region", end_directly, real + 5},
        {"rocprofsys_causal_progress", progress_directly, real + 6},
        {"rocprofsys_causal_annotated_progress", progress_directly, real + 7},
        {"rocprofsys_causal_begin", begin_directly, real + 8},
        {"rocprofsys_causal_end", end_directly, real + 9},
        {"rocprofsys_causal_start", start_directly, real + 10},
        {"rocprofsys_causal_finish", finish_directly, real + 11},
    };
    /* Only ours has both generations. */
    if (was_loaded_late ||
        !first_definition("rocprofsys_user_progress") != !first_definition("rocprofsys_causal_progress"))
        redirect_imports(ALL, COUNT_OF(ALL));
}

RUNTIME(.follow = bypass_library, .can_start_late = true, .attach = wake_macros, .detach = idle_macros)
