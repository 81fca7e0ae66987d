/* What the preloaded shim offers to the user libraries. The Python and Rust bindings declare the same. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <stdint.h>

struct rocprofsys_causal_runtime {
    /* Looks the label up by content, quickly; counts one visit on a per-thread stripe. */
    void (*progress)(const char *label);
    void (*begin)(const char *label);
    /* Closes this thread's latest open begin, else one from another thread; ignored if none is open. */
    void (*end)(const char *label);
    /* The token is never 0, and one that this profiler did not give is ignored. */
    uint64_t (*start)(const char *label);
    void (*finish)(const char *label, uint64_t token);
};

/*
 * Returns null when not profiling. The loader binds the weak reference to the shim, or to null. That is the search of
 * dlsym(RTLD_DEFAULT), without dlsym's allocation, its dlerror state, or its symbol version of glibc 2.34.
 */
__attribute__((weak, visibility("default"))) const struct rocprofsys_causal_runtime *rocprofsys_causal_runtime_v1(void);

#endif
