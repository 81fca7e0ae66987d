/* The runtime is never asked for a name, since a call of ours could change the error that the program then reads. All
 * processes share one table of names, and each has its own of handles. When either is full, a kernel has no name. */
#include "runtimes/gpu/kernel_names.h"

#include "platform/connection.h"

enum { HANDLES = 4 * NAMED_KERNELS, PROBES = 16 };

static struct {
    _Atomic uintptr_t handle;
    _Atomic uint64_t kernel;
} known[HANDLES];

static uint64_t share_name(const char *name) {
    uint64_t hash = 0;
    for (const char *at = name; *at; at++) hash = mix(hash, (unsigned char)*at);
    hash |= 1;
    for (size_t probe = 0; probe < PROBES; probe++) {
        size_t index = (hash / 2 + probe) % NAMED_KERNELS;
        struct named_site *site = &shared->job.kernels[index];
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(&site->code_address, &held, hash)) {
            for (size_t i = 0; name[i] && i + 1 < SITE_NAME_BYTES; i++) site->name[i] = name[i];
            atomic_store(&site->is_named, 1);
        }
        if (!held || held == hash) return KERNEL_BY_NAME + index;
    }
    return 0;
}

void name_kernel(uintptr_t handle, const char *name) {
    if (!is_connected()) return;
    /* A runtime may give a released kernel's handle to another, so the last name wins. */
    for (size_t probe = 0; probe < PROBES; probe++) {
        size_t index = (mix(0, handle) + probe) % HANDLES;
        uintptr_t held = 0;
        if (atomic_compare_exchange_strong(&known[index].handle, &held, handle) || held == handle) {
            STORE(known[index].kernel, share_name(name));
            return;
        }
    }
}

uint64_t kernel_named_for(uintptr_t handle) {
    for (size_t probe = 0; handle && probe < PROBES; probe++) {
        size_t index = (mix(0, handle) + probe) % HANDLES;
        if (LOAD(known[index].handle) == handle) return LOAD(known[index].kernel);
    }
    return 0;
}
