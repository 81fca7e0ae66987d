/* Calls the functions of shapes.S, and prints what must not depend on the profiler.
 *     shapes each COUNT | registers COUNT | spin | detach COUNT RESTORE PREPARE */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int shape(long);
extern shape relative_operand, after_pushes, long_branch, long_jump, direct_call, pointer_call, pointer_jump,
    padded_return, through_padding, overlapping, before_loop, before_case, before_cold_return, falls_through,
    own_return_address, undescribed;
void pass_two_spots(void), call_leaf(void);

static shape *const PURE[] = {after_pushes, long_branch,   long_jump,          direct_call, pointer_call,
                              pointer_jump, padded_return, through_padding,    overlapping, before_loop,
                              before_case,  falls_through, before_cold_return, undescribed, own_return_address};
enum { SHAPES = sizeof PURE / sizeof *PURE };

struct state {
    uint64_t general[15], flags, vectors[64], red_zone[16];
} given, kept;

static atomic_bool is_over;

__attribute__((noinline)) static long call_each(long number) {
    long sum = 0;
    for (int i = 0; i < SHAPES; i++) sum = sum * 3 + PURE[i](number);
    return sum;
}

static long count_changed_states(long count) {
    enum { ARITHMETIC_AND_DIRECTION = 0xcd5 };
    long changed = 0;
    for (long i = 0; i < count; i++) {
        for (size_t word = 0; word < sizeof given / 8; word++) ((uint64_t *)&given)[word] = random() << 33 ^ random();
        given.flags &= ARITHMETIC_AND_DIRECTION;
        pass_two_spots();
        kept.flags &= ARITHMETIC_AND_DIRECTION;
        changed += memcmp(&given, &kept, sizeof given) != 0;
        call_leaf();
        kept.flags &= ARITHMETIC_AND_DIRECTION;
        changed += memcmp(&given, &kept, sizeof given - sizeof given.red_zone) != 0;
    }
    return changed;
}

static void *check_until_over(void *wrong) {
    for (long expected = call_each(0) + call_each(1); !is_over;)
        *(atomic_long *)wrong += call_each(0) + call_each(1) != expected;
    return NULL;
}

static int count_mappings(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    int lines = 0;
    for (int next; (next = getc(maps)) != EOF;) lines += next == '\n';
    fclose(maps);
    return lines;
}

/* How many differ from the file in their first bytes, which hold no padding. */
static int count_patched(void) {
    extern const char __executable_start[];
    FILE *file = fopen("/proc/self/exe", "r");
    int patched = 0;
    for (int i = 0; i < SHAPES; i++) {
        char bytes[16];
        size_t length = PURE[i] == through_padding ? 4 : PURE[i] == before_loop ? 2 : sizeof bytes;
        fseek(file, (const char *)PURE[i] - __executable_start, SEEK_SET);
        patched += fread(bytes, 1, length, file) != length || memcmp(bytes, (const void *)PURE[i], length) != 0;
    }
    fclose(file);
    return patched;
}

/* The arguments are the addresses of two functions in the shim's file. */
static void detach_and_attach(long count, const char *restore_at, const char *prepare_at) {
    Dl_info shim;
    dladdr(dlsym(RTLD_DEFAULT, "rocprofsys_causal_runtime_v1"), &shim);
    void (*restore)(void) = (void (*)(void))((char *)shim.dli_fbase + strtol(restore_at, NULL, 16));
    void (*prepare)(void) = (void (*)(void))((char *)shim.dli_fbase + strtol(prepare_at, NULL, 16));
    atomic_long wrong = 0;
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, check_until_over, &wrong);
    int at_first = count_patched(), left = 0, mappings = count_mappings();
    for (long i = 0; i < count; i++) {
        restore();
        restore();
        left += count_patched();
        prepare();
        while (count_patched() < at_first) usleep(100);
    }
    int grown = count_mappings() - mappings;
    is_over = 1;
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    printf("%d patched, %d left, %d more mappings, %ld wrong\n", at_first, left, grown, wrong);
}

int main(int argc, char **argv) {
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0, sum = 0;
    if (!strcmp(argv[1], "each")) {
        for (long i = 0; i < count; i++) sum += call_each(i) + relative_operand(i);
        printf("sum %ld\n", sum);
    }
    if (!strcmp(argv[1], "registers")) printf("%ld changed\n", count_changed_states(count));
    while (!strcmp(argv[1], "spin") && access("stop", F_OK) != 0)
        for (long i = 0; i < 10000; i++) call_each(i);
    if (!strcmp(argv[1], "detach")) detach_and_attach(count, argv[3], argv[4]);
    return 0;
}
