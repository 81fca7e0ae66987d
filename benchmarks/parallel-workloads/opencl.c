/* A real runtime. With PoCL the device is a thread of the program, so it needs a processor beside the host's. */
#define CL_TARGET_OPENCL_VERSION 120
#include "workload.h"

#include <CL/cl.h>

static cl_command_queue queue;
static cl_kernel kernel;

static void launch(double microseconds) {
    size_t one = 1;
    cl_ulong turns = (cl_ulong)(microseconds * TURNS_PER_US);
    clSetKernelArg(kernel, 1, sizeof turns, &turns);
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL) != 0) abort(); // launch: grind
    clFlush(queue);
}

static void turns(long steps) {
    while (steps--) {
        launch(FIXED(1.0));
        clFinish(queue);
        WORK(TUNED(1.0)) // target: turns
        PROGRESS();
    }
}

static void overlap(long steps) {
    while (steps--) {
        launch(FIXED(1.0));
        WORK(TUNED(0.5)) // target: overlap
        clFinish(queue);
        PROGRESS();
    }
}

static void sleeping_wait(long steps) {
    while (steps--) {
        launch(TUNED(1.0));
        clFinish(queue); // target: sleeping-wait
        WORK(FIXED(1.0))
        PROGRESS();
    }
}

int main(int count, char **words) {
    static const struct workload ALL[] = {
        {"turns", turns}, {"overlap", overlap}, {"sleeping-wait", sleeping_wait}, {NULL, NULL}};
    const char *source = "kernel void grind(global ulong *out, ulong turns) {"
                         "    ulong state = *out;"
                         "    while (turns--) state = state * 2862933555777941757UL + (state >> 60);"
                         "    *out = state;"
                         "}";
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 2;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, NULL, NULL, NULL) != 0) return 2;
    kernel = clCreateKernel(program, "grind", NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(cl_ulong), NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
    launch(1);
    clFinish(queue);
    return run_workload(count, words, ALL, alone, true);
}
