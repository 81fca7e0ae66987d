/* Programs that were linked against the user library of AMD's tool. Their calls of it are led to our points. */
#include "loader/imports.h"
#include "points/points.h"
#include "runtimes/runtime.h"

static int progress_for_amd(const char *label) { return visit_point(point_named(label, 0)), 0; }
static int begin_for_amd(const char *label) { return begin_request(CALLER, point_named(label, POINT_LATENCY)), 0; }
static int end_for_amd(const char *label) { return end_request(CALLER, point_named(label, POINT_LATENCY)), 0; }

/* A program's run path may lead it to AMD's own library, which knows nothing of us. Only ours has both generations. */
static void bypass_amds_library(void) {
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
    if (!first_definition("rocprofsys_user_progress") != !first_definition("rocprofsys_causal_progress"))
        redirect_imports(ALL, COUNT_OF(ALL));
}

RUNTIME(.follow = bypass_amds_library)
