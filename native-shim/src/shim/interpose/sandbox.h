/* Seccomp filters. A filter may kill the program for a system call that only the shim makes. So the shim reads each
 * filter as the program installs it, and from then on leaves out the calls that it would punish. If it cannot do
 * without them, it stops profiling that process. */
#pragma once

/* With the first three arguments of either call. */
void before_seccomp(long operation, long flags, long filter);
void before_prctl(long option, long mode, long filter);
