/* A sorted index leads to a function's record, and that to a list of steps: so many bytes of code with this size of
 * frame. Answers are kept in single words, which all threads share. */
#include "runtimes/go/functions.h"

#include "unwind/cursor.h"

enum { MAGIC_OF_1_18 = -16, MAGIC_OF_1_20 = -15, STEPS_OFFSET_AT = 16, TOP_FRAME_FLAG = 1, WRITES_SP_FLAG = 2 };
enum { ROLE_BITS = 8, LARGEST_FRAME = (1 << 24) - 2, FOREIGN = LARGEST_FRAME + 1 };

struct header {
    int32_t magic;
    uint8_t unused[4];
    uint64_t function_count, file_count, text, names_at, units_at, files_at, steps_at, index_at;
};

struct index_entry {
    uint32_t start, record_at;
};

static const struct header *header;
static const struct index_entry *entries;
static uintptr_t text, module_end;
static _Atomic uintptr_t text_bytes;
static uint32_t flags_offset;
static struct go_landmark landmarks[MAX_GO_LANDMARKS];
/* An offset in the text, above a return offset, above the roles. */
static _Atomic uint64_t answers[1 << 13];

bool use_function_table(const struct go_program *program, const struct module *executable) {
    if (LOAD(text_bytes)) return true;
    const struct header *found = (const struct header *)(executable->bias + program->table);
    struct reader reader = {0};
    if (!can_read(&reader, (uintptr_t)found, sizeof *found) ||
        (found->magic != MAGIC_OF_1_18 && found->magic != MAGIC_OF_1_20) || found->function_count > INT32_MAX)
        return false;
    entries = (const struct index_entry *)((uintptr_t)found + found->index_at);
    if (!can_read(&reader, (uintptr_t)entries, sizeof *entries) ||
        !can_read(&reader, (uintptr_t)&entries[found->function_count], sizeof entries->start))
        return false;
    header = found;
    text = executable->bias + program->text;
    module_end = executable->end;
    flags_offset = program->flags_offset % 64;
    for (size_t i = 0; i < MAX_GO_LANDMARKS; i++) landmarks[i] = program->landmarks[i];
    STORE(text_bytes, entries[found->function_count].start);
    return true;
}

static const struct index_entry *entry_at(uint32_t offset) {
    uint64_t low = 0;
    for (uint64_t high = header->function_count; high - low > 1;) {
        uint64_t middle = (low + high) / 2;
        *(entries[middle].start <= offset ? &low : &high) = middle;
    }
    return &entries[low];
}

uintptr_t go_function_at(uintptr_t pc) { return text + entry_at((uint32_t)(pc - text))->start; }

/* Each step is a change in the size, with its sign in the lowest bit, and a length of code. */
static uint32_t frame_bytes(uint32_t steps_at, uint32_t into_function) {
    struct reader table = {.start = (uintptr_t)header, .end = (uintptr_t)entries};
    struct cursor steps = {&table, (uintptr_t)header + header->steps_at + steps_at, (uintptr_t)entries, false};
    int64_t bytes = -1;
    for (uint64_t covered = 0; steps_at && covered <= into_function;) {
        uint64_t change = uleb(&steps);
        if (!change) return FOREIGN;
        bytes += change & 1 ? ~(int64_t)(change >> 1) : (int64_t)(change >> 1);
        covered += uleb(&steps);
    }
    return bytes < 0 || bytes > LARGEST_FRAME ? FOREIGN : (uint32_t)bytes;
}

static uint32_t answer_for(uint32_t offset) {
    const struct index_entry *entry = entry_at(offset);
    const uint8_t *record = (const uint8_t *)entries + entry->record_at;
    if (offset < entry->start || (uintptr_t)record + flags_offset >= module_end) return (uint32_t)FOREIGN << ROLE_BITS;
    uint32_t roles = (record[flags_offset] & TOP_FRAME_FLAG ? GO_ENDS_STACK : 0) |
                     (record[flags_offset] & WRITES_SP_FLAG ? GO_SWITCHES_STACK : 0);
    for (size_t i = 0; i < MAX_GO_LANDMARKS; i++)
        if (landmarks[i].entry == entry->start) roles |= (uint8_t)landmarks[i].role;
    return frame_bytes(*(const uint32_t *)(record + STEPS_OFFSET_AT), offset - entry->start) << ROLE_BITS | roles;
}

bool find_go_code(uintptr_t pc, struct go_code *code) {
    uintptr_t bytes = LOAD(text_bytes), offset = pc - text;
    if (offset >= bytes || !offset) return false;
    _Atomic uint64_t *slot = &answers[mix(0, offset) % COUNT_OF(answers)];
    uint64_t answer = LOAD(*slot);
    if (answer >> 32 != offset) STORE(*slot, answer = offset << 32 | answer_for((uint32_t)offset));
    *code = (struct go_code){.return_offset = (uint32_t)answer >> ROLE_BITS, .roles = (uint8_t)answer};
    return code->return_offset != FOREIGN;
}
