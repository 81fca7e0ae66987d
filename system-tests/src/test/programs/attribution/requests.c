/* Serves requests at one point one by one, and at another with eight open at once, until "stop" appears. */
#include <rocprofiler-systems/causal_api.h>
#include <unistd.h>

int main(void) {
    for (int open = 0; open < 8; open++) rocprofsys_causal_begin("overlapping");
    while (access("stop", F_OK) != 0) {
        rocprofsys_causal_begin("single");
        for (volatile int i = 0; i < 300000; i++) continue;
        rocprofsys_causal_end("single");
        rocprofsys_causal_end("overlapping");
        rocprofsys_causal_begin("overlapping");
    }
}
