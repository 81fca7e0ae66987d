/* The Kokkos Tools interface: the end of a kernel, a region or a section, and an event, are progress. */
#include "loader/symbols.h"
#include "platform/connection.h"
#include "runtimes/automatic.h"
#include "runtimes/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_DEVICE = 65535 };

static const char *prefix = "";
static size_t name_limit;
static THREAD_LOCAL struct nesting regions;

/* The driver sets the variable that today's Kokkos reads. Kokkos 4 warns about the older one. */
static void follow_kokkos(void) {
    const char *tools = variable("KOKKOS_TOOLS_LIBS");
    if (tools && wants_points_from(AUTOMATIC_KOKKOS) && first_definition("_ZN6Kokkos10initializeENS_13InitArgumentsE"))
        REAL(setenv)("KOKKOS_PROFILE_LIBRARY", tools, false);
}

EXPORT void kokkosp_init_library(int sequence, uint64_t version, uint32_t devices, void *details) {
    (void)sequence, (void)version, (void)devices, (void)details;
    const char *given = variable("ROCPROFSYS_KOKKOSP_PREFIX"), *limit = variable("ROCPROFSYS_KOKKOSP_NAME_LENGTH_MAX");
    if (given) prefix = given;
    if (limit) name_limit = REAL(strtoul)(limit, NULL, 10);
}

EXPORT void kokkosp_finalize_library(void) {}

/* A fence after every kernel would make the host wait for the device where the program does not. */
EXPORT void kokkosp_request_tool_settings(uint32_t count, bool *requires_global_fencing) {
    if (count > 0) *requires_global_fencing = false;
}

static bool is_skipped(const char *name) {
    return !name || !*name || REAL(strstr)(name, "Kokkos::") == name || REAL(strstr)(name, "Space::") ||
           (name_limit && strlen(name) >= name_limit);
}

static int kernel_point(const char *name, const char *kind, uint32_t device) {
    if (!wants_points_from(AUTOMATIC_KOKKOS) || is_skipped(name)) return NO_POINT;
    char full[MAX_NAME_BYTES];
    const char *format = device > LARGEST_DEVICE ? "%s%s [%s]" : "%s%s [%s][dev%u]";
    REAL(snprintf)(full, sizeof full, format, prefix, name, kind, device);
    return automatic_point(AUTOMATIC_KOKKOS, full);
}

/* Kokkos hands an id back to us, so it is the point's index plus one. */
static void visit_id(uint64_t id) {
    if (id <= MAX_POINTS) visit_point((int)id - 1);
}

#define KERNEL_EVENTS(name, kind)                                                                                      \
    EXPORT void kokkosp_begin_##name(const char *label, uint32_t device, uint64_t *id) {                               \
        *id = (uint64_t)kernel_point(label, kind, device) + 1;                                                         \
    }                                                                                                                  \
    EXPORT void kokkosp_end_##name(uint64_t id) { visit_id(id); }

KERNEL_EVENTS(parallel_for, "for")
KERNEL_EVENTS(parallel_reduce, "reduce")
KERNEL_EVENTS(parallel_scan, "scan")
KERNEL_EVENTS(fence, "fence")

static int named(const char *name) { return automatic_point(AUTOMATIC_KOKKOS, name); }

EXPORT void kokkosp_push_profile_region(const char *name) { push_point(&regions, named(name)); }
EXPORT void kokkosp_pop_profile_region(void) { visit_point(pop_point(&regions)); }
EXPORT void kokkosp_profile_event(const char *name) { visit_point(named(name)); }
EXPORT void kokkosp_create_profile_section(const char *name, uint32_t *id) { *id = (uint32_t)named(name) + 1; }
EXPORT void kokkosp_start_profile_section(uint32_t id) { (void)id; }
EXPORT void kokkosp_stop_profile_section(uint32_t id) { visit_id(id); }
EXPORT void kokkosp_destroy_profile_section(uint32_t id) { (void)id; }

RUNTIME(.follow = follow_kokkos)
