#include "symbols.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/auxv.h>

#pragma weak _r_debug

enum { HIDDEN_VERSION = 0x8000 };

struct tables {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Half) * versions;
    const uint32_t *gnu_hash, *hash;
};

static const struct r_debug *find_loader_state(void) {
    const ElfW(Phdr) *headers = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    const ElfW(Dyn) *entry = NULL;
    uintptr_t bias = 0;
    for (size_t i = 0, count = getauxval(AT_PHNUM); i < count; i++) {
        if (headers[i].p_type == PT_PHDR) bias = (uintptr_t)headers - headers[i].p_vaddr;
        if (headers[i].p_type == PT_DYNAMIC) entry = (const ElfW(Dyn) *)(bias + headers[i].p_vaddr);
    }
    /* The loader's own variable may have been copied into the executable, where it goes stale. */
    for (; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr) return (const struct r_debug *)entry->d_un.d_ptr;
    return &_r_debug;
}

const struct r_debug *loader_state(void) {
    static const struct r_debug *_Atomic known;
    if (!atomic_load(&known)) atomic_store(&known, find_loader_state());
    return atomic_load(&known);
}

uintptr_t dynamic_value(const struct link_map *library, int64_t tag) {
    for (const ElfW(Dyn) *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
}

const void *dynamic_table(const struct link_map *library, int64_t tag) {
    /* The loader relocates these in place, except in a read-only section such as the vDSO's. */
    uintptr_t address = dynamic_value(library, tag);
    return (const void *)(address && address < library->l_addr ? address + library->l_addr : address);
}

static struct tables tables_of(const struct link_map *library) {
    return (struct tables){dynamic_table(library, DT_SYMTAB), dynamic_table(library, DT_STRTAB),
                           dynamic_table(library, DT_VERSYM), dynamic_table(library, DT_GNU_HASH),
                           dynamic_table(library, DT_HASH)};
}

static bool defines(const struct tables *tables, uint32_t index, const char *name) {
    const ElfW(Sym) *symbol = &tables->symbols[index];
    if (symbol->st_shndx == SHN_UNDEF || (tables->versions && (tables->versions[index] & HIDDEN_VERSION))) return false;
    return same_text(name, tables->names + symbol->st_name);
}

static uint32_t find_by_gnu_hash(const struct tables *tables, const char *name) {
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++) hash = hash * 33 + (unsigned char)*c;
    uint32_t bucket_count = tables->gnu_hash[0], first = tables->gnu_hash[1], filter_words = tables->gnu_hash[2];
    if (bucket_count == 0) return 0;
    const uint32_t *buckets = tables->gnu_hash + 4 + 2 * (size_t)filter_words, *chain = buckets + bucket_count;
    for (uint32_t index = buckets[hash % bucket_count]; index && index >= first; index++) {
        if ((chain[index - first] | 1) == (hash | 1) && defines(tables, index, name)) return index;
        if (chain[index - first] & 1) break;
    }
    return 0;
}

static uint32_t find_by_scan(const struct tables *tables, const char *name) {
    for (uint32_t index = 1; tables->hash && index < tables->hash[1]; index++)
        if (defines(tables, index, name)) return index;
    return 0;
}

void *definition_in(const struct link_map *library, const char *name) {
    struct tables tables = tables_of(library);
    if (!tables.symbols || !tables.names) return NULL;
    uint32_t index = tables.gnu_hash ? find_by_gnu_hash(&tables, name) : find_by_scan(&tables, name);
    if (!index) return NULL;
    void *address = (void *)(library->l_addr + tables.symbols[index].st_value);
    bool indirect = ELF64_ST_TYPE(tables.symbols[index].st_info) == STT_GNU_IFUNC;
    return indirect ? ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP)) : address;
}

static void *definition_from(const struct link_map *library, const char *name) {
    for (; library; library = library->l_next) {
        void *found = library->l_ld == _DYNAMIC ? NULL : definition_in(library, name);
        if (found) return found;
    }
    return NULL;
}

void *first_definition(const char *name) { return definition_from(loader_state()->r_map, name); }

void *next_definition(const char *name) {
    const struct link_map *shim = loader_state()->r_map;
    while (shim && shim->l_ld != _DYNAMIC) shim = shim->l_next;
    void *found = definition_from(shim, name);
    return found ? found : first_definition(name);
}
