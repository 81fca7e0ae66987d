/* A point is found by its name once, and then by a small cache. Visits are spread over cache lines, so that threads do
 * not contend for one counter. */
#include "points/points.h"

#include "delay/stretches.h"
#include "loader/modules.h"
#include "platform/connection.h"

#include <string.h>

#define OPEN_COUNT_MASK ((UINT64_C(1) << OPEN_COUNT_BITS) - 1)

/* A server may listen on ever new ports, which must leave room for the user's own points. */
enum { MOST_AUTOMATIC_POINTS = MAX_POINTS / 2 };

/* The high bits of an identity above the point's index plus one. */
static _Atomic uint64_t seen[4 * MAX_POINTS];
/* The same, with a label's address and kind in place of the identity. */
static _Atomic uint64_t labels[4 * MAX_POINTS];
#define INDEX_MASK ((uint64_t)2 * MAX_POINTS - 1)

THREAD_LOCAL struct open_requests *this_requests;
static _Atomic unsigned stripes_dealt;
static THREAD_LOCAL _Atomic uint64_t *own_stripe;

static uint64_t identity_of(const char *name, unsigned flags) {
    size_t length = strlen(name);
    uint64_t hash = length << 1 | !!(flags & POINT_LATENCY), word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++) word = word << 8 | (unsigned char)name[i];
    } else {
        for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
            __builtin_memcpy(&word, name + at, sizeof word);
            hash = mix(hash, word);
        }
        __builtin_memcpy(&word, name + length - sizeof word, sizeof word);
    }
    return mix(mix(hash, word), length) | 1;
}

static int register_point(uint64_t identity, const char *name, unsigned flags) {
    for (int index = 0; index < MAX_POINTS; index++) {
        struct point *point = &shared->points[index];
        uint64_t found = LOAD(point->identity);
        if (!found && flags & POINT_AUTOMATIC && index >= MOST_AUTOMATIC_POINTS) return NO_POINT;
        if (!found && atomic_compare_exchange_strong(&point->identity, &found, identity)) {
            for (size_t i = 0; i < MAX_NAME_BYTES - 1 && name[i]; i++) point->name[i] = name[i];
            STORE(point->flags, flags | POINT_READY);
            return index;
        }
        if (found == identity) return index;
    }
    ADD(shared->counters.dropped_points, 1);
    return NO_POINT;
}

int point_by_content(const char *name, unsigned flags) {
    enum { REACH = 8 };
    uint64_t identity = identity_of(name, flags);
    for (unsigned i = 0; i < REACH; i++) {
        _Atomic uint64_t *slot = &seen[((identity >> 1) + i) % COUNT_OF(seen)];
        uint64_t entry = LOAD(*slot);
        if (entry && (entry ^ identity) <= INDEX_MASK) return (int)(entry & INDEX_MASK) - 1;
        if (entry) continue;
        int point = register_point(identity, name, flags);
        STORE(*slot, (identity & ~INDEX_MASK) | (uint64_t)(point + 1));
        return point;
    }
    return register_point(identity, name, flags);
}

/* A literal of a module that is never unloaded keeps its text, so its address is enough to know it by. */
__attribute__((noinline)) static int learn_label(_Atomic uint64_t *slot, uint64_t key, const char *name,
                                                 unsigned flags) {
    int point = name ? point_by_content(name, flags) : NO_POINT;
    if (!LOAD(*slot) && point != NO_POINT && is_constant(name)) STORE(*slot, key | (uint64_t)(point + 1));
    return point;
}

int point_named(const char *name, unsigned flags) {
    uint64_t key = ((uintptr_t)name << 1 | !!(flags & POINT_LATENCY)) * (INDEX_MASK + 1);
    _Atomic uint64_t *slot = &labels[(uintptr_t)name / 2 % COUNT_OF(labels)];
    uint64_t known = LOAD(*slot) ^ key;
    return known && known <= INDEX_MASK ? (int)known - 1 : learn_label(slot, key, name, flags);
}

void forget_points(void) {
    for (size_t i = 0; i < COUNT_OF(seen); i++) STORE(seen[i], 0);
    for (size_t i = 0; i < COUNT_OF(labels); i++) STORE(labels[i], 0);
}

void leave_stripe(void) { own_stripe = NULL; }

void add_visits(int point, uint64_t count) {
    if (point == NO_POINT) return;
    if (!own_stripe) own_stripe = shared->visits[(ADD(stripes_dealt, 1) + 7U * (unsigned)visible_pid) % VISIT_STRIPES];
    ADD(own_stripe[point], count);
}

int64_t virtual_time_ns(void) {
    int64_t now = now_ns();
    return now - virtual_clock_ns(current_plan(now), now);
}

/* With its debt settled, a thread's virtual time is everyone's. */
static int64_t virtual_now_ns(const struct registers *caller, int point) {
    /* The caller is the user library, the same for every point. */
    if (!skips_boundary())
        pass_boundary(&(struct registers){.pc = caller->pc + ((uintptr_t)point << 32), .sp = caller->sp});
    return virtual_time_ns();
}

static uint64_t as_time_sum(int64_t virtual_ns) { return (uint64_t)virtual_ns >> OPEN_TIME_SHIFT << OPEN_COUNT_BITS; }

static void drop_open(struct open_requests *own, unsigned index) {
    for (own->count--; index < own->count; index++) own->open[index] = own->open[index + 1];
}

static void begin(const struct registers *caller, int index, bool is_nested) {
    if (index == NO_POINT) return;
    struct point *point = &shared->points[index];
    int64_t time = virtual_now_ns(caller, index);
    ADD(point->begins, 1);
    bool is_alone = !(ADD(point->open_requests, 1 - as_time_sum(time)) & OPEN_COUNT_MASK), overlaps = false;
    struct open_requests *own = this_requests;
    if (!own) return;
    for (unsigned i = own->count; i-- > 0;) {
        if (own->open[i].point != (unsigned)index) continue;
        if (is_alone)
            drop_open(own, i); /* another thread has ended it */
        else if (!is_nested)
            overlaps = own->open[i].overlaps = true;
    }
    if (own->count >= OPEN_REQUESTS) drop_open(own, 0); /* they are ending on other threads */
    own->open[own->count].point = index;
    own->open[own->count].overlaps = overlaps;
    own->open[own->count++].virtual_ns = time;
}

void begin_request(const struct registers *caller, int point) { begin(caller, point, false); }
void begin_nested_request(const struct registers *caller, int point) { begin(caller, point, true); }

static unsigned bucket_of(int64_t latency_ns) {
    if (latency_ns < 1 << BUCKET_BITS) return (unsigned)max_of(0, latency_ns);
    int shift = 63 - __builtin_clzll(latency_ns) - BUCKET_BITS;
    return (unsigned)min_of(((int64_t)shift << BUCKET_BITS) + (latency_ns >> shift), LATENCY_BUCKETS - 1);
}

void end_request(const struct registers *caller, int index) {
    if (index == NO_POINT) return;
    struct point *point = &shared->points[index];
    int64_t time = virtual_now_ns(caller, index);
    uint64_t open = LOAD(point->open_requests);
    do {
        if (!(open & OPEN_COUNT_MASK)) return;
    } while (!atomic_compare_exchange_weak(&point->open_requests, &open, open + as_time_sum(time) - 1));
    visit_point(index);
    struct open_requests *own = this_requests;
    for (unsigned i = own ? own->count : 0; i-- > 0;) {
        if (own->open[i].point != (unsigned)index) continue;
        if (own->open[i].overlaps)
            ADD(point->overlapping_ends, 1);
        else
            ADD(point->latencies[bucket_of(time - own->open[i].virtual_ns)], 1);
        drop_open(own, i);
        return;
    }
    ADD(point->foreign_ends, 1);
}

uint64_t start_request(const struct registers *caller, int index) {
    return index == NO_POINT ? 0 : (uint64_t)virtual_now_ns(caller, index);
}

void finish_request(const struct registers *caller, int index, uint64_t token) {
    /* Any other token was made with no profiler, or by another one's clock. */
    if (index == NO_POINT || (int64_t)token < shared->created_ns || (int64_t)token > now_ns()) return;
    count_latency(index, virtual_now_ns(caller, index) - (int64_t)token);
}

/* Credit that comes in a lump can make one latency negative. The sum keeps that, since others lack their part of it. */
void count_latency(int index, int64_t latency_ns) {
    if (index == NO_POINT) return;
    struct point *point = &shared->points[index];
    ADD(point->begins, 1);
    ADD(point->open_requests, as_time_sum(latency_ns));
    ADD(point->latencies[bucket_of(latency_ns)], 1);
    visit_point(index);
}

void correct_latency(int index, int64_t counted_ns, int64_t latency_ns) {
    if (index == NO_POINT) return;
    struct point *point = &shared->points[index];
    ADD(point->open_requests, as_time_sum(latency_ns) - as_time_sum(counted_ns));
    ADD(point->latencies[bucket_of(latency_ns)], 1);
    ADD(point->latencies[bucket_of(counted_ns)], UINT32_MAX);
}
