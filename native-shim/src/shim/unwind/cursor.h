/* Reads numbers one after another from memory that may not be there: unwind tables, and code. Async-signal-safe. */
#pragma once
#include "platform/memory.h"

/* Once `failed`, it reads zeros. */
struct cursor {
    struct reader *reader;
    uintptr_t at, end;
    bool failed;
};

static inline uint64_t fixed(struct cursor *cursor, size_t size) {
    uint64_t value = 0;
    if (cursor->failed || cursor->at + size > cursor->end || !read_bytes(cursor->reader, cursor->at, size, &value))
        cursor->failed = true;
    cursor->at += size;
    return value;
}

static inline uint64_t leb128(struct cursor *cursor, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte & 0x80) continue;
        return is_signed && (byte & 0x40) && shift + 7 < 64 ? value | UINT64_MAX << (shift + 7) : value;
    }
    cursor->failed = true;
    return 0;
}

static inline uint64_t uleb(struct cursor *cursor) { return leb128(cursor, false); }
static inline uint64_t sleb(struct cursor *cursor) { return leb128(cursor, true); }

static inline uint64_t fixed_signed(struct cursor *cursor, size_t size) {
    uint64_t sign = size ? UINT64_C(1) << (8 * size - 1) : 0;
    return size ? (fixed(cursor, size) ^ sign) - sign : 0;
}
