/* Remembers the point of each name or code address, since runtimes report the same few over and over. */
#include "runtimes/automatic.h"

#include "loader/modules.h"
#include "platform/connection.h"

/* Names that are made up as the program runs must leave room for the user's own points. */
enum { MOST_POINTS = MAX_POINTS / 4, REACH = 16 };

/* The high bits of a key above the point's index plus one. */
static _Atomic uint64_t known[4 * MOST_POINTS];
#define INDEX_MASK ((uint64_t)2 * MAX_POINTS - 1)

bool wants_points_from(unsigned source) { return is_connected() && (LOAD(shared->automatic) & source); }

void forget_automatic_points(void) {
    for (size_t i = 0; i < COUNT_OF(known); i++) STORE(known[i], 0);
}

/* The key's entry, or else a free one, or else NULL. */
static _Atomic uint64_t *entry_for(uint64_t key) {
    for (unsigned i = 0; i < REACH; i++) {
        _Atomic uint64_t *entry = &known[(key + i) % COUNT_OF(known)];
        uint64_t found = LOAD(*entry);
        if (!found || (found ^ key) <= INDEX_MASK) return entry;
    }
    return NULL;
}

static int point_for(uint64_t key, const char *(*name_of)(const void *), const void *subject) {
    _Atomic uint64_t *entry = entry_for(key);
    if (!entry) return NO_POINT;
    uint64_t found = LOAD(*entry);
    if (found) return (found ^ key) <= INDEX_MASK ? (int)(found & INDEX_MASK) - 1 : NO_POINT;
    const char *name = LOAD(shared->points[MOST_POINTS - 1].identity) ? NULL : name_of(subject);
    if (!name) return NO_POINT;
    int point = point_named(name, POINT_AUTOMATIC);
    STORE(*entry, (key & ~INDEX_MASK) | (uint64_t)(point + 1));
    return point;
}

static const char *as_given(const void *name) { return name; }

int automatic_point(unsigned source, const char *name) {
    if (!name || !*name || !wants_points_from(source)) return NO_POINT;
    uint64_t hash = 0xcbf29ce484222325U;
    for (const char *c = name; *c; c++) hash = (hash ^ (unsigned char)*c) * 0x100000001b3U;
    return point_for(mix(0, hash), as_given, name);
}

static const char *ask_driver(const void *pc) {
    struct module module;
    if (!find_module((uintptr_t)pc, &module) || !module.id) return NULL;
    uint64_t address = (uint64_t)module.id << MODULE_SHIFT | ((uintptr_t)pc - module.bias);
    for (struct named_site *site = shared->job.sites; site < shared->job.sites + NAMED_SITES; site++) {
        uint64_t found = LOAD(site->code_address);
        if (!found && atomic_compare_exchange_strong(&site->code_address, &found, address)) return NULL;
        if (found == address) return LOAD(site->is_named) && !site->name[SITE_NAME_BYTES - 1] ? site->name : NULL;
    }
    return NULL;
}

int region_point(uintptr_t pc) {
    return wants_points_from(AUTOMATIC_OPENMP) ? point_for(mix(1, pc), ask_driver, (const void *)pc) : NO_POINT;
}
