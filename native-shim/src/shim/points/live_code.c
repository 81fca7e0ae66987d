/* The code stays executable while it is writable. Taking the right to write away again interrupts every processor that
 * runs the program, so each has seen one write before the next is made. */
#include "points/live_code.h"

#include "platform/memory.h"

#include <linux/futex.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

bool code_is(uintptr_t address, const uint8_t *bytes, size_t count) {
    if (!can_read(&(struct reader){0}, address, count)) return false;
    for (size_t i = 0; i < count; i++)
        if (((const volatile uint8_t *)address)[i] != bytes[i]) return false;
    return true;
}

/* The kernel adds nothing to a word there, and wakes nobody. */
static bool is_writable(uintptr_t page) {
    uint32_t unused = 0;
    return KERNEL(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, page,
                  FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}

/* One store of a word that lies within the block and covers the bytes. */
static void store(uintptr_t address, const uint8_t *bytes, size_t count) {
    typedef volatile uint64_t __attribute__((aligned(1), may_alias)) any_word;
    size_t before = (size_t)max_of(0, (int64_t)(address % FETCH_BLOCK_BYTES + sizeof(uint64_t)) - FETCH_BLOCK_BYTES);
    uint64_t word = *(any_word *)(address - before);
    for (size_t i = 0; i < count; i++) ((uint8_t *)&word)[before + i] = bytes[i];
    *(any_word *)(address - before) = word;
}

static long write_in_block(uintptr_t address, const uint8_t *bytes, size_t count) {
    if (code_is(address, bytes, count)) return 0;
    uintptr_t page = address & -(uintptr_t)PAGE_BYTES;
    bool is_protected = !is_writable(page);
    long result = is_protected ? KERNEL(SYS_mprotect, page, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC) : 0;
    if (result < 0) return result;
    store(address, bytes, count);
    if (is_protected) KERNEL(SYS_mprotect, page, PAGE_BYTES, PROT_READ | PROT_EXEC);
    return 0;
}

long write_live_code(uintptr_t address, const uint8_t *bytes, size_t count) {
    size_t first = (size_t)min_of((int64_t)count, (int64_t)(FETCH_BLOCK_BYTES - address % FETCH_BLOCK_BYTES));
    long result = write_in_block(address, bytes, first);
    return result < 0 || first == count ? result : write_in_block(address + first, bytes + first, count - first);
}
