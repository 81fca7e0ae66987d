/* What the user library and Coz's header look up. */
#include "platform/connection.h"
#include "points/points.h"

/* It only grows at its end, so that older libraries still find their part. */
struct rocprofsys_causal_runtime {
    void (*progress)(const char *label);
    void (*begin)(const char *label);
    void (*end)(const char *label);
    uint64_t (*start)(const char *label);
    void (*finish)(const char *label, uint64_t token);
};

static void progress(const char *label) { visit_point(point_named(label, 0)); }
static void begin(const char *label) { begin_request(CALLER, point_named(label, POINT_LATENCY)); }
static void end(const char *label) { end_request(CALLER, point_named(label, POINT_LATENCY)); }
static uint64_t start(const char *label) { return start_request(CALLER, point_named(label, POINT_LATENCY)); }
static void finish(const char *label, uint64_t token) {
    finish_request(CALLER, point_named(label, POINT_LATENCY), token);
}

EXPORT const struct rocprofsys_causal_runtime *rocprofsys_causal_runtime_v1(void) {
    static const struct rocprofsys_causal_runtime RUNTIME = {progress, begin, end, start, finish};
    return connect_to_driver() ? &RUNTIME : NULL;
}

EXPORT struct coz_counter *_coz_get_counter(int type, const char *name) {
    enum { THROUGHPUT = 1, BEGIN, END };
    if (type < THROUGHPUT || type > END || !connect_to_driver()) return NULL;
    int index = point_named(name, type == THROUGHPUT ? 0 : POINT_LATENCY);
    if (index == NO_POINT) return NULL;
    struct point *point = &shared->points[index];
    return type == THROUGHPUT ? &point->coz_visits : type == BEGIN ? &point->coz_begins : &point->coz_ends;
}
