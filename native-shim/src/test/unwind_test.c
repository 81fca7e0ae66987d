#include "check.h"

#include "loader/modules.h"
#include "loader/symbols.h"
#include "protocol/attribution.h"
#include "protocol/code_table.h"
#include "unwind/walk.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

static struct unwinder unwinder;
static void *expected[MAX_FRAMES];
static int expected_depth;

__attribute__((noinline)) static void walk_from_caller(void) {
    expected_depth = backtrace(expected, MAX_FRAMES);
    walk_stack(&unwinder, *CALLER, false, WHOLE_STACK);
}

/* Here the shim's code is the executable's, whose frames a walk leaves out; libc's have no frame pointers. */
static void check_against_libgcc(unsigned fewest_frames) {
    CHECK(!unwinder.walk.is_broken && unwinder.walk.depth >= fewest_frames);
    unsigned found = unwinder.walk.depth;
    for (int i = expected_depth - 1; found > 0; i--) {
        struct module module = {0};
        CHECK(i >= 0);
        if (find_module((uintptr_t)expected[i], &module) && module.is_shim) continue;
        uint64_t address = unwinder.walk.frames[--found] & ((UINT64_C(1) << MODULE_SHIFT) - 1);
        CHECK(!module.id || (uintptr_t)expected[i] - module.bias - address <= 1);
    }
}

static int compare_and_walk(const void *a, const void *b) {
    walk_from_caller();
    return *(const int *)a - *(const int *)b;
}

TEST(finds_the_frames_that_libgcc_finds) {
    int numbers[] = {5, 3, 8, 1, 9, 2, 7, 4};
    qsort(numbers, COUNT_OF(numbers), sizeof *numbers, compare_and_walk);
    check_against_libgcc(3);
}

#if defined(__x86_64__) /* qemu's signal trampoline for aarch64 has no unwind table */
static void walk_in_handler(int number) {
    (void)number;
    walk_from_caller(); // NOLINT(bugprone-signal-handler): the signal is synchronous
    __asm__ volatile("");
}

TEST(steps_through_a_signal_frame) {
    signal(SIGUSR1, walk_in_handler);
    raise(SIGUSR1);
    check_against_libgcc(4);
}
#endif

TEST(survives_any_registers_and_any_stack) {
    static uintptr_t stack[512];
    uintptr_t code = (uintptr_t)next_definition("qsort");
    for (int round = 0; round < 3000; round++) {
        uintptr_t choices[] = {next_random(), 0, code + next_random() % 0x20000,
                               (uintptr_t)&stack[next_random() % 512]};
        for (int i = 0; i < 8; i++) stack[next_random() % 512] = choices[next_random() % 4];
        struct registers frame = {choices[2], choices[round % 8 ? 3 : 0], choices[next_random() % 4], choices[2]};
        walk_stack(&unwinder, frame, round % 2, WHOLE_STACK);
        CHECK(unwinder.walk.depth >= 1 && unwinder.walk.depth <= MAX_FRAMES);
    }
}

TEST(survives_damaged_unwind_tables) {
    struct module self;
    CHECK(find_module((uintptr_t)walk_from_caller, &self));
    size_t size = self.tables.end - self.unwind_index, mapped = (size / 65536 + 2) * 65536;
    unsigned char *pages = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + mapped - 65536, 65536, PROT_NONE) == 0);
    unsigned char *copy = pages + mapped - 65536 - size;
    uintptr_t moved = (uintptr_t)copy - self.unwind_index;
    int understood = 0;
    for (int round = 0; round < 300; round++) {
        struct reader reader = {0};
        for (size_t i = 0; i < size; i++) {
            uint64_t byte = 0;
            read_bytes(&self.tables, self.unwind_index + i, 1, &byte);
            copy[i] = round && next_random() % 40 == 0 ? next_random() : byte;
        }
        for (uintptr_t offset = 0; offset < 4000; offset += 97) {
            struct frame_rule rule = frame_rule_at(&reader, (uintptr_t)copy, (uintptr_t)frame_rule_at + moved + offset);
            CHECK(rule.base <= BASE_EXPRESSION);
            struct frame frame = frame_of(*CALLER), caller;
            apply_rule(&reader, &rule, &frame, &caller);
            understood += round == 0 && rule.base >= BASE_REGISTER;
        }
    }
    CHECK(understood > 0);
}

TEST(finds_the_row_of_an_address) {
    shared->blocks[0][0] = (struct block){.start = 1000, .length = 100, .first_row = 5, .rows = 2};
    shared->block_count[0] = 1;
    shared->rows[6].offset = 40;
    CHECK(!row_at(999) && row_at(1000) == &shared->rows[5] && row_at(1039) == &shared->rows[5]);
    CHECK(row_at(1040) == &shared->rows[6] && row_at(1099) == &shared->rows[6] && !row_at(1100));
}

TEST(stays_inside_a_table_that_was_scribbled_on) {
    for (int round = 0; round < 20000; round++) {
        shared->block_count[0] = next_random() >> next_random() % 64;
        shared->blocks[0][next_random() % 4] = (struct block){.start = next_random() % 1000,
                                                              .length = next_random(),
                                                              .first_row = next_random() >> next_random() % 64,
                                                              .rows = next_random() >> next_random() % 64};
        const struct row *row = row_at(next_random() % 2000);
        CHECK(!row || (row >= shared->rows && row < shared->rows + MAX_ROWS));
    }
}

TEST(finds_the_functions_that_dlsym_finds) {
    static const char *const NAMES[] = {"pthread_cond_wait", "posix_spawn", "strlen", "read", "no_such_function"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) CHECK(next_definition(NAMES[i]) == dlsym(RTLD_NEXT, NAMES[i]));
}

TEST(a_stack_counts_for_its_innermost_frame_in_scope_and_the_next_line_outward) {
    struct attribution found = {0};
    CHECK(attribute_frame(&found, &(struct row){0}) &&
          attribute_frame(&found, &(struct row){.function = 1, .line = 2}));
    CHECK(attribute_frame(&found, &(struct row){0}) &&
          !attribute_frame(&found, &(struct row){.function = 3, .line = 4}));
    CHECK(found.function == 1 && found.line == 2 && found.caller == 4);
    CHECK(!attribute_frame(&(struct attribution){0}, NULL));
}
