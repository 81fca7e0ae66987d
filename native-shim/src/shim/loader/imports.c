/* Goes through each new library's relocations, works out what each import means, and overwrites its slot where needed.
 */
#include "loader/imports.h"

#include "loader/modules.h"
#include "platform/connection.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#if defined(__x86_64__)
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64 };
#else
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT, POINTER = R_AARCH64_ABS64 };
#endif

/* The libraries from `first` on have been loaded since the look before. */
struct newcomers {
    const struct link_map *first, *last_seen;
    uint32_t generation;
};

struct import {
    const struct link_map *library;
    uint32_t symbol;
    const char *name;
    void **slot;
    bool is_call, is_defined_there;
};

/* What the loader would bind. It is in doubt where that depends on how a library was opened, which nothing tells. */
struct binding {
    void *function;
    bool is_certain;
};

/* A slot that has been changed, and is to be put back on detaching. */
struct change {
    void **slot, *original, *value;
    bool is_sealed;
};

static struct change changes[1 << 14];
static size_t change_count;
static struct newcomers for_wrappers, for_redirections;
/* The libraries up to this one were there at the start, and every library searches them in this order. */
static const struct link_map *last_initial;

static bool advance(struct newcomers *newcomers) {
    /* After an unload a new library may have the place of the last one, and rewriting twice does no harm. */
    const struct link_map *done = newcomers->last_seen;
    if (done && (was_loaded_late || newcomers->generation != module_generation())) done = last_initial;
    newcomers->generation = module_generation();
    newcomers->first = loader_state()->r_map;
    for (const struct link_map *library = newcomers->first; library; library = library->l_next) {
        if (library == done) newcomers->first = library->l_next;
        newcomers->last_seen = library;
    }
    if (!last_initial) last_initial = was_loaded_late ? loader_library() : newcomers->last_seen;
    return newcomers->first != NULL;
}

bool find_new_libraries(void) { return advance(&for_redirections); }

/* The library's segment of this type that holds the address; NULL if there is none, or its headers cannot be found. */
static const ElfW(Phdr) * segment_at(const struct link_map *library, uint32_t type, const void *address) {
    size_t count;
    const ElfW(Phdr) *headers = headers_of(library, &count);
    for (size_t i = 0; headers && i < count; i++)
        if (headers[i].p_type == type && (uintptr_t)address - library->l_addr - headers[i].p_vaddr < headers[i].p_memsz)
            return &headers[i];
    return NULL;
}

static void write_word(void **slot, void *value, bool is_sealed) {
    uintptr_t size = getauxval(AT_PAGESZ), page = (uintptr_t)slot / size * size;
    if (is_sealed && KERNEL(SYS_mprotect, page, size, PROT_READ | PROT_WRITE) != 0) return;
    *slot = value;
    if (is_sealed) KERNEL(SYS_mprotect, page, size, PROT_READ);
}

void restore_imports(void) {
    while (change_count) {
        const struct change *change = &changes[--change_count];
        /* Its library may be gone, or the program may have put something else there. */
        if (page_is_readable((uintptr_t)change->slot) && *change->slot == change->value)
            write_word(change->slot, change->original, change->is_sealed);
    }
    for_wrappers = for_redirections = (struct newcomers){0};
}

static void write_slot(const struct import *import, void *value) {
    const ElfW(Phdr) *data = *import->slot == value ? NULL : segment_at(import->library, PT_LOAD, import->slot);
    if (!data || !(data->p_flags & PF_W)) return;
    /* The loader makes the whole pages of this segment read-only after relocating them. */
    const ElfW(Phdr) *sealed = segment_at(import->library, PT_GNU_RELRO, import->slot);
    uintptr_t size = getauxval(AT_PAGESZ), page = (uintptr_t)import->slot / size * size;
    bool is_sealed = sealed && page + size <= import->library->l_addr + sealed->p_vaddr + sealed->p_memsz;
    if (change_count == COUNT_OF(changes)) return;
    if (was_loaded_late) changes[change_count++] = (struct change){import->slot, *import->slot, value, is_sealed};
    write_word(import->slot, value, is_sealed);
}

/* In the order of loading; every library comes before NULL. */
static bool comes_before(const struct link_map *library, const struct link_map *other) {
    while (library && library->l_next != other) library = library->l_next;
    return library != NULL;
}

static struct binding binding_of(const struct import *import) {
    const char *version = version_of(import->library, import->symbol);
    void *own = import->is_defined_there ? versioned_definition_in(import->library, import->name, version) : NULL;
    bool is_lazy = import->is_call && *import->slot != own && segment_at(import->library, PT_LOAD, *import->slot);
    if (!is_lazy && !segment_at(shim_library(), PT_LOAD, *import->slot)) return (struct binding){*import->slot, true};

    const struct link_map *first = NULL;
    void *function = NULL;
    /* An initial library, or one whose slot leads to the shim, searches the initial libraries before any other. */
    bool searches_initial_first = !is_lazy || comes_before(import->library, last_initial->l_next);
    for (const struct link_map *library = loader_state()->r_map; library; library = library->l_next) {
        void *found = is_shim(library) ? NULL : versioned_definition_in(library, import->name, version);
        if (!found) continue;
        if (first && !comes_before(first, last_initial->l_next)) return (struct binding){own, false};
        if (first) return (struct binding){comes_before(first, shim_library()) ? NULL : function, false};
        first = library;
        function = found;
        if (searches_initial_first && comes_before(first, last_initial->l_next)) break;
    }
    return (struct binding){function, true};
}

typedef void import_visitor(const struct import *import, const struct redirection *redirections, size_t count);

static void visit_table(const struct link_map *library, int64_t table_tag, int64_t size_tag, import_visitor *visit,
                        const struct redirection *redirections, size_t count) {
    const ElfW(Rela) *table = dynamic_table(library, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    if (!table || !symbols || !names || is_shim(library)) return;
    size_t first = table_tag == DT_RELA ? dynamic_value(library, DT_RELACOUNT) : 0;
    for (size_t i = first, length = dynamic_value(library, size_tag) / sizeof *table; i < length; i++) {
        uint32_t symbol = ELF64_R_SYM(table[i].r_info), type = ELF64_R_TYPE(table[i].r_info);
        void **slot = (void **)(library->l_addr + table[i].r_offset);
        /* A null slot is a weak reference to something that this library cannot see. */
        if ((type != CALL_SLOT && type != ADDRESS_SLOT && type != POINTER) || table[i].r_addend || !*slot) continue;
        visit(&(struct import){library, symbol, names + symbols[symbol].st_name, slot, type == CALL_SLOT,
                               symbols[symbol].st_shndx != SHN_UNDEF},
              redirections, count);
    }
}

static void visit_imports(const struct newcomers *newcomers, import_visitor *visit,
                          const struct redirection *redirections, size_t count) {
    for (const struct link_map *library = newcomers->first; library; library = library->l_next) {
        visit_table(library, DT_JMPREL, DT_PLTRELSZ, visit, redirections, count);
        visit_table(library, DT_RELA, DT_RELASZ, visit, redirections, count);
    }
}

static void correct(const struct import *import, const struct redirection *redirections, size_t count) {
    (void)redirections, (void)count;
    void *wrapper = definition_in_shim(import->name);
    if (!wrapper) return;
    struct binding binding = binding_of(import);
    bool means_another = binding.function != next_definition(import->name);
    if (binding.function && means_another && !was_loaded_late) write_slot(import, binding.function);
    if (binding.function && !means_another && binding.is_certain) write_slot(import, wrapper);
}

void correct_imports_of_wrappers(void) {
    if (shim_library() && advance(&for_wrappers)) visit_imports(&for_wrappers, correct, NULL, 0);
}

static void redirect(const struct import *import, const struct redirection *redirections, size_t count) {
    for (const struct redirection *each = redirections; !import->is_defined_there && count--; each++) {
        if (!*each->real || !same_text(each->name, import->name)) continue;
        struct binding binding = binding_of(import);
        if (binding.is_certain && binding.function == *each->real) write_slot(import, each->wrapper);
    }
}

bool redirect_imports(const struct redirection *redirections, size_t count) {
    bool any = false;
    for (size_t i = 0; i < count; i++) any |= (*redirections[i].real = first_definition(redirections[i].name)) != NULL;
    if (any) visit_imports(&for_redirections, redirect, redirections, count);
    return any;
}
