/* The few words and sums that every part of the shim uses. None needs a library. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define LOAD(atomic) atomic_load_explicit(&(atomic), memory_order_acquire)
#define STORE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_release)
#define ADD(atomic, value) atomic_fetch_add_explicit(&(atomic), value, memory_order_relaxed)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline int64_t min_of(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max_of(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t clamp(int64_t value, int64_t low, int64_t high) { return max_of(low, min_of(value, high)); }

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

static inline bool same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

static inline bool starts_with(const char *text, const char *start) {
    while (*start && *start == *text) start++, text++;
    return !*start;
}

static inline int hex_digit(char c) { return c <= '9' ? c - '0' : c - 'a' + 10; }
