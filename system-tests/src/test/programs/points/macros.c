/* Uses each macro, with a semicolon and without. It is valid C89 and C++. */
#include <rocprofiler-systems/causal.h>

/* clang-format off */
int main(void) {
    const char *label = "_named";
#line 100 "macros.c"
    ROCPROFSYS_CAUSAL_PROGRESS
    ROCPROFSYS_CAUSAL_PROGRESS;
    ROCPROFSYS_CAUSAL_BEGIN("request")
    ROCPROFSYS_CAUSAL_PROGRESS_NAMED(++label)
    ROCPROFSYS_CAUSAL_PROGRESS_NAMED("named");
    ROCPROFSYS_CAUSAL_END("request");
    return *label != (ROCPROFSYS_CAUSAL_ENABLED ? 'n' : '_'); /* evaluated once, with the profiler or without */
}
