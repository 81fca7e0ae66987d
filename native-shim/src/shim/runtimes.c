#include "runtimes.h"

#include "imports.h"
#include "modules.h"
#include "process.h"
#include "symbols.h"

#include <errno.h>

static bool has_started;

static void follow_new_libraries(void) {
    if (!loader_state() || !find_new_libraries()) return;
    int saved_errno = errno;
    follow_mpi();
    if (is_attached()) {
        follow_openmp();
        follow_devices();
        follow_roctx();
        follow_kokkos();
        follow_liburing();
    }
    errno = saved_errno;
}

void follow_runtimes(void) {
    follow_new_libraries();
    has_started = true;
}

/* Every library's start-up code calls this if it exists: after relocation, before its constructors, and under the
 * loader's lock. Interposing dlopen instead would change whose run path it searches. */
EXPORT void __gmon_start__(void) {
    correct_imports_of_wrappers();
    if (has_started && is_attached()) list_opened_libraries();
    if (has_started) follow_new_libraries();
}
