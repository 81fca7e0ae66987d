/* Calls each function that marks progress, and prints what it returned. It is valid C89 and C++. */
#include <rocprofiler-systems/categories.h>
#include <rocprofiler-systems/causal.h>
#include <stdio.h>

#define SHOW(call) printf("%d ", call)

int main(void) {
    char copy[] = "user";
    rocprofsys_annotation_t note = {"size", ROCPROFSYS_SIZE_T, NULL};

    SHOW(rocprofsys_user_stop_trace());
    SHOW(rocprofsys_user_stop_thread_trace());
    SHOW(rocprofsys_user_progress("user"));
    SHOW(rocprofsys_user_annotated_progress(copy, &note, 1));
    SHOW(rocprofsys_user_push_region("user region"));
    SHOW(rocprofsys_user_push_annotated_region("user region", &note, 1));
    SHOW(rocprofsys_user_pop_annotated_region("user region", &note, 1));
    SHOW(rocprofsys_user_pop_region("user region"));
    SHOW(rocprofsys_user_pop_region("user region"));
    SHOW(rocprofsys_user_start_thread_trace());
    SHOW(rocprofsys_user_start_trace());
    SHOW(rocprofsys_user_progress(NULL));
    printf("| ");
    copy[0] = 'U';
    SHOW(rocprofsys_causal_progress(copy));
    SHOW(rocprofsys_causal_annotated_progress("User", &note, 1));
    SHOW(rocprofsys_causal_begin("api region"));
    SHOW(rocprofsys_causal_end("api region"));
    SHOW(rocprofsys_causal_progress(NULL));
    return 0;
}
