// A slow thread and a fast one, which meet the main thread at a barrier after each iteration.
//
//     causal-cpu  [FAST_PERCENT [ITERATIONS [SEED [SLOW_AMOUNT]]]]    spins on the thread's CPU clock
//     causal-rng  ...                                                 draws random numbers
//     causal-both ...                                                 does one, then the other
//
// The fast thread does FAST_PERCENT of the slow thread's work. So speeding up the fast function gains nothing, and
// speeding up the slow one pays only until it is as fast as the other: with 80, up to 20 %.
//
// Scripts select the inner calls of cpu_slow_func and cpu_fast_func as causal.cpp:100 and causal.cpp:110. A test keeps
// them there.
#include "example.h"
#include "kernels.h"
#include "points.h"

#include <cstdint>
#include <cstdio>
#include <ctime>
#include <pthread.h>
#include <random>

namespace {

constexpr int64_t ns_per_second = 1000000000;

// A random number takes about this long, so that both kinds of work take a similar time for one amount.
constexpr int64_t ns_per_draw = 5;

// What one thread has done.
struct Totals {
    int64_t spun_ns = 0;
    uint64_t checksum = 0;
};

Totals slow_totals;
Totals fast_totals;

struct Worker {
    void (*cpu_func)(int64_t ns);
    void (*rng_func)(std::mt19937_64 &random, int64_t draws);
    int64_t amount;
    long iterations;
    long seed;
    pthread_barrier_t *barrier;
};

int64_t now_ns(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return now.tv_sec * ns_per_second + now.tv_nsec;
}

double seconds(int64_t ns) { return static_cast<double>(ns) / ns_per_second; }

void *run_worker(void *opaque) {
    const Worker &worker = *static_cast<const Worker *>(opaque);
    std::mt19937_64 random(worker.seed);
    for (long iteration = 0; iteration < worker.iterations; iteration++) {
        if (runs_cpu) worker.cpu_func(worker.amount);
        if (runs_rng) worker.rng_func(random, worker.amount / ns_per_draw);
        PROGRESS("iteration");
        pthread_barrier_wait(worker.barrier);
    }
    return nullptr;
}

} // namespace

// The functions below keep their own frames and symbols, so that a profile can select each by name.

[[gnu::noinline]] uint64_t rng_impl_func(std::mt19937_64 &random, int64_t draws) {
    uint64_t checksum = 0;
    for (int64_t draw = 0; draw < draws; draw++) checksum ^= random();
    return checksum;
}

[[gnu::noinline]] void rng_slow_func(std::mt19937_64 &random, int64_t draws) {
    slow_totals.checksum ^= rng_impl_func(random, draws);
}

[[gnu::noinline]] void rng_fast_func(std::mt19937_64 &random, int64_t draws) {
    fast_totals.checksum ^= rng_impl_func(random, draws);
}

// Spins for this much of the thread's CPU time, and returns how long it really took.
[[gnu::noinline]] int64_t cpu_impl_func(int64_t ns) {
    const int64_t start = now_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t spun = 0;
    while (spun < ns) {
        WORK(4);
        PROGRESS("cpu_impl");
        spun = now_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    }
    return spun;
}

// Everybody waits for this one, so it is worth optimising,
// until it takes no longer than cpu_fast_func.
[[gnu::noinline]] void cpu_slow_func(int64_t ns) {
    const int64_t spun = cpu_impl_func(ns);
    // Using the result keeps the call from becoming a jump, which would take this frame off the stack.
    slow_totals.spun_ns += spun;
}

// This one is nearly as hot in an ordinary profile.
// But its thread goes on to wait at the barrier,
// so any time saved here is only spent waiting there:
// it is worth nothing.
[[gnu::noinline]] void cpu_fast_func(int64_t ns) {
    const int64_t spun = cpu_impl_func(ns);
    fast_totals.spun_ns += spun;
}

int main(int argc, char **argv) {
    const char *usage = "[FAST_PERCENT [ITERATIONS [SEED [SLOW_AMOUNT]]]]";
    const long fast_percent = argument(argc, argv, 1, 70, usage);
    const long iterations = argument(argc, argv, 2, 50, usage);
    const long seed = argument(argc, argv, 3, std::random_device()() / 2, usage);
    const long slow_amount = argument(argc, argv, 4, 200000000, usage);

    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, 3);
    Worker slow{cpu_slow_func, rng_slow_func, slow_amount, iterations, seed, &barrier};
    Worker fast{cpu_fast_func, rng_fast_func, slow_amount / 100 * fast_percent, iterations, seed, &barrier};

    const int64_t start = now_ns(CLOCK_MONOTONIC);
    pthread_t slow_thread;
    pthread_t fast_thread;
    pthread_create(&slow_thread, nullptr, run_worker, &slow);
    pthread_create(&fast_thread, nullptr, run_worker, &fast);
    for (long iteration = 0; iteration < iterations; iteration++) pthread_barrier_wait(&barrier);
    pthread_join(slow_thread, nullptr);
    pthread_join(fast_thread, nullptr);

    std::printf("%ld iterations in %.3f s\n", iterations, seconds(now_ns(CLOCK_MONOTONIC) - start));
    if (runs_cpu)
        std::printf("spun: slow %.3f s, fast %.3f s\n", seconds(slow_totals.spun_ns), seconds(fast_totals.spun_ns));
    if (runs_rng) std::printf("checksum for seed %ld: %016lx\n", seed, slow_totals.checksum ^ fast_totals.checksum);
}
