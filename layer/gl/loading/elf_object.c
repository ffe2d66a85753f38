#include "layer/gl/loading/elf_object.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/array.h"

#if __ELF_NATIVE_CLASS == 64
#define SYMBOL_OF ELF64_R_SYM
#else
#define SYMBOL_OF ELF32_R_SYM
#endif

/* The dynamic linker makes these addresses absolute only where it can write to the dynamic section. */
static void *address_in(const struct dm_elf_object *object, uintptr_t value)
{
    return value ? (void *)(value < object->begin ? value + object->info->dlpi_addr : value) : NULL;
}

bool dm_elf_read(const struct dl_phdr_info *info, struct dm_elf_object *object)
{
    *object = (struct dm_elf_object){.info = info, .begin = UINTPTR_MAX};
    const ElfW(Dyn) *entry = NULL;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        uintptr_t begin = info->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_DYNAMIC) {
            entry = (const ElfW(Dyn) *)begin;
        } else if (part->p_type == PT_LOAD) {
            object->begin = DM_MIN(object->begin, begin);
            object->end = DM_MAX(object->end, begin + part->p_memsz);
        }
    }
    uintptr_t values[DT_NUM] = {0};
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_GNU_HASH)
            object->gnu_hash = address_in(object, entry->d_un.d_ptr);
        else if ((size_t)entry->d_tag < DT_NUM)
            values[entry->d_tag] = entry->d_un.d_val;
    }
    object->strings = address_in(object, values[DT_STRTAB]);
    object->symbols = address_in(object, values[DT_SYMTAB]);
    object->hash = address_in(object, values[DT_HASH]);
    if (!object->strings || !object->symbols)
        return false;

    object->soname = values[DT_SONAME] ? object->strings + values[DT_SONAME] : basename(info->dlpi_name);
    const size_t plain = sizeof(ElfW(Rel)), with_addend = sizeof(ElfW(Rela));
    const struct dm_elf_relocations tables[] = {
        {address_in(object, values[DT_REL]), values[DT_RELSZ], plain},
        {address_in(object, values[DT_RELA]), values[DT_RELASZ], with_addend},
        {address_in(object, values[DT_JMPREL]), values[DT_PLTRELSZ],
         values[DT_PLTREL] == DT_RELA ? with_addend : plain},
    };
    memcpy(object->relocations, tables, sizeof(tables));
    return true;
}

/* Only the hash table tells: the chain of its highest bucket ends with the last symbol. */
static uint32_t count_symbols(const struct dm_elf_object *object)
{
    if (!object->gnu_hash)
        return object->hash ? object->hash[1] : 0;
    uint32_t bucket_count = object->gnu_hash[0], first = object->gnu_hash[1], last = 0;
    const uint32_t *buckets =
        (const uint32_t *)((const ElfW(Addr) *)&object->gnu_hash[4] + object->gnu_hash[2]);
    for (uint32_t i = 0; i < bucket_count; i++)
        last = DM_MAX(last, buckets[i]);
    if (!last)
        return 0;
    while (!(buckets[bucket_count + last - first] & 1))
        last++;
    return last + 1;
}

static int protection_of(const struct dm_elf_object *object, uintptr_t address, uintptr_t page_mask)
{
    const struct dl_phdr_info *info = object->info;
    int protection = PROT_READ;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        uintptr_t begin = info->dlpi_addr + part->p_vaddr, end = begin + part->p_memsz;
        if (part->p_type == PT_GNU_RELRO && address >= (begin & page_mask) && address < (end & page_mask))
            return PROT_READ;
        if (part->p_type == PT_LOAD && address >= begin && address < end)
            protection |= (part->p_flags & PF_W ? PROT_WRITE : 0) | (part->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

/* Keeps one page writable at a time, since neighbouring words are usually changed together. */
struct editor {
    const struct dm_elf_object *object;
    void *page;
    int protection;
    bool has_failed;
};

static bool close_page(struct editor *editor)
{
    if (editor->page && !(editor->protection & PROT_WRITE))
        mprotect(editor->page, 1, editor->protection);
    editor->page = NULL;
    return !editor->has_failed;
}

static void store(struct editor *editor, ElfW(Addr) * word, uintptr_t value)
{
    uintptr_t page_mask = ~(uintptr_t)(getauxval(AT_PAGESZ) - 1);
    void *page = (void *)((uintptr_t)word & page_mask);
    if (page != editor->page) {
        close_page(editor);
        editor->protection = protection_of(editor->object, (uintptr_t)word, page_mask);
        if (editor->protection & PROT_WRITE || !mprotect(page, 1, editor->protection | PROT_WRITE))
            editor->page = page;
    }
    if (editor->page)
        __atomic_store_n(word, value, __ATOMIC_RELEASE);
    editor->has_failed |= !editor->page;
}

bool dm_elf_redirect_definitions(const struct dm_elf_object *object, dm_elf_redirect *redirect, void *context)
{
    struct editor editor = {.object = object};
    uintptr_t base = object->info->dlpi_addr;
    for (uint32_t i = count_symbols(object); i--;) {
        ElfW(Sym) *symbol = &object->symbols[i];
        if (ELF32_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF)
            continue;
        /* The sum wraps, so a value can stand for an address in any other object. */
        uintptr_t address = redirect(context, object->strings + symbol->st_name, base + symbol->st_value);
        if (address != base + symbol->st_value)
            store(&editor, &symbol->st_value, address - base);
    }
    return close_page(&editor);
}

bool dm_elf_redirect_references(const struct dm_elf_object *object, dm_elf_redirect *redirect, void *context)
{
    struct editor editor = {.object = object};
    for (size_t i = 0; i < DM_COUNT_OF(object->relocations); i++) {
        const struct dm_elf_relocations *table = &object->relocations[i];
        for (size_t at = 0; table->entries && at < table->size; at += table->stride) {
            const ElfW(Rel) *relocation = (const ElfW(Rel) *)(table->entries + at);
            const ElfW(Sym) *symbol = &object->symbols[SYMBOL_OF(relocation->r_info)];
            uintptr_t place = object->info->dlpi_addr + relocation->r_offset;
            int type = ELF32_ST_TYPE(symbol->st_info);
            if (!symbol->st_name || (type != STT_FUNC && type != STT_NOTYPE) || place % sizeof(ElfW(Addr)))
                continue;
            uintptr_t found = __atomic_load_n((ElfW(Addr) *)place, __ATOMIC_RELAXED);
            uintptr_t address = redirect(context, object->strings + symbol->st_name, found);
            if (address != found)
                store(&editor, (ElfW(Addr) *)place, address);
        }
    }
    return close_page(&editor);
}
