/* A code object can be freed, and its address used for another, before the driver sees a sample. So it is known by its
 * content, and copied to the shared memory when it is first met. The driver decodes the copy. */
#include "protocol/plan.h"
#include "runtimes/python/interpreter.h"

enum { LONGEST_NAME = 4096, LONGEST_TABLE = 1 << 20, TELLING_TABLE_BYTES = 64, REACH = 64 };
/* Without the interpreter's lock, every object's header is longer. */
enum { TYPE_AT = 8, LENGTH_AT = 16, BYTES_AT = 32, STRING_STATE_AT = 32, FREE_THREADED_HEADER_BYTES = 16 };
/* A string's state, from its width on. */
enum { WIDTH_MASK = 7, IS_COMPACT = 8, IS_ASCII = 16 };

struct text {
    uintptr_t start;
    uint32_t bytes, width;
};

static uintptr_t after_header(uintptr_t object) {
    return object + (interpreter.version->is_free_threaded ? FREE_THREADED_HEADER_BYTES : 0);
}

static bool read_string(struct reader *reader, uintptr_t field, struct text *text) {
    const struct python_version *version = interpreter.version;
    uint64_t string, length, state;
    if (!read_word(reader, field, &string) || !read_word(reader, after_header(string) + LENGTH_AT, &length) ||
        !read_word(reader, after_header(string) + STRING_STATE_AT, &state))
        return false;
    state >>= version->string.width_bit;
    text->start = string + (state & IS_ASCII ? version->string.ascii : version->string.other);
    text->width = state & WIDTH_MASK;
    text->bytes = state & IS_COMPACT && length <= LONGEST_NAME ? length * text->width : 0;
    return can_read(reader, text->start, text->bytes + 1);
}

static bool read_table(struct reader *reader, uintptr_t field, struct text *text) {
    uint64_t table, length;
    if (!read_word(reader, field, &table) || !read_word(reader, after_header(table) + LENGTH_AT, &length)) return false;
    *text = (struct text){after_header(table) + BYTES_AT, length <= LONGEST_TABLE ? length : 0, 1};
    return can_read(reader, text->start, text->bytes + 1);
}

static uint64_t hash_of(uint64_t hash, uintptr_t start, size_t bytes) {
    struct reader checked = {.end = UINTPTR_MAX};
    for (uint64_t at = 0, word = 0; at < bytes; at += sizeof word) {
        read_bytes(&checked, start + at, min_of(sizeof word, (int64_t)(bytes - at)), &word);
        hash = mix(hash, word);
    }
    return hash;
}

char *claim_text(size_t bytes, uint32_t *reference) {
    struct python *memory = python_memory(shared);
    uint64_t at = ADD(memory->text_used, (bytes + 7) / 8 * 8);
    *reference = at + 1;
    return at < PYTHON_TEXT_BYTES && bytes <= PYTHON_TEXT_BYTES - at ? memory->text + at : NULL;
}

static char *copy_text(char *to, const struct text *text) {
    for (uint32_t i = 0; i < text->bytes; i++) *to++ = ((const volatile char *)text->start)[i];
    return to;
}

static void copy_code(uint32_t number, uint32_t first_line, const struct text *name, const struct text *file,
                      const struct text *table) {
    uint32_t reference;
    char *copy = claim_text(sizeof(struct python_code) + name->bytes + file->bytes + table->bytes, &reference);
    if (!copy) {
        ADD(python_memory(shared)->dropped_codes, 1);
        return;
    }
    *(struct python_code *)copy = (struct python_code){
        interpreter.version->minor, first_line, name->bytes, name->width, file->bytes, file->width, table->bytes};
    copy_text(copy_text(copy_text(copy + sizeof(struct python_code), name), file), table);
    STORE(python_memory(shared)->codes[number], reference);
}

uint32_t number_of_code(uintptr_t code, bool is_alive) {
    const struct python_version *version = interpreter.version;
    struct reader reader = {0};
    uint64_t type, first_line;
    if (!read_word(&reader, after_header(code) + TYPE_AT, &type) || type != interpreter.code_type) return 0;
    if (is_alive) reader.end = UINTPTR_MAX;
    struct text name, file, table;
    if (!read_bytes(&reader, code + version->code.first_line, sizeof(int32_t), &first_line) ||
        !read_string(&reader, code + version->code.name, &name) ||
        !read_string(&reader, code + version->code.file, &file) ||
        !read_table(&reader, code + version->code.table, &table))
        return 0;
    uint64_t identity = mix(mix(version->minor, first_line), table.bytes);
    identity = hash_of(hash_of(identity, name.start, name.bytes), file.start, file.bytes);
    identity = hash_of(identity, table.start, min_of(table.bytes, TELLING_TABLE_BYTES)) | 1;
    for (uint32_t i = 0; i < REACH; i++) {
        uint32_t number = 1 + (identity / 2 + i) % (MAX_PYTHON_CODES - 1);
        _Atomic uint64_t *slot = &python_memory(shared)->identities[number];
        uint64_t found = LOAD(*slot);
        if (!found && atomic_compare_exchange_strong(slot, &found, identity)) {
            copy_code(number, first_line, &name, &file, &table);
            return number;
        }
        if (found == identity) return number;
    }
    ADD(python_memory(shared)->dropped_codes, 1);
    return 0;
}
