/* Marks progress before any library's constructor has run. */
#include <rocprofiler-systems/causal.h>
#include <stdio.h>

static int results[2];

static void mark_early(void) {
    results[0] = rocprofsys_user_progress("early");
    results[1] = rocprofsys_causal_progress("early");
}

__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = mark_early;

int main(void) {
    rocprofsys_user_progress("late");
    rocprofsys_causal_progress("late");
    printf("%d %d", results[0], results[1]);
}
