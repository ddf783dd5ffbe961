/* The build id of an ELF image, which is untrusted, and may be a file, part of one, or memory. */
#pragma once

#include "core/base.h"
#include "format/zip.h"

#define PLB_BUILD_ID_SIZE 129

/* Reads a field of the little-endian Elf32_@type or Elf64_@type at @bytes. */
#define PLB_ELF_FIELD(bytes, is_64, type, field)                                                             \
  plb_load_le ((bytes) + ((is_64) ? offsetof (Elf64_##type, field) : offsetof (Elf32_##type, field)),        \
               (is_64) ? sizeof ((Elf64_##type *) 0)->field : sizeof ((Elf32_##type *) 0)->field)

/* Writes the id of the image that begins at @start, in hexadecimal, or "" if it has none.
 * Returns: whether there is an ELF image there */
bool plb_build_id_read (PlbReadFunc read, void *user_data, uint64_t start, char out[PLB_BUILD_ID_SIZE]);
/* The same for the vdso that the kernel has given the agent. */
void plb_build_id_read_vdso (char out[PLB_BUILD_ID_SIZE]);
