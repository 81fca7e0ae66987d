/* ROCTx: a mark, and the end of a range, are progress under their message. */
#include "loader/imports.h"
#include "runtimes/automatic.h"
#include "runtimes/runtime.h"

static void *real_roctxMarkA, *real_roctxRangePushA, *real_roctxRangePop, *real_roctxRangeStartA, *real_roctxRangeStop;

static THREAD_LOCAL struct nesting pushed;

/* A started range may stop on another thread. Its id lies above its point's index plus one. */
enum { POINT_BITS = 16 };
static _Atomic uint64_t started[1024];

static int named(const char *message) { return automatic_point(AUTOMATIC_ROCTX, message); }

static void wrap_roctxMarkA(const char *message) {
    visit_point(named(message));
    ((void (*)(const char *))real_roctxMarkA)(message);
}

static int wrap_roctxRangePushA(const char *message) {
    push_point(&pushed, named(message));
    return ((int (*)(const char *))real_roctxRangePushA)(message);
}

static int wrap_roctxRangePop(void) {
    visit_point(pop_point(&pushed));
    return ((int (*)(void))real_roctxRangePop)();
}

static uint64_t wrap_roctxRangeStartA(const char *message) {
    uint64_t id = ((uint64_t(*)(const char *))real_roctxRangeStartA)(message);
    STORE(started[id % COUNT_OF(started)], id << POINT_BITS | (uint64_t)(named(message) + 1));
    return id;
}

static void wrap_roctxRangeStop(uint64_t id) {
    uint64_t entry = LOAD(started[id % COUNT_OF(started)]) ^ id << POINT_BITS;
    if (entry <= MAX_POINTS) visit_point((int)entry - 1);
    ((void (*)(uint64_t))real_roctxRangeStop)(id);
}

static void follow_roctx(void) {
    static const struct redirection ALL[] = {REDIRECT(roctxMarkA) REDIRECT(roctxRangePushA) REDIRECT(roctxRangePop)
                                                 REDIRECT(roctxRangeStartA) REDIRECT(roctxRangeStop)};
    if (wants_points_from(AUTOMATIC_ROCTX)) redirect_imports(ALL, COUNT_OF(ALL));
}

RUNTIME(.follow = follow_roctx)
