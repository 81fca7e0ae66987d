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

static void write_slot(const struct module *module, void **slot, void *value) {
    uintptr_t size = getauxval(AT_PAGESZ), page = (uintptr_t)slot / size * size;
    bool is_sealed = page >= module->relro_start / size * size && page < module->relro_end / size * size;
    if (is_sealed && KERNEL(SYS_mprotect, page, size, PROT_READ | PROT_WRITE) != 0) return;
    *slot = value;
    if (is_sealed) KERNEL(SYS_mprotect, page, size, PROT_READ);
}

static void redirect_table(const struct link_map *library, int64_t table_tag, int64_t size_tag,
                           const struct redirection *redirections, size_t count) {
    const ElfW(Rela) *table = dynamic_table(library, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    struct module module;
    if (!table || !symbols || !names || !find_module((uintptr_t)library->l_ld, &module) || module.is_shim) return;
    for (size_t i = 0, length = dynamic_value(library, size_tag) / sizeof *table; i < length; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        unsigned type = ELF64_R_TYPE(table[i].r_info);
        if ((type != CALL_SLOT && type != ADDRESS_SLOT) || symbol->st_shndx != SHN_UNDEF) continue;
        for (const struct redirection *each = redirections; each < redirections + count; each++)
            if (*each->real && same_text(each->name, names + symbol->st_name))
                write_slot(&module, (void **)(library->l_addr + table[i].r_offset), each->wrapper);
    }
}

bool redirect_imports(const struct redirection *redirections, size_t count) {
    bool any = false;
    for (size_t i = 0; i < count; i++) any |= (*redirections[i].real = first_definition(redirections[i].name)) != NULL;
    for (const struct link_map *library = loader_state()->r_map; any && library; library = library->l_next) {
        redirect_table(library, DT_JMPREL, DT_PLTRELSZ, redirections, count);
        redirect_table(library, DT_RELA, DT_RELASZ, redirections, count);
    }
    return any;
}
