#include "imports.h"

#include "modules.h"
#include "symbols.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#if defined(__x86_64__)
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT };
#else
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT };
#endif

/* The libraries from `first_new` on are the ones to rewrite. */
static const struct link_map *first_new, *last_seen, *last_initial;
static uint32_t seen_generation;
static bool is_late;

struct sealed_pages {
    uintptr_t start, end;
};

bool find_new_libraries(void) {
    is_late = last_seen != NULL;
    /* After an unload a new library may have the place of the last one, and rewriting twice does no harm. */
    const struct link_map *done = seen_generation == module_generation() ? last_seen : last_initial;
    seen_generation = module_generation();
    first_new = loader_state()->r_map;
    for (const struct link_map *library = first_new; library; library = library->l_next) {
        if (library == done) first_new = library->l_next;
        last_seen = library;
    }
    if (!is_late) last_initial = last_seen;
    return first_new != NULL;
}

/* What the loader has made read-only after relocating it. False if the library's headers cannot be found. */
static bool find_sealed_pages(const struct link_map *library, struct sealed_pages *sealed) {
    const ElfW(Phdr) *headers = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM), size = getauxval(AT_PAGESZ);
    if (library != loader_state()->r_map) {
        const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)library->l_addr;
        if (!page_is_readable(library->l_addr) || file->e_ident[EI_MAG1] != ELFMAG1) return false;
        headers = (const ElfW(Phdr) *)(library->l_addr + file->e_phoff);
        count = file->e_phnum;
        if (!can_read(&(struct reader){0}, (uintptr_t)headers, count * sizeof *headers)) return false;
    }
    *sealed = (struct sealed_pages){0};
    for (size_t i = 0; i < count; i++) {
        uintptr_t start = library->l_addr + headers[i].p_vaddr;
        if (headers[i].p_type == PT_GNU_RELRO)
            *sealed = (struct sealed_pages){start / size * size, (start + headers[i].p_memsz) / size * size};
    }
    return true;
}

static void write_slot(const struct link_map *library, void **slot, void *value) {
    struct sealed_pages sealed;
    /* A null slot is a weak reference to something that this library cannot see. */
    if (!*slot || *slot == value || !find_sealed_pages(library, &sealed)) return;
    uintptr_t size = getauxval(AT_PAGESZ), page = (uintptr_t)slot / size * size;
    bool is_sealed = page >= sealed.start && page < sealed.end;
    if (is_sealed && KERNEL(SYS_mprotect, page, size, PROT_READ | PROT_WRITE) != 0) return;
    *slot = value;
    if (is_sealed) KERNEL(SYS_mprotect, page, size, PROT_READ);
}

/* A library that was loaded late has a scope of its own, in which it may find another copy first. */
static bool is_ambiguous(const char *name) {
    unsigned definitions = 0;
    for (const struct link_map *library = loader_state()->r_map; is_late && library; library = library->l_next)
        definitions += definition_in(library, name) != NULL;
    return definitions > 1;
}

static void redirect_table(const struct link_map *library, int64_t table_tag, int64_t size_tag,
                           const struct redirection *redirections, size_t count) {
    const ElfW(Rela) *table = dynamic_table(library, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    if (!table || !symbols || !names || library->l_ld == _DYNAMIC) return;
    size_t first = table_tag == DT_RELA ? dynamic_value(library, DT_RELACOUNT) : 0;
    for (size_t i = first, length = dynamic_value(library, size_tag) / sizeof *table; i < length; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        unsigned type = ELF64_R_TYPE(table[i].r_info);
        if ((type != CALL_SLOT && type != ADDRESS_SLOT) || symbol->st_shndx != SHN_UNDEF) continue;
        for (const struct redirection *each = redirections; each < redirections + count; each++)
            if (same_text(each->name, names + symbol->st_name) && *each->real && !is_ambiguous(each->name))
                write_slot(library, (void **)(library->l_addr + table[i].r_offset), each->wrapper);
    }
}

bool redirect_imports(const struct redirection *redirections, size_t count) {
    bool any = false;
    for (size_t i = 0; i < count; i++) any |= (*redirections[i].real = first_definition(redirections[i].name)) != NULL;
    for (const struct link_map *library = first_new; any && library; library = library->l_next) {
        redirect_table(library, DT_JMPREL, DT_PLTRELSZ, redirections, count);
        redirect_table(library, DT_RELA, DT_RELASZ, redirections, count);
    }
    return any;
}

word call_with(void *function, const word *w) {
    return ((word(*)(WORD_PARAMETERS))function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                                                w[11], w[12], w[13], w[14], w[15]);
}
