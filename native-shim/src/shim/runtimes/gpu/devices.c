/* Waits for a GPU, in HIP, HSA, CUDA and OpenCL, and the collectives of RCCL. No pause slows a device, so a thread
 * that has waited for one pays for all of the time since it gave the device its work. */
#include "interpose/calls.h"
#include "loader/imports.h"
#include "runtimes/automatic.h"
#include "runtimes/runtime.h"

/* clang-format off */
/* Each has a second name in programs that are built with a default stream for each thread. */
#define HIP(F, name) F(hip##name) F(hip##name##_spt)
#define CUDA(F, name, suffix) F(name) F(name##suffix)

#define HIP_CALLS(WAIT, POLL, LAUNCH, COPY)                                                                            \
    WAIT(hipDeviceSynchronize) WAIT(hipCtxSynchronize) WAIT(hipEventSynchronize) HIP(WAIT, StreamSynchronize)          \
    HIP(WAIT, Memcpy) HIP(WAIT, Memcpy2D) HIP(WAIT, Memcpy3D) HIP(WAIT, MemcpyToSymbol) HIP(WAIT, MemcpyFromSymbol)    \
    WAIT(hipMemcpyWithStream) WAIT(hipMemcpyHtoD) WAIT(hipMemcpyDtoH) WAIT(hipMemcpyDtoD) WAIT(hipMemcpyPeer)          \
    WAIT(hipMemcpyToArray) WAIT(hipMemcpyFromArray) WAIT(hipMemcpy2DToArray) WAIT(hipMemcpy2DFromArray)                \
    HIP(POLL, StreamQuery) POLL(hipEventQuery)                                                                         \
    HIP(LAUNCH, LaunchKernel) HIP(LAUNCH, LaunchCooperativeKernel) HIP(LAUNCH, GraphLaunch)                            \
    LAUNCH(hipModuleLaunchKernel) LAUNCH(hipExtLaunchKernel) LAUNCH(hipExtModuleLaunchKernel) LAUNCH(hipLaunchByPtr)   \
    HIP(COPY, MemcpyAsync) HIP(COPY, Memcpy2DAsync) HIP(COPY, Memcpy3DAsync) COPY(hipMemcpyHtoDAsync)                  \
    COPY(hipMemcpyDtoHAsync) COPY(hipMemcpyDtoDAsync) COPY(hipMemcpyPeerAsync)
#define HSA_CALLS(WAIT, POLL, LAUNCH, COPY)                                                                            \
    WAIT(hsa_signal_wait_scacquire) WAIT(hsa_signal_wait_relaxed) WAIT(hsa_signal_wait_acquire)                        \
    WAIT(hsa_signal_group_wait_any_scacquire) WAIT(hsa_signal_group_wait_any_relaxed) WAIT(hsa_amd_signal_wait_any)    \
    WAIT(hsa_memory_copy) COPY(hsa_amd_memory_async_copy)
#define CUDA_CALLS(WAIT, POLL, LAUNCH, COPY)                                                                           \
    WAIT(cudaDeviceSynchronize) WAIT(cudaThreadSynchronize) WAIT(cudaEventSynchronize)                                 \
    CUDA(WAIT, cudaStreamSynchronize, _ptsz) CUDA(WAIT, cudaMemcpy, _ptds) CUDA(WAIT, cudaMemcpy2D, _ptds)             \
    CUDA(WAIT, cudaMemcpy3D, _ptds) CUDA(WAIT, cudaMemcpyToSymbol, _ptds) CUDA(WAIT, cudaMemcpyFromSymbol, _ptds)      \
    WAIT(cudaMemcpyPeer) CUDA(POLL, cudaStreamQuery, _ptsz) POLL(cudaEventQuery)                                       \
    CUDA(LAUNCH, cudaLaunchKernel, _ptsz) CUDA(LAUNCH, __cudaLaunchKernel, _ptsz) CUDA(LAUNCH, cudaGraphLaunch, _ptsz) \
    CUDA(LAUNCH, cudaLaunchKernelExC, _ptsz) CUDA(LAUNCH, cudaLaunchCooperativeKernel, _ptsz)                          \
    CUDA(COPY, cudaMemcpyAsync, _ptsz) CUDA(COPY, cudaMemcpy2DAsync, _ptsz) CUDA(COPY, cudaMemcpy3DAsync, _ptsz)
#define CUDA_DRIVER_CALLS(WAIT, POLL, LAUNCH, COPY)                                                                    \
    WAIT(cuCtxSynchronize) WAIT(cuEventSynchronize) CUDA(WAIT, cuStreamSynchronize, _ptsz) CUDA(WAIT, cuMemcpy, _ptds) \
    CUDA(WAIT, cuMemcpyHtoD_v2, _ptds) CUDA(WAIT, cuMemcpyDtoH_v2, _ptds) CUDA(WAIT, cuMemcpyDtoD_v2, _ptds)           \
    CUDA(POLL, cuStreamQuery, _ptsz) POLL(cuEventQuery) CUDA(LAUNCH, cuLaunchKernel, _ptsz)                            \
    CUDA(LAUNCH, cuGraphLaunch, _ptsz) CUDA(COPY, cuMemcpyHtoDAsync_v2, _ptsz) CUDA(COPY, cuMemcpyDtoHAsync_v2, _ptsz)
#define OPENCL_CALLS(WAIT, POLL, LAUNCH, COPY)                                                                         \
    WAIT(clFinish) WAIT(clWaitForEvents) LAUNCH(clEnqueueNDRangeKernel) LAUNCH(clEnqueueTask)
#define OPENCL_TRANSFERS(F)                                                                                            \
    F(clEnqueueReadBuffer) F(clEnqueueWriteBuffer) F(clEnqueueReadBufferRect) F(clEnqueueWriteBufferRect)              \
    F(clEnqueueReadImage) F(clEnqueueWriteImage) F(clEnqueueMapBuffer) F(clEnqueueMapImage)
#define COLLECTIVES(F)                                                                                                 \
    F(ncclAllReduce) F(ncclBroadcast) F(ncclBcast) F(ncclReduce) F(ncclAllGather) F(ncclReduceScatter) F(ncclGather)   \
    F(ncclScatter) F(ncclAllToAll) F(ncclAllToAllv)
/* clang-format on */

/* A runtime answers sooner than this when the device has nothing left to do. */
#define IDLE_ANSWER_NS (10 * MICROSECOND)
/* A thread that waits sooner than this after a launch has done no work of its own meanwhile. */
#define OVERLAP_NS (100 * MICROSECOND)

/* The work that this thread has given a device, and not yet waited for. */
static THREAD_LOCAL struct {
    struct exchange exchange;
    int64_t since_ns; /* 0: none */
    bool was_polled;
} pending;

static bool is_inside_runtime(void) { return this_books && this_books->phase != IN_PROGRAM; }

static void note_launch(void) {
    pending.exchange = exchange_now();
    pending.since_ns = now_ns();
    pending.was_polled = false;
}

static word launch(const struct registers *caller, void *real, const word *words) {
    if (is_inside_runtime()) return call_with(real, words);
    if (!skips_boundary()) before_waking(caller);
    note_launch();
    return call_with(real, words);
}

static void finish_wait(struct books *books) {
    const struct call *call = &books->call;
    struct instrument instrument = instrument_of(call->plan);
    if (pending.since_ns && call->start_ns - pending.since_ns > OVERLAP_NS && !instrument.speedup &&
        !instrument.slowdown) {
        bool was_busy = now_ns() - call->start_ns > IDLE_ANSWER_NS;
        ADD(*(was_busy ? &shared->job.device_was_busy : &shared->job.device_was_done), 1);
    }
    end_call_answering(books, FOR_DEVICE, pending.since_ns ? pending.exchange : (struct exchange){0});
    pending.since_ns = 0;
}

static word wait_for(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_call(caller, FOR_DEVICE, NO_TIMEOUT);
    word result = call_with(real, words);
    if (books) finish_wait(books);
    return result;
}

/* It queues behind a kernel that is pending, and it blocks if the memory is not pinned. */
static word copy(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_call(caller, FOR_DEVICE, NO_TIMEOUT);
    if (books && !pending.since_ns) note_launch();
    word result = call_with(real, words);
    end_call(books);
    return result;
}

/* The pauses of a thread that asks again and again have not slowed the device, so they are owed once more. */
static word poll(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_call(caller, FOR_DEVICE, NO_TIMEOUT);
    word result = call_with(real, words);
    if (!books) return result;
    bool is_done = (int)result == 0;
    struct account *account = &books->account;
    if (is_done && pending.since_ns && pending.was_polled && !books->call.is_selected &&
        pending.exchange.plan == account->plan)
        account->taken_ns = min_of(account->taken_ns, pending.exchange.taken_ns);
    if (is_done) pending.since_ns = 0;
    pending.was_polled = !is_done;
    end_call(books);
    return result;
}

static word transfer(const struct registers *caller, void *real, const word *words) {
    bool is_blocking = (uint32_t)words[2];
    return (is_blocking ? wait_for : copy)(caller, real, words);
}

static word collective(const struct registers *caller, void *real, const word *words, const char *name) {
    word result = launch(caller, real, words);
    visit_point(automatic_point(AUTOMATIC_RCCL, name));
    return result;
}

#define WRAP_DEVICE_WAIT(name) FORWARD(name, wait_for)
#define WRAP_POLL(name) FORWARD(name, poll)
#define WRAP_LAUNCH(name) FORWARD(name, launch)
#define WRAP_COPY(name) FORWARD(name, copy)
#define WRAP_TRANSFER(name) FORWARD(name, transfer)
#define WRAP_COLLECTIVE(name) FORWARD(name, collective, #name)
#define WRAP_ALL(CALLS) CALLS(WRAP_DEVICE_WAIT, WRAP_POLL, WRAP_LAUNCH, WRAP_COPY)
WRAP_ALL(HIP_CALLS)
WRAP_ALL(HSA_CALLS)
WRAP_ALL(CUDA_CALLS)
WRAP_ALL(CUDA_DRIVER_CALLS)
WRAP_ALL(OPENCL_CALLS)
OPENCL_TRANSFERS(WRAP_TRANSFER)
COLLECTIVES(WRAP_COLLECTIVE)

/* A program without the library is spared the search for all but the first few of its functions. */
static void follow(const struct redirection *all, size_t count) {
    enum { TELLING = 4 };
    bool is_loaded = false;
    for (size_t i = 0; i < TELLING; i++) is_loaded = is_loaded || first_definition(all[i].name);
    if (is_loaded) redirect_imports(all, count);
}

#define FOLLOW(...)                                                                                                    \
    do {                                                                                                               \
        static const struct redirection ALL[] = {__VA_ARGS__};                                                         \
        follow(ALL, COUNT_OF(ALL));                                                                                    \
    } while (false)
#define REDIRECT_ALL(CALLS) CALLS(REDIRECT, REDIRECT, REDIRECT, REDIRECT)

static void follow_devices(void) {
    FOLLOW(REDIRECT_ALL(HIP_CALLS));
    FOLLOW(REDIRECT_ALL(HSA_CALLS));
    FOLLOW(REDIRECT_ALL(CUDA_CALLS));
    FOLLOW(REDIRECT_ALL(CUDA_DRIVER_CALLS));
    FOLLOW(REDIRECT_ALL(OPENCL_CALLS) OPENCL_TRANSFERS(REDIRECT));
    FOLLOW(COLLECTIVES(REDIRECT));
}

RUNTIME(.follow = follow_devices)
