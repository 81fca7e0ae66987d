/* Two binary searches: for the block, and for the row in it. The driver keeps two lists of blocks and fills the one
 * that is not current, so a reader needs no lock. */
#include "protocol/code_table.h"

#include "protocol/plan.h"

static bool find_block(uint64_t code_address, struct block *found) {
    uint64_t serial = LOAD(shared->table_serial);
    const struct block *blocks = shared->blocks[serial & 1];
    uint64_t low = 0, high = LOAD(shared->block_count[serial & 1]);
    if (high > MAX_BLOCKS) return false;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (blocks[middle].start <= code_address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0) return false;
    *found = blocks[low - 1];
    atomic_thread_fence(memory_order_acquire);
    return LOAD(shared->table_serial) == serial && code_address - found->start < found->length;
}

const struct row *row_at(uint64_t code_address) {
    struct block block;
    if (!find_block(code_address, &block) || block.rows == 0 || (uint64_t)block.first_row + block.rows > MAX_ROWS)
        return NULL;
    const struct row *rows = &shared->rows[block.first_row];
    uint32_t low = 1, high = block.rows;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (rows[middle].offset <= code_address - block.start)
            low = middle + 1;
        else
            high = middle;
    }
    return &rows[low - 1];
}
