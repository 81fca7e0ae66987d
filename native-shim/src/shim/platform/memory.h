/* Reads of memory that may not be there: stacks, and the tables of libraries that may have been unloaded. */
#pragma once
#include "platform/kernel.h"

/* Memory from `start` to `end` is known to be readable; the rest is probed a page at a time. */
struct reader {
    uintptr_t start, end, probed_page;
};

static inline bool can_read(struct reader *reader, uintptr_t address, size_t size) {
    enum { PAGE = 4096 };
    if (address + size < address) return false;
    if (address >= reader->start && address + size <= reader->end) return true;
    for (uintptr_t page = address / PAGE; page <= (address + size - 1) / PAGE; page++) {
        if (page == 0 || (page != reader->probed_page && !page_is_readable(page * PAGE))) return false;
        reader->probed_page = page;
    }
    return true;
}

/* Stacks hold the sanitizer's red zones, and tables are not aligned. */
__attribute__((no_sanitize("address"))) static inline bool read_bytes(struct reader *reader, uintptr_t address,
                                                                      size_t size, uint64_t *value) {
    typedef uint64_t __attribute__((aligned(1), may_alias)) any_word;
    if (!address || !can_read(reader, address, size)) return false;
    *value = 0;
    if (size == sizeof *value)
        *value = *(const any_word *)address;
    else
        for (size_t i = 0; i < size; i++) *value |= (uint64_t)((const unsigned char *)address)[i] << (8 * i);
    return true;
}

static inline bool read_word(struct reader *reader, uintptr_t address, uintptr_t *word) {
    return read_bytes(reader, address, sizeof *word, word);
}
