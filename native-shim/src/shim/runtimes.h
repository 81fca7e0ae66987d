/* The parallel runtimes and annotation libraries whose calls the shim follows. Each `follow_` function looks for its
 * library, and wraps the calls that the newly loaded libraries make to it. */
#pragma once

/* At start-up; libraries that are opened later are then followed as they come. */
void follow_runtimes(void);

void follow_devices(void);
void follow_kokkos(void);
void follow_liburing(void);
void follow_mpi(void);
void follow_openmp(void);
void follow_roctx(void);
