/* What the user library and Coz's header look up. */
#include "calls.h"
#include "points.h"
#include "process.h"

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
