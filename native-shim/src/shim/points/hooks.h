/* The ways from patched code into the shim. A hook can run between any two instructions of the program, which finds
 * every register and flag as it left them. Only x86-64 has hooks. */
#pragma once
#include "platform/kernel.h"

enum { STUB_PAGE_BYTES = 4096, RED_ZONE_BYTES = 128 };

/* What passing a patched instruction means. */
struct probe {
    _Atomic uint32_t counted, timed; /* a bit for each place */
    _Atomic uint32_t returning;      /* the same, for the calls that are about to return here */
    _Atomic uint32_t return_offset;
    _Atomic uint32_t event; /* a runtime's own number for what happens here, or 0 */
};

/* It has a page to itself. Its code steps over the red zone, pushes `unwinds_to` and calls `hook`. */
struct stub {
    uint8_t code[64];
    uint8_t pacing[32]; /* where a paced patch leads */
    void (*hook)(void);
    uintptr_t unwinds_to; /* just after the start of the patched instruction, as a return address would be */
    const struct probe *probe;
    size_t pushed_bytes; /* by the patch and the stub, before the call of a hook that switches stacks */
};

void stub_hook(void);
/* A return pad calls it, and it returns to whatever `on_diverted_return` has left in the slot. */
void return_hook(void);

/* Set before a probe names the place. */
extern _Atomic int point_of_place[MAX_PLACES], kind_of_place[MAX_PLACES];

/* Set before any code is patched. They may use any register. */
extern void (*on_timed_probe)(const struct probe *probe, const struct registers *at);
extern void (*on_diverted_return)(uintptr_t *slot, uintptr_t fp);

bool processor_has_hooks(void);
/* The processor keeps its own copy of this thread's return addresses. */
bool has_shadow_stack(void);
