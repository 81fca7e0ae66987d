#include "check.h"

#include "loader/modules.h"
#include "loader/symbols.h"

#include <sys/mman.h>

static void (*tests[64])(void);
static size_t test_count;
static uint64_t random_state;

void add_test(void (*test)(void)) {
    CHECK(test_count < COUNT_OF(tests));
    tests[test_count++] = test;
}

uint64_t next_random(void) { return random_state = mix(random_state, 0x2545f4914f6cdd1dU); }

uint64_t start_plan(uint32_t location, uint32_t caller, int speedup_percent) {
    static uint64_t plan;
    struct instrument instrument = {max_of(0, speedup_percent), max_of(0, -speedup_percent), 0};
    shared->plans[++plan % PLAN_SLOTS] =
        (struct plan){{.location = location, .caller = caller}, instrument, now_ns(), shared->clock_floor_ns};
    shared->deadline_ns = now_ns() + SECOND * 3 / 2;
    return shared->plan = plan;
}

int main(void) {
    use_fast_clock(first_definition(FAST_CLOCK_NAME));
    for (size_t i = 0; i < test_count; i++) {
        shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(shared != MAP_FAILED);
        if (i == 0) list_initial_modules();
        random_state = 1;
        tests[i]();
        munmap(shared, sizeof *shared);
    }
    printf("%zu tests passed\n", test_count);
    return 0;
}
