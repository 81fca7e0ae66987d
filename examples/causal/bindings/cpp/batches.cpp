// Each batch is one request, and each item a visit.
//
//     cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
//     rocprof-sys-causal -- build/batches [BATCHES]
#include <rocprofiler-systems/causal_scope.hpp>

#include <cstdio>
#include <cstdlib>

int main(int argc, char **argv) {
    constexpr int items = 4;
    const long batches = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 5000;
    unsigned long state = 1;
    for (long batch = 0; batch < batches; batch++) {
        const rocprofsys::causal_scope request{"batch"};
        for (int item = 0; item < items; item++) {
            for (int step = 0; step < 200000; step++) state = (state ^ (state >> 7)) * 31;
            ROCPROFSYS_CAUSAL_PROGRESS_NAMED("item")
        }
    }
    std::printf("%ld batches, checksum %lu\n", batches, state);
}
