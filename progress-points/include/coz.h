/*
 * Progress points with the interface of Coz. There is nothing to link but libdl (before glibc 2.34), and without a
 * profiler they do nothing. A call site keeps the name that it had on its first visit.
 */
#ifndef COZ_H
#define COZ_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COZ_COUNTER_TYPE_THROUGHPUT 1
#define COZ_COUNTER_TYPE_BEGIN 2
#define COZ_COUNTER_TYPE_END 3

typedef struct {
    size_t count;
    size_t backoff; /* unused */
} coz_counter_t;

typedef coz_counter_t *(*coz_get_counter_t)(int type, const char *name);
typedef void (*coz_hook_t_)(void);
typedef void (*coz_post_block_t_)(int skip_delays);

/* Weak, so that a program links without libdl, and statically. */
extern void *coz_dlsym_(void *handle, const char *symbol) __asm__("dlsym") __attribute__((weak));

/* A value looked up once. Threads that race all store the same one. */
struct coz_cache_ {
    void *value;
    int known;
};

static __inline__ int coz_known_(const struct coz_cache_ *cache) {
    return __atomic_load_n(&cache->known, __ATOMIC_ACQUIRE);
}

static __inline__ void coz_keep_(struct coz_cache_ *cache, void *value) {
    __atomic_store_n(&cache->value, value, __ATOMIC_RELAXED);
    __atomic_store_n(&cache->known, 1, __ATOMIC_RELEASE);
}

/* Stores the profiler's function, or null, in the function pointer at out. A null handle is RTLD_DEFAULT. */
static __inline__ void coz_find_(struct coz_cache_ *cache, const char *symbol, void *out) {
    void *address;
    if (!coz_known_(cache)) coz_keep_(cache, coz_dlsym_ ? coz_dlsym_(NULL, symbol) : NULL);
    address = __atomic_load_n(&cache->value, __ATOMIC_RELAXED);
    memcpy(out, &address, sizeof address);
}

static __inline__ coz_counter_t *coz_counter_(int type, const char *name) {
    static struct coz_cache_ cache;
    coz_get_counter_t get_counter;
    coz_find_(&cache, "_coz_get_counter", &get_counter);
    return get_counter ? get_counter(type, name) : NULL;
}

static __inline__ void coz_pre_block_(void) {
    static struct coz_cache_ cache;
    coz_hook_t_ hook;
    coz_find_(&cache, "_coz_pre_block", &hook);
    if (hook) hook();
}

static __inline__ void coz_post_block_(int skip_delays) {
    static struct coz_cache_ cache;
    coz_post_block_t_ hook;
    coz_find_(&cache, "_coz_post_block", &hook);
    if (hook) hook(skip_delays);
}

static __inline__ void coz_catch_up_(void) {
    static struct coz_cache_ cache;
    coz_hook_t_ hook;
    coz_find_(&cache, "_coz_add_delays", &hook);
    if (hook) hook();
}

/* A block, so that it is a statement with or without a semicolon. Its code counts for the line that uses it. */
#define COZ_INCREMENT_COUNTER(type, name)                                                                              \
    if (1) {                                                                                                           \
        static struct coz_cache_ coz_site_;                                                                            \
        coz_counter_t *coz_point_;                                                                                     \
        if (!__atomic_load_n(&coz_site_.known, __ATOMIC_ACQUIRE)) coz_keep_(&coz_site_, coz_counter_(type, name));     \
        coz_point_ = (coz_counter_t *)__atomic_load_n(&coz_site_.value, __ATOMIC_RELAXED);                             \
        if (coz_point_) __atomic_fetch_add(&coz_point_->count, 1, __ATOMIC_RELAXED);                                   \
    }

#define COZ_QUOTE_(text) #text
#define COZ_TEXT_(macro) COZ_QUOTE_(macro)

#define COZ_PROGRESS COZ_INCREMENT_COUNTER(COZ_COUNTER_TYPE_THROUGHPUT, __FILE__ ":" COZ_TEXT_(__LINE__))
#define COZ_PROGRESS_NAMED(name) COZ_INCREMENT_COUNTER(COZ_COUNTER_TYPE_THROUGHPUT, name)
#define COZ_BEGIN(name) COZ_INCREMENT_COUNTER(COZ_COUNTER_TYPE_BEGIN, name)
#define COZ_END(name) COZ_INCREMENT_COUNTER(COZ_COUNTER_TYPE_END, name)

/* For waits of the program's own making: before blocking, after it (true if a thread woke this one), before waking. */
#define COZ_PRE_BLOCK coz_pre_block_()
#define COZ_POST_BLOCK(skip_delays) coz_post_block_(skip_delays)
#define COZ_CATCH_UP coz_catch_up_()

#ifdef __cplusplus
}
#endif

#endif
