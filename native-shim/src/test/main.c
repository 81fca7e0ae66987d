#include "check.h"

#include "../shim/java.h"
#include "../shim/modules.h"

#include <sys/mman.h>

struct region *region;
int visible_pid = 1, process_rank = -1;

/* There is no JVM here. */
const struct java_agent *_Atomic java_agent;
void finish_java_walk(struct walk *walk, const struct registers *frame, bool is_sample, enum walk_extent extent) {
    (void)walk, (void)frame, (void)is_sample, (void)extent;
    CHECK(false);
}

static void (*tests[64])(void);
static size_t test_count;
static uint64_t random_state;

void add_test(void (*test)(void)) {
    CHECK(test_count < COUNT_OF(tests));
    tests[test_count++] = test;
}

uint64_t next_random(void) { return random_state = mix(random_state, 0x2545f4914f6cdd1dU); }

uint64_t start_plan(uint32_t location, uint32_t caller, int speedup_percent) {
    static uint64_t serial;
    uint64_t plan = location | (uint64_t)caller << LOCATION_BITS | (uint64_t)(uint8_t)speedup_percent << SPEEDUP_SHIFT |
                    ++serial << SERIAL_SHIFT;
    region->plan_start_ns = region->clock_floor_ns;
    region->deadline_ns = now_ns() + SECOND * 3 / 2;
    return region->plan = plan;
}

int main(void) {
    find_fast_clock();
    for (size_t i = 0; i < test_count; i++) {
        region = mmap(NULL, sizeof *region, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(region != MAP_FAILED);
        if (i == 0) list_initial_modules();
        random_state = 1;
        tests[i]();
        munmap(region, sizeof *region);
    }
    printf("%zu tests passed\n", test_count);
    return 0;
}
