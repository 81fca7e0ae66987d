/* A user's own OpenMP tool. */
#include <stdio.h>

void *ompt_start_tool(unsigned version, const char *runtime) {
    (void)version, (void)runtime;
    puts("the tool was asked");
    return NULL;
}
