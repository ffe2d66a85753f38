/* Reads and changes the dynamic symbols and bound references of a loaded object. Allocates nothing. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct dm_elf_object {
    const struct dl_phdr_info *info;
    uintptr_t begin, end;
    const char *soname; /* Else its file's name. */
    const char *strings;
    ElfW(Sym) * symbols;
    const uint32_t *hash, *gnu_hash;
    struct dm_elf_relocations {
        const char *entries;
        size_t size, stride;
    } relocations[3];
};

/* Gives the address that a function should have from now on, or `address` to leave it. */
typedef uintptr_t dm_elf_redirect(void *context, const char *name, uintptr_t address);

/* False for an object without dynamic symbols. It is valid as long as `info`. */
bool dm_elf_read(const struct dl_phdr_info *info, struct dm_elf_object *object);
/* Changes what the dynamic linker will find in this object. False if its memory could not be written. */
bool dm_elf_redirect_definitions(const struct dm_elf_object *object, dm_elf_redirect *redirect,
                                 void *context);
/* Changes what the dynamic linker has found for this object, which it must have finished relocating. */
bool dm_elf_redirect_references(const struct dm_elf_object *object, dm_elf_redirect *redirect, void *context);
