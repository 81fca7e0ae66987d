/* Every library leaves the moving to a few functions of libc, and polls with others. A function is known by its unwind
 * record, since the copying routine that libc has chosen for this processor has no name. */
#include "runtimes/mpi/moving.h"

#include "loader/modules.h"
#include "loader/symbols.h"
#include "unwind/cfi.h"

static const char *const MOVERS[] = {"memmove", "memcpy",   "process_vm_readv", "process_vm_writev",
                                     "pread64", "pwrite64", "preadv64",         "pwritev64",
                                     "writev",  "fsync"};
static uintptr_t records[COUNT_OF(MOVERS)];

static uintptr_t record_at(uintptr_t pc) {
    struct module module;
    return find_module(pc, &module) ? frame_rule_at(&module.tables, module.unwind_index, pc).description : 0;
}

void find_movers(void) {
    for (size_t i = 0; i < COUNT_OF(MOVERS); i++) records[i] = record_at((uintptr_t)next_definition(MOVERS[i]));
}

bool is_moving_data(uintptr_t pc) {
    uintptr_t record = record_at(pc);
    for (size_t i = 0; record && i < COUNT_OF(records); i++)
        if (records[i] == record) return true;
    return false;
}
