#include "stand_in.h"
#include "workload.h"

#include <omp.h>

static void launch(double microseconds) {
    if (hipLaunchKernel(NULL, (dim3){(uint32_t)microseconds, 1, 1}, (dim3){1, 1, 1}, NULL, 0, NULL) != 0) abort();
}

/* The device and the host take turns. */
static void spinning_wait(long steps) {
    while (steps--) {
        launch(TUNED(1.0));
        hipDeviceSynchronize(); // target: spinning-wait
        WORK(FIXED(1.0))
        PROGRESS();
    }
}

static void sleeping_wait(long steps) {
    while (steps--) {
        launch(TUNED(1.0));
        hipEventSynchronize(NULL); // target: sleeping-wait
        WORK(FIXED(1.0))
        PROGRESS();
    }
}

/* The host's work hides behind the device's, and is worth nothing. */
static void overlap(long steps) {
    while (steps--) {
        launch(FIXED(1.0));
        WORK(TUNED(0.6)) // target: overlap
        hipDeviceSynchronize();
        PROGRESS();
    }
}

/* The device finishes first, and is the limit once the line is 20 % faster. */
static void outlasting(long steps) {
    while (steps--) {
        launch(FIXED(0.8));
        WORK(TUNED(1.0)) // target: outlasting
        hipDeviceSynchronize();
        PROGRESS();
    }
}

static void library(long steps) {
    while (steps--) {
        WORK(FIXED(0.3))
        rocblas_sgemm((size_t)FIXED(1.0));
        WORK(TUNED(0.6)) // target: library
        hipDeviceSynchronize();
        PROGRESS();
    }
}

static void blocking_copy(long steps) {
    while (steps--) {
        launch(FIXED(1.0));
        WORK(TUNED(0.6)) // target: blocking-copy
        hipMemcpyAsync(NULL, NULL, 0, 0, NULL);
        hipDeviceSynchronize();
        PROGRESS();
    }
}

/* A compiler gives each kernel such a host function, whose address stands for the kernel. */
#define KERNEL(name)                                                                                                   \
    __attribute__((noinline)) static void name(double microseconds) {                                                  \
        dim3 blocks = {(uint32_t)microseconds, 1, 1};                                                                  \
        if (hipLaunchKernel((const void *)name, blocks, (dim3){1, 1, 1}, NULL, 0, NULL) != 0) abort();                 \
    }
KERNEL(advect)
KERNEL(diffuse)

/* The second kernel is launched long before the first is done. */
static void queued(long steps) {
    while (steps--) {
        advect(FIXED(1.0));  // launch: advect
        WORK(TUNED(0.6))     // target: queued
        diffuse(FIXED(0.3)); // launch: diffuse
        hipDeviceSynchronize();
        PROGRESS();
    }
}

/* One thread computes and the other drives the device, which sets the rate once the line is 30 % faster. */
static void beside(long steps, void (*use_device)(void)) {
#pragma omp parallel num_threads(2)
    for (long step = 0; step < steps; step++) {
        if (omp_get_thread_num() == 0) {
            WORK(TUNED(1.0)) // target: beside-copy beside-polling
            PROGRESS();
        } else {
            use_device();
        }
#pragma omp barrier
    }
}

static void copy(void) {
    if (hipMemcpy(NULL, NULL, (size_t)FIXED(0.7), 0) != 0) abort(); // wait: beside-copy
}

static void launch_and_poll(void) {
    launch(FIXED(0.7));
    while (hipStreamQuery(NULL) != 0) {
    }
}

static void beside_copy(long steps) { beside(steps, copy); }
static void beside_polling(long steps) { beside(steps, launch_and_poll); }

int main(int count, char **words) {
    static const struct workload ALL[] = {{"spinning-wait", spinning_wait},
                                          {"sleeping-wait", sleeping_wait},
                                          {"overlap", overlap},
                                          {"beside-copy", beside_copy},
                                          {"beside-polling", beside_polling},
                                          {"outlasting", outlasting},
                                          {"library", library},
                                          {"blocking-copy", blocking_copy},
                                          {"queued", queued},
                                          {NULL, NULL}};
    return run_workload(count, words, ALL, alone, true);
}
