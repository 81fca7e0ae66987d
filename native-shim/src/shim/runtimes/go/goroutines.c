/* A table that only grows gives each g a number, and so a record. */
#include "runtimes/go/goroutines.h"

#include "interpose/own_memory.h"
#include "platform/memory.h"

enum { NUMBER_BITS = 16, MAX_GOROUTINES = 1 << 15, REACH = 16, LARGEST_CURG_OFFSET = 512 };

static struct table {
    _Atomic uint64_t numbers[4 * MAX_GOROUTINES]; /* each below the address of its g */
    struct goroutine all[MAX_GOROUTINES];
} * table;
static _Atomic uint32_t count;
static int32_t g_at;
static uint32_t curg_at;

bool prepare_goroutines(int32_t g_offset, uint32_t curg_offset) {
    g_at = g_offset;
    curg_at = curg_offset;
    if (!table) table = map_own_memory(sizeof *table);
    return table && curg_offset < LARGEST_CURG_OFFSET;
}

const struct g *running_g(const struct g *g) { return *(const struct g *const *)(g->m + curg_at); }

const struct g *probe_running_g(void) {
    struct reader reader = {0};
    uintptr_t g, m;
    bool is_found = read_word(&reader, thread_pointer() + g_at, &g) && g &&
                    read_word(&reader, g + offsetof(struct g, m), &m) && m && read_word(&reader, m + curg_at, &g) &&
                    can_read(&reader, g, sizeof(struct g));
    return is_found ? (const struct g *)g : NULL;
}

struct goroutine *goroutine_of(const struct g *g) {
    uint64_t key = (uint64_t)g << NUMBER_BITS;
    for (unsigned i = 0; g && i < REACH; i++) {
        _Atomic uint64_t *slot = &table->numbers[(mix(0, (uintptr_t)g) + i) % COUNT_OF(table->numbers)];
        uint64_t entry = LOAD(*slot);
        if (!entry) {
            uint32_t number = LOAD(count) < MAX_GOROUTINES ? ADD(count, 1) + 1 : UINT32_MAX;
            if (number > MAX_GOROUTINES) return NULL;
            table->all[number - 1].number = number;
            if (atomic_compare_exchange_strong(slot, &entry, key | number)) entry = key | number;
        }
        if ((entry ^ key) >> NUMBER_BITS == 0) return &table->all[(uint16_t)entry - 1];
    }
    return NULL;
}
