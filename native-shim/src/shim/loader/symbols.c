/* Reads the loader's list of libraries and their dynamic symbol tables directly, by the loader's own rules. */
#include "loader/symbols.h"

#include "platform/connection.h"
#include "platform/memory.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/auxv.h>

#pragma weak _r_debug

enum { HIDDEN_VERSION = 0x8000, OLDEST_VERSION = 2 };
static const char DEFAULT_VERSION[] = "";

/* The entries of the version tables give the distance to the next; 0 for none. */
#define FOLLOW(entry, distance) ((distance) ? (const void *)((const char *)(entry) + (distance)) : NULL)

struct tables {
    const struct link_map *library;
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

const ElfW(Phdr) * headers_of(const struct link_map *library, size_t *count) {
    *count = getauxval(AT_PHNUM);
    if (library == loader_state()->r_map) return (const ElfW(Phdr) *)getauxval(AT_PHDR);
    struct reader reader = {0};
    const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)library->l_addr;
    if (!can_read(&reader, library->l_addr, sizeof *file) || file->e_ident[EI_MAG1] != ELFMAG1) return NULL;
    *count = file->e_phnum;
    uintptr_t headers = library->l_addr + file->e_phoff;
    return can_read(&reader, headers, *count * sizeof(ElfW(Phdr))) ? (const ElfW(Phdr) *)headers : NULL;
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
    return (struct tables){library,
                           dynamic_table(library, DT_SYMTAB),
                           dynamic_table(library, DT_STRTAB),
                           dynamic_table(library, DT_VERSYM),
                           dynamic_table(library, DT_GNU_HASH),
                           dynamic_table(library, DT_HASH)};
}

/* The name of a version that the library defines or needs; NULL for the indices that mean none. */
static const char *version_name(const struct link_map *library, unsigned index) {
    const char *names = dynamic_table(library, DT_STRTAB);
    if (index <= VER_NDX_GLOBAL) return NULL;
    for (const ElfW(Verdef) *each = dynamic_table(library, DT_VERDEF); each; each = FOLLOW(each, each->vd_next)) {
        const ElfW(Verdaux) *name = FOLLOW(each, each->vd_aux);
        if ((each->vd_ndx & ~HIDDEN_VERSION) == index) return names + name->vda_name;
    }
    for (const ElfW(Verneed) *file = dynamic_table(library, DT_VERNEED); file; file = FOLLOW(file, file->vn_next))
        for (const ElfW(Vernaux) *each = FOLLOW(file, file->vn_aux); each; each = FOLLOW(each, each->vna_next))
            if ((each->vna_other & ~HIDDEN_VERSION) == index) return names + each->vna_name;
    return NULL;
}

const char *version_of(const struct link_map *library, uint32_t symbol) {
    const ElfW(Half) *versions = dynamic_table(library, DT_VERSYM);
    return versions ? version_name(library, versions[symbol] & ~HIDDEN_VERSION) : NULL;
}

/* The loader's rules. An import with a version takes that version, or a definition with none. An import with none was
 * linked before there were any, and takes the oldest; failing that it takes the default, as dlsym does. */
static bool defines(const struct tables *tables, uint32_t symbol, const char *name, const char *version) {
    if (tables->symbols[symbol].st_shndx == SHN_UNDEF ||
        !same_text(name, tables->names + tables->symbols[symbol].st_name))
        return false;
    unsigned index = tables->versions ? tables->versions[symbol] : VER_NDX_GLOBAL;
    if (version == DEFAULT_VERSION) return !(index & HIDDEN_VERSION);
    if (!version) return (index & ~HIDDEN_VERSION) <= OLDEST_VERSION;
    const char *defined = version_of(tables->library, symbol);
    return defined ? same_text(defined, version) : !(index & HIDDEN_VERSION);
}

static uint32_t find_by_gnu_hash(const struct tables *tables, const char *name, const char *version) {
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++) hash = hash * 33 + (unsigned char)*c;
    uint32_t bucket_count = tables->gnu_hash[0], first = tables->gnu_hash[1], filter_words = tables->gnu_hash[2];
    if (bucket_count == 0) return 0;
    const uint32_t *buckets = tables->gnu_hash + 4 + 2 * (size_t)filter_words, *chain = buckets + bucket_count;
    for (uint32_t index = buckets[hash % bucket_count]; index && index >= first; index++) {
        if ((chain[index - first] | 1) == (hash | 1) && defines(tables, index, name, version)) return index;
        if (chain[index - first] & 1) break;
    }
    return 0;
}

static uint32_t find_by_scan(const struct tables *tables, const char *name, const char *version) {
    for (uint32_t index = 1; tables->hash && index < tables->hash[1]; index++)
        if (defines(tables, index, name, version)) return index;
    return 0;
}

static uint32_t index_of(const struct tables *tables, const char *name, const char *version) {
    if (!tables->symbols || !tables->names) return 0;
    return (tables->gnu_hash ? find_by_gnu_hash : find_by_scan)(tables, name, version);
}

static void *find(const struct tables *tables, const char *name, const char *version) {
    uint32_t index = index_of(tables, name, version);
    if (!index || !tables->symbols) return NULL;
    void *address = (void *)(tables->library->l_addr + tables->symbols[index].st_value);
    bool indirect = ELF64_ST_TYPE(tables->symbols[index].st_info) == STT_GNU_IFUNC;
    return indirect ? ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP)) : address;
}

void *versioned_definition_in(const struct link_map *library, const char *name, const char *version) {
    struct tables tables = tables_of(library);
    void *found = find(&tables, name, version);
    return found || version ? found : find(&tables, name, DEFAULT_VERSION);
}

void *definition_in(const struct link_map *library, const char *name) {
    return versioned_definition_in(library, name, DEFAULT_VERSION);
}

size_t size_of_definition_in(const struct link_map *library, const char *name) {
    struct tables tables = tables_of(library);
    uint32_t index = index_of(&tables, name, DEFAULT_VERSION);
    return index ? tables.symbols[index].st_size : 0;
}

const struct link_map *shim_library(void) {
    const struct link_map *library = loader_state() ? loader_state()->r_map : NULL;
    while (library && !is_shim(library)) library = library->l_next;
    return library;
}

const struct link_map *loader_library(void) {
    const struct link_map *library = loader_state() ? loader_state()->r_map : NULL;
    while (library && library->l_addr != loader_state()->r_ldbase) library = library->l_next;
    return library;
}

void *definition_in_shim(const char *name) {
    static struct tables own;
    if (!own.library) own = tables_of(shim_library());
    return find(&own, name, DEFAULT_VERSION);
}

static void *definition_from(const struct link_map *library, const char *name) {
    for (; library; library = library->l_next) {
        void *found = is_shim(library) ? NULL : definition_in(library, name);
        if (found) return found;
    }
    return NULL;
}

void *first_definition(const char *name) { return definition_from(loader_state()->r_map, name); }

void *next_definition(const char *name) {
    return was_loaded_late ? first_definition(name) : definition_from(shim_library(), name);
}

static long absent(void) {
    errno = ENOSYS;
    return -1;
}

void *callable_definition(const char *name) {
    void *found = next_definition(name);
    if (!found) found = first_definition(name);
    return found ? found : absent;
}
