/* What the user library and Coz's header look up. */
#include "calls.h"
#include "imports.h"
#include "points.h"
#include "process.h"
#include "symbols.h"

struct rocprofsys_causal_runtime {
    void (*progress)(const char *label);
    void (*begin)(const char *label);
    void (*end)(const char *label);
};

static void progress(const char *label) { visit_point(point_named(label, 0)); }
static void begin(const char *label) { begin_request(CALLER, point_named(label, POINT_LATENCY)); }
static void end(const char *label) { end_request(CALLER, point_named(label, POINT_LATENCY)); }

EXPORT const struct rocprofsys_causal_runtime *rocprofsys_causal_runtime_v1(void) {
    static const struct rocprofsys_causal_runtime RUNTIME = {progress, begin, end};
    return attach() ? &RUNTIME : NULL;
}

static int progress_for_amd(const char *label) { return progress(label), 0; }
static int begin_for_amd(const char *label) { return begin(label), 0; }
static int end_for_amd(const char *label) { return end(label), 0; }

/* A program's run path may lead it to AMD's own library, which knows nothing of us. Only ours has both generations. */
__attribute__((constructor)) static void bypass_amds_library(void) {
    static void *real[10];
    static const struct redirection ALL[] = {
        {"rocprofsys_user_progress", progress_for_amd, real + 0},
        {"rocprofsys_user_annotated_progress", progress_for_amd, real + 1},
        {"rocprofsys_user_push_region", begin_for_amd, real + 2},
        {"rocprofsys_user_push_annotated_region", begin_for_amd, real + 3},
        {"rocprofsys_user_pop_region", end_for_amd, real + 4},
        {"rocprofsys_user_pop_annotated_region", end_for_amd, real + 5},
        {"rocprofsys_causal_progress", progress_for_amd, real + 6},
        {"rocprofsys_causal_annotated_progress", progress_for_amd, real + 7},
        {"rocprofsys_causal_begin", begin_for_amd, real + 8},
        {"rocprofsys_causal_end", end_for_amd, real + 9},
    };
    if (attach() && !first_definition("rocprofsys_user_progress") != !first_definition("rocprofsys_causal_progress"))
        redirect_imports(ALL, COUNT_OF(ALL));
}

EXPORT struct coz_counter *_coz_get_counter(int type, const char *name) {
    enum { THROUGHPUT = 1, BEGIN, END };
    if (type < THROUGHPUT || type > END || !attach()) return NULL;
    int index = point_named(name, type == THROUGHPUT ? 0 : POINT_LATENCY);
    if (index == NO_POINT) return NULL;
    struct point *point = &region->points[index];
    return type == THROUGHPUT ? &point->coz_visits : type == BEGIN ? &point->coz_begins : &point->coz_ends;
}

EXPORT void _coz_add_delays(void) {
    if (!skips_boundary()) before_waking(CALLER);
}

EXPORT void _coz_pre_block(void) { begin_open_wait(CALLER, SPINNING); }
EXPORT void _coz_post_block(int woken_by_peer) { end_call_as(this_thread, woken_by_peer ? SPINNING : FOR_TIMEOUT); }
