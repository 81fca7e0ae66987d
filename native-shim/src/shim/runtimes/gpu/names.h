/* The functions of the GPU runtimes, for the shim and for the driver. RuntimeExportsTest holds them against the exports
 * of the real libraries. A WAIT blocks, a POLL asks, a LAUNCH starts work, a RUN starts the kernel that its argument
 * `a` or `b` stands for, and a COPY is queued but blocks if its memory is not pinned. */
#pragma once

/* clang-format off */
/* Most have a second name in programs that are built with a default stream for each thread. */
#define SPT(F, name, ...) F(name, ##__VA_ARGS__) F(name##_spt, ##__VA_ARGS__)
#define PTSZ(F, name, ...) F(name, ##__VA_ARGS__) F(name##_ptsz, ##__VA_ARGS__)
#define PTDS(F, name) F(name) F(name##_ptds)

#define HIP_COPY(WAIT, COPY, name) SPT(WAIT, name) SPT(COPY, name##Async)
#define HIP_CALLS(WAIT, POLL, LAUNCH, RUN, COPY)                                                                       \
    WAIT(hipDeviceSynchronize) WAIT(hipCtxSynchronize) WAIT(hipEventSynchronize) SPT(WAIT, hipStreamSynchronize)       \
    HIP_COPY(WAIT, COPY, hipMemcpy) HIP_COPY(WAIT, COPY, hipMemcpy2D) HIP_COPY(WAIT, COPY, hipMemcpy3D)                \
    HIP_COPY(WAIT, COPY, hipMemcpyToSymbol) HIP_COPY(WAIT, COPY, hipMemcpyFromSymbol)                                  \
    HIP_COPY(WAIT, COPY, hipMemcpy2DToArray) HIP_COPY(WAIT, COPY, hipMemcpy2DFromArray) SPT(WAIT, hipMemcpyFromArray)  \
    WAIT(hipMemcpyToArray) WAIT(hipMemcpy2DArrayToArray) WAIT(hipMemcpyWithStream) WAIT(hipDrvMemcpy2DUnaligned)       \
    WAIT(hipMemcpyHtoD) WAIT(hipMemcpyDtoH) WAIT(hipMemcpyDtoD) WAIT(hipMemcpyPeer) WAIT(hipMemcpyAtoH)                \
    WAIT(hipMemcpyHtoA) WAIT(hipMemcpyParam2D) WAIT(hipDrvMemcpy3D) WAIT(hipMemcpyAtoA) WAIT(hipMemcpyAtoD)            \
    WAIT(hipMemcpyDtoA) COPY(hipMemcpyHtoDAsync) COPY(hipMemcpyDtoHAsync) COPY(hipMemcpyDtoDAsync)                     \
    COPY(hipMemcpyPeerAsync) COPY(hipMemcpyAtoHAsync) COPY(hipMemcpyHtoAAsync) COPY(hipMemcpyParam2DAsync)             \
    COPY(hipDrvMemcpy3DAsync) SPT(POLL, hipStreamQuery) POLL(hipEventQuery)                                            \
    SPT(RUN, hipLaunchKernel, a) SPT(RUN, hipLaunchCooperativeKernel, a) RUN(hipExtLaunchKernel, a)                    \
    RUN(hipLaunchByPtr, a) SPT(LAUNCH, hipGraphLaunch) RUN(hipLaunchKernelExC, b) RUN(hipDrvLaunchKernelEx, b)         \
    RUN(hipModuleLaunchKernel, a) RUN(hipExtModuleLaunchKernel, a) RUN(hipHccModuleLaunchKernel, a)                    \
    RUN(hipModuleLaunchCooperativeKernel, a) LAUNCH(hipModuleLaunchCooperativeKernelMultiDevice)                       \
    LAUNCH(hipLaunchCooperativeKernelMultiDevice) LAUNCH(hipExtLaunchMultiKernelMultiDevice)                           \
    RUN(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j, a)            \
    RUN(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_, a)             \
    RUN(_ZN8hip_impl22hipLaunchKernelGGLImplEmRK4dim3S2_jP12ihipStream_tPPv, a)

#define HSA_CALLS(WAIT, POLL, LAUNCH, RUN, COPY)                                                                       \
    WAIT(hsa_signal_wait_scacquire) WAIT(hsa_signal_wait_relaxed) WAIT(hsa_signal_wait_acquire)                        \
    WAIT(hsa_signal_group_wait_any_scacquire) WAIT(hsa_signal_group_wait_any_relaxed) WAIT(hsa_amd_signal_wait_any)    \
    WAIT(hsa_memory_copy) COPY(hsa_amd_memory_async_copy) COPY(hsa_amd_memory_async_copy_rect)

#define CUDA_COPY(WAIT, COPY, name) PTDS(WAIT, name) PTSZ(COPY, name##Async)
#define CUDA_CALLS(WAIT, POLL, LAUNCH, RUN, COPY)                                                                      \
    WAIT(cudaDeviceSynchronize) WAIT(cudaThreadSynchronize) WAIT(cudaEventSynchronize)                                 \
    PTSZ(WAIT, cudaStreamSynchronize) WAIT(cudaExecutionCtxSynchronize) CUDA_COPY(WAIT, COPY, cudaMemcpy)              \
    CUDA_COPY(WAIT, COPY, cudaMemcpy2D) CUDA_COPY(WAIT, COPY, cudaMemcpy3D) CUDA_COPY(WAIT, COPY, cudaMemcpy3DPeer)    \
    CUDA_COPY(WAIT, COPY, cudaMemcpyToSymbol) CUDA_COPY(WAIT, COPY, cudaMemcpyFromSymbol)                              \
    CUDA_COPY(WAIT, COPY, cudaMemcpyToArray) CUDA_COPY(WAIT, COPY, cudaMemcpyFromArray)                                \
    CUDA_COPY(WAIT, COPY, cudaMemcpy2DToArray) CUDA_COPY(WAIT, COPY, cudaMemcpy2DFromArray)                            \
    PTDS(WAIT, cudaMemcpyArrayToArray) PTDS(WAIT, cudaMemcpy2DArrayToArray) WAIT(cudaMemcpyPeer)                       \
    COPY(cudaMemcpyPeerAsync) PTSZ(COPY, cudaMemcpyBatchAsync) PTSZ(COPY, cudaMemcpy3DBatchAsync)                      \
    PTSZ(COPY, cudaMemcpyWithAttributesAsync) PTSZ(COPY, cudaMemcpy3DWithAttributesAsync)                              \
    PTSZ(POLL, cudaStreamQuery) POLL(cudaEventQuery) PTSZ(RUN, cudaLaunchKernel, a)                                    \
    PTSZ(RUN, cudaLaunchCooperativeKernel, a) PTSZ(LAUNCH, __cudaLaunchKernel) PTSZ(LAUNCH, cudaGraphLaunch)           \
    PTSZ(RUN, cudaLaunchKernelExC, b) LAUNCH(cudaLaunchCooperativeKernelMultiDevice)

/* The driver's first forms took 32-bit sizes, and stay beside the second. */
#define CU_WAIT(WAIT, name) WAIT(name) PTDS(WAIT, name##_v2)
#define CU_COPY(WAIT, COPY, name) CU_WAIT(WAIT, name) COPY(name##Async) PTSZ(COPY, name##Async_v2)
#define CU_BATCH(COPY, name) PTSZ(COPY, name) PTSZ(COPY, name##_v2)
#define CUDA_DRIVER_CALLS(WAIT, POLL, LAUNCH, RUN, COPY)                                                               \
    WAIT(cuCtxSynchronize) WAIT(cuCtxSynchronize_v2) WAIT(cuEventSynchronize) PTSZ(WAIT, cuStreamSynchronize)          \
    CUDA_COPY(WAIT, COPY, cuMemcpy) CUDA_COPY(WAIT, COPY, cuMemcpyPeer) CUDA_COPY(WAIT, COPY, cuMemcpy3DPeer)          \
    CU_COPY(WAIT, COPY, cuMemcpyHtoD) CU_COPY(WAIT, COPY, cuMemcpyDtoH) CU_COPY(WAIT, COPY, cuMemcpyDtoD)              \
    CU_COPY(WAIT, COPY, cuMemcpyHtoA) CU_COPY(WAIT, COPY, cuMemcpyAtoH) CU_COPY(WAIT, COPY, cuMemcpy2D)                \
    CU_COPY(WAIT, COPY, cuMemcpy3D) CU_WAIT(WAIT, cuMemcpyAtoA) CU_WAIT(WAIT, cuMemcpyAtoD)                            \
    CU_WAIT(WAIT, cuMemcpyDtoA) CU_WAIT(WAIT, cuMemcpy2DUnaligned) CU_BATCH(COPY, cuMemcpyBatchAsync)                  \
    CU_BATCH(COPY, cuMemcpy3DBatchAsync) PTSZ(COPY, cuMemcpyWithAttributesAsync)                                       \
    PTSZ(COPY, cuMemcpy3DWithAttributesAsync) PTSZ(POLL, cuStreamQuery) POLL(cuEventQuery)                             \
    PTSZ(RUN, cuLaunchKernel, a) PTSZ(RUN, cuLaunchKernelEx, b) PTSZ(RUN, cuLaunchCooperativeKernel, a)                \
    PTSZ(LAUNCH, cuGraphLaunch) LAUNCH(cuLaunchCooperativeKernelMultiDevice) RUN(cuLaunch, a) RUN(cuLaunchGrid, a)     \
    RUN(cuLaunchGridAsync, a)

#define OPENCL_CALLS(WAIT, POLL, LAUNCH, RUN, COPY)                                                                    \
    WAIT(clFinish) WAIT(clWaitForEvents) RUN(clEnqueueNDRangeKernel, b) RUN(clEnqueueTask, b)
/* Their third argument says whether they block. */
#define OPENCL_TRANSFERS(F)                                                                                            \
    F(clEnqueueReadBuffer) F(clEnqueueWriteBuffer) F(clEnqueueReadBufferRect) F(clEnqueueWriteBufferRect)              \
    F(clEnqueueReadImage) F(clEnqueueWriteImage) F(clEnqueueMapBuffer) F(clEnqueueMapImage)

/* Any of them may be the one that starts the device. */
#define OPENCL_STARTS(F)                                                                                               \
    F(clGetPlatformIDs) F(clGetDeviceIDs) F(clCreateContext) F(clCreateContextFromType) F(clCreateCommandQueue)        \
    F(clCreateCommandQueueWithProperties)

/* Each stores a kernel's handle through its first argument, and has the kernel's name third. */
#define KERNEL_LOOKUPS(F) F(hipModuleGetFunction) F(cuModuleGetFunction) F(cuLibraryGetKernel) F(cudaLibraryGetKernel)

/* NCCL and RCCL spell the last ones differently. */
#define CONFIGURED(F, name) F(name) F(name##Config)
#define COLLECTIVES(F)                                                                                                 \
    CONFIGURED(F, ncclAllReduce) CONFIGURED(F, ncclBroadcast) F(ncclBcast) CONFIGURED(F, ncclReduce)                   \
    CONFIGURED(F, ncclAllGather) CONFIGURED(F, ncclReduceScatter) CONFIGURED(F, ncclGather) CONFIGURED(F, ncclScatter) \
    CONFIGURED(F, ncclAlltoAll) F(ncclAllToAll) F(ncclAllToAllv)

#define EACH_RUNTIME(F) F(HIP_CALLS) F(HSA_CALLS) F(CUDA_CALLS) F(CUDA_DRIVER_CALLS) F(OPENCL_CALLS)
/* clang-format on */
