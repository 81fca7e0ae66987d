// Leaves functions in every way but a plain return, and prints what it saw: leaving COUNT
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define APART extern "C" __attribute__((noinline, noipa))

static long destroyed, caught, traced, resumed;
static ucontext_t outside, inside;

struct Guard {
    ~Guard() { destroyed++; }
};

APART void throws(long number) {
    Guard guard;
    if (number % 2) throw number;
}

APART void jumps_to_thrower(long number) { throws(number + 1); }

APART void traces() {
    void *frames[16];
    Dl_info symbol;
    for (int i = backtrace(frames, 16); i-- > 0;)
        traced += dladdr(frames[i], &symbol) && symbol.dli_sname && !strcmp(symbol.dli_sname, "main");
}

APART void ends_thread() {
    Guard guard;
    pthread_exit(nullptr);
}

APART void yields() {
    swapcontext(&inside, &outside);
    resumed++;
}

APART void *looks_up(const char *name) { return dlsym(RTLD_NEXT, name); }

static void *guarded_thread(void *) {
    Guard guard;
    ends_thread();
    return nullptr;
}

static void coroutine() {
    for (;;) yields();
}

static void *resume(void *) {
    swapcontext(&outside, &inside);
    return nullptr;
}

static void in_thread(void *(*routine)(void *)) {
    pthread_t thread;
    pthread_create(&thread, nullptr, routine, nullptr);
    pthread_join(thread, nullptr);
}

int main(int, char **argv) {
    static char stack[1 << 16];
    getcontext(&inside);
    inside.uc_stack = {stack, 0, sizeof stack};
    makecontext(&inside, coroutine, 0);
    long count = strtol(argv[1], nullptr, 10);
    for (long i = 0; i < count; i++) {
        try {
            jumps_to_thrower(i);
        } catch (long) {
            caught++;
        }
        traces();
        in_thread(guarded_thread);
        in_thread(resume);
    }
    printf("%ld destroyed, %ld caught, %ld traced, %ld resumed, found %d\n", destroyed, caught, traced, resumed,
           looks_up("puts") != nullptr);
}
