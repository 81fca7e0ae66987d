/* Fills a buffer on the first OpenCL device, and checks it. Building a kernel would take seconds. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { COUNT = 1 << 22 };

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 2;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, COUNT * sizeof(int), NULL, NULL);
    static int values[COUNT];
    for (int step = 1; step <= 40; step++) {
        clEnqueueFillBuffer(queue, buffer, &step, sizeof step, 0, sizeof values, 0, NULL, NULL);
        clFinish(queue);                                                                      // wait: finish
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL); // wait: read
        if (values[COUNT - 1] != step) return 1;
    }
    return 0;
}
