/* ROCTx and RCCL calls, with a new name each time if asked. As a library it is for opener.c. */
#include "stand_in.h"

#include <coz.h>
#include <stdio.h>
#include <string.h>

int mark(const char *mode) {
    for (int step = 0; step < 2000; step++) {
        char name[32];
        snprintf(name, sizeof name, "request %d", step);
        if (strcmp(mode, "many") == 0) roctxMarkA(name);
        if (roctxRangePushA("outer") != 0 || roctxRangePushA("inner") != 1 || roctxRangePop() != 1) return 1;
        uint64_t range = roctxRangeStartA("started");
        roctxMarkA("mark");
        if (ncclAllReduce(NULL, NULL, 100, 0, 0, NULL, NULL) != 0 || hipDeviceSynchronize() != 0) return 1;
        roctxRangeStop(range);
        if (roctxRangePop() != 0) return 1;
        if (strcmp(mode, "many") == 0 && step >= 1500) COZ_PROGRESS_NAMED("own");
    }
    return 0;
}

int main(int count, char **words) { return mark(count > 1 ? words[1] : ""); }
