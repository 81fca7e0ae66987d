/* Writes the Java view of layout.h to the file named by its argument. */

#include "protocol/seccomp_filter.h"
#include "runtimes/go/layout.h"
#include "runtimes/gpu/names.h"
#include "runtimes/jvm/layout.h"
#include "runtimes/python/layout.h"

#include <ctype.h>
#include <stddef.h>
#include <stdio.h>

static FILE *out;

static void constant(const char *name, size_t value) {
    fputs("    public static final int ", out);
    for (; *name; name++) fputc(toupper((unsigned char)*name), out);
    fprintf(out, " = %zu;\n", value);
}

#define VALUE(name) constant(#name, name);
#define SIZE(type) constant(#type "_bytes", sizeof(struct type));
#define AT(type, field) constant(#type "_" #field "_at", offsetof(struct type, field));

/* Lists of functions, with a space after each. A copy that is sampled has blocked. */
#define NAME(name, ...) fputs(#name " ", out);
#define SKIP(...)
#define WAITS_OF(CALLS) CALLS(NAME, NAME, SKIP, SKIP, NAME)
#define OTHERS_OF(CALLS) CALLS(SKIP, SKIP, NAME, NAME, SKIP)

/* clang-format off */
static void constants(void) {
    VALUE(SAMPLE_SIGNAL) VALUE(SYSTEM_CALLS) VALUE(FORBIDDEN_CALL_ERROR)
    VALUE(LAYOUT_VERSION) VALUE(MAX_PROCESSES) VALUE(MAX_MODULES) VALUE(MAX_PATH_BYTES) VALUE(MAX_BLOCKS)
    VALUE(MAX_ROWS) VALUE(MAX_POINTS) VALUE(MAX_NAME_BYTES) VALUE(MAX_FRAMES) VALUE(RING_SAMPLES) VALUE(RATE_SLOTS)
    VALUE(VISIT_STRIPES) VALUE(PLAN_SLOTS) VALUE(MODULE_SHIFT)
    VALUE(FRACTION_BITS) VALUE(OPEN_COUNT_BITS) VALUE(OPEN_TIME_SHIFT) VALUE(BUCKET_BITS) VALUE(LATENCY_BUCKETS)
    VALUE(SAMPLE_WAITING) VALUE(SAMPLE_DEVICE) VALUE(SAMPLE_BESIDE_DEVICE) VALUE(SAMPLE_BROKEN) VALUE(SAMPLE_FROM_PERF)
    VALUE(SAMPLE_SYSTEM_CALL) VALUE(SAMPLE_PAGE_FAULT) VALUE(MAX_LOCATIONS) VALUE(SAMPLE_BLOCKS_OFTEN) VALUE(SAMPLE_MISSED_TICKS) VALUE(SAMPLE_NEW_CODE)
    VALUE(POINT_READY) VALUE(POINT_LATENCY) VALUE(POINT_AUTOMATIC) VALUE(MODULE_READY) VALUE(MODULE_EXECUTABLE)
    VALUE(AUTOMATIC_KOKKOS) VALUE(AUTOMATIC_OPENMP) VALUE(AUTOMATIC_MPI) VALUE(AUTOMATIC_ROCTX) VALUE(AUTOMATIC_RCCL)
    VALUE(AUTOMATIC_REQUESTS)
}

static void offsets(void) {
    SIZE(rate_slot) AT(rate_slot, sequence) AT(rate_slot, plan) AT(rate_slot, from_ns) AT(rate_slot, start_ns)
    AT(rate_slot, length_ns) AT(rate_slot, rate)
    SIZE(plan) AT(plan, target) AT(plan, instrument) AT(plan, start_ns) AT(plan, start_clock_ns)
    AT(target, location) AT(target, caller) AT(target, lock) AT(target, mark) AT(target, has_members)
    AT(shared, members) AT(instrument, speedup) AT(instrument, slowdown) AT(instrument, dilation)
    SIZE(process_slot) AT(process_slot, pid) AT(process_slot, rank)
    SIZE(module_slot) AT(module_slot, identity) AT(module_slot, flags) AT(module_slot, pid) AT(module_slot, inode)
    AT(module_slot, path) AT(module_slot, is_held) AT(shared, module_bell) AT(shared, holds_modules)
    SIZE(block) AT(block, start) AT(block, length) AT(block, first_row) AT(block, rows)
    SIZE(row) AT(row, offset) AT(row, function) AT(row, line) AT(row, inlined_at) AT(row, marks)
    SIZE(sample) AT(sample, ticket) AT(sample, weight_ns) AT(sample, pid) AT(sample, tid) AT(sample, flags)
    AT(sample, depth) AT(sample, rank) AT(sample, lock) AT(sample, woke_at) AT(sample, kernel) AT(sample, frames)
    AT(sample, task)
    SIZE(point) AT(point, identity) AT(point, flags) AT(point, name) AT(point, coz_visits) AT(point, coz_begins)
    AT(point, coz_ends) AT(point, begins) AT(point, open_requests) AT(point, latencies)
    AT(point, overlapping_ends) AT(point, foreign_ends)
    AT(counters, selected_samples) AT(counters, selected_ns) AT(counters, paused_ns) AT(counters, overshoot_ns)
    AT(counters, outside_wait_ns) AT(counters, lost_samples) AT(counters, unsampled_threads)
    AT(counters, untracked_processes) AT(counters, dropped_modules) AT(counters, dropped_points)
    AT(counters, sandboxed_processes) AT(counters, work_ns) AT(shared, created_ns)
    AT(shared, listening_ports) AT(shared, ticks_interrupt_calls)
    SIZE(shared) AT(shared, token) AT(shared, version) AT(shared, pid_namespace) AT(shared, automatic)
    AT(shared, plan) AT(shared, plans) AT(shared, deadline_ns) AT(shared, perf_period_ns)
    AT(shared, report_every) AT(shared, table_serial) AT(shared, block_count) AT(shared, samples_read)
    AT(shared, clock_floor_ns) AT(shared, slots_in_use) AT(shared, slots) AT(shared, samples_claimed)
    AT(shared, last_spawn_ns) AT(shared, counters) AT(shared, processes) AT(shared, samples) AT(shared, visits)
    AT(shared, points) AT(shared, modules) AT(shared, blocks) AT(shared, rows)
    AT(module_slot, start) AT(shared, attachment) ATTACH_LAYOUT(VALUE, SIZE, AT) VALUE(CALL_ALLOWED) VALUE(CALL_FATAL)
    GO_LAYOUT(VALUE, SIZE, AT)
    AT(shared, job) JOB_LAYOUT(VALUE, SIZE, AT)
    AT(shared, places) PLACES_LAYOUT(VALUE, SIZE, AT)
    AT(shared, frame_source_memory) JAVA_LAYOUT(VALUE, SIZE, AT) PYTHON_LAYOUT(VALUE, SIZE, AT)
}
/* clang-format on */

int main(int argc, char **argv) {
    out = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!out) return 1;
    fputs("package causal.shim;\n\n/** Generated from layout.h, which explains each name. */\n", out);
    fputs("public final class Layout {\n    private Layout() {}\n\n", out);
    fputs("    public static final String SHARED_MEMORY_VARIABLE = \"" SHARED_MEMORY_VARIABLE "\";\n", out);
    fputs("    public static final String FORBIDDEN_CALLS_VARIABLE = \"" FORBIDDEN_CALLS_VARIABLE "\";\n", out);
    fputs("    public static final String HANDED_OVER = \"" HANDED_OVER "\";\n", out);
    fputs("    public static final String DEVICE_WAITS = \"", out);
    EACH_RUNTIME(WAITS_OF)
    fputs("\";\n    public static final String OTHER_DEVICE_CALLS = \"", out);
    EACH_RUNTIME(OTHERS_OF) OPENCL_TRANSFERS(NAME) COLLECTIVES(NAME) fputs("\";\n", out);
    constants();
    offsets();
    fputs("}\n", out);
    return fclose(out) != 0;
}
