/* The names of kernels that a program launches by a handle, which it got by asking its runtime for that name. */
#pragma once
#include <stdint.h>

void name_kernel(uintptr_t handle, const char *name);

/* As a sample gives it. 0 if the handle is unknown. */
uint64_t kernel_named_for(uintptr_t handle);
