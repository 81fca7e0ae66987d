/* Replaces callbacks in each mode. It aborts where the library breaks its contract. */
#include <assert.h>
#include <rocprofiler-systems/causal.h>
#include <string.h>

static rocprofsys_user_callbacks_t original = ROCPROFSYS_USER_CALLBACKS_INIT;
static int calls;

static int count_and_chain(const char *label) {
    calls++;
    return original.progress ? original.progress(label) : 0;
}

static int fail(const char *label) { return label ? 7 : 0; }

int main(void) {
    rocprofsys_user_callbacks_t mine = ROCPROFSYS_USER_CALLBACKS_INIT;
    rocprofsys_user_callbacks_t now;
    mine.progress = count_and_chain;
    mine.pop_region = fail;
    assert(rocprofsys_user_configure(ROCPROFSYS_USER_UNION_CONFIG, mine, &original) == 0);
    ROCPROFSYS_CAUSAL_PROGRESS_NAMED("chained")
    assert(calls == 1);
    assert(rocprofsys_user_pop_region("failed") == 4);
    assert(rocprofsys_user_get_callbacks(&now) == 0 && now.push_region == original.push_region);

    assert(rocprofsys_user_configure(ROCPROFSYS_USER_CONFIGURE_MODE_LAST, original, NULL) == 3);
    mine.pop_region = count_and_chain;
    assert(rocprofsys_user_configure(ROCPROFSYS_USER_INTERSECT_CONFIG, mine, NULL) == 0);
    assert(rocprofsys_user_progress("chained") == 0 && calls == 2);
    assert(rocprofsys_user_pop_region("cleared") == 1 && rocprofsys_user_push_region("cleared") == 1);

    mine.progress = NULL;
    assert(rocprofsys_user_configure(ROCPROFSYS_USER_REPLACE_CONFIG, mine, NULL) == 0);
    assert(rocprofsys_user_progress("cleared") == 1);
    assert(rocprofsys_user_pop_region("chained") == 0 && calls == 3);
    assert(rocprofsys_user_get_callbacks(NULL) == 2);

    rocprofsys_causal_register_callbacks((rocprofsys_causal_callbacks_t){NULL, fail, count_and_chain, NULL});
    assert(rocprofsys_causal_begin("cleared") == -1 && rocprofsys_causal_end("failed") == 7);
    assert(rocprofsys_causal_progress("chained") == 0 && calls == 4);

    for (int error = -1; error < ROCPROFSYS_USER_ERROR_LAST; error++)
        assert(strcmp(rocprofsys_user_error_string(error), rocprofsys_user_error_string(error + 1)) != 0);
}
