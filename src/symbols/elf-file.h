/* An ELF file of any architecture, from a path that nobody has vouched for. One thread at a time. */
#pragma once

#include <gelf.h>
#include <glib.h>

typedef struct
{
  Elf *elf;
  char *build_id; /* hexadecimal; "" if it has none */
  /*< private >*/
  int fd;
  char *memory;
} PlbElfFile;

/* Opens @path for reading only if it is a regular file, so never a FIFO or a device.
 * Returns: a descriptor, or -1 with errno set */
int plb_open_regular (const char *path);

/* Returns: (transfer full): "" for a @size of 0 or less */
char *plb_dup_hexadecimal (const void *bytes, gssize size);

/* @path is nullable. Returns: (transfer full) (nullable): NULL unless it is a regular file that holds ELF */
PlbElfFile *plb_elf_file_open (const char *path);
/* Returns: (transfer full) (nullable): the file that is compressed in the .gnu_debugdata of @elf, which is
 * nullable. It has the symbols that .dynsym lacks. */
PlbElfFile *plb_elf_file_open_embedded (Elf *elf);
/* For a file that is kept among thousands. It stays readable, but libdw can no longer find its .dwo files.
 * @self is nullable. */
void plb_elf_file_close_fd (PlbElfFile *self);
void plb_elf_file_free (PlbElfFile *self);

/* Returns: (nullable): the section of that name, unless its contents were stripped */
Elf_Scn *plb_elf_find_section (Elf *elf, const char *name);

/* Returns: (nullable): the contents of @section, which is nullable, if it has any */
Elf_Data *plb_elf_read_section (Elf_Scn *section);
/* Whether it holds machine code, which a separate debug file does not. */
gboolean plb_elf_has_code (Elf *elf);
gboolean plb_elf_has_dwarf (Elf *elf);
/* Returns: (nullable): the name of the file that dwz moved shared DWARF to, and its build id (transfer full)
 */
const char *plb_elf_get_alt_link (Elf *elf, char **out_build_id);

/* Between offsets in a file with machine code, and the addresses that its symbols and DWARF use. For a
 * separate debug file, the offsets are those that a linker gives to such segments. */
gboolean plb_elf_offset_to_address (Elf *elf, guint64 offset, guint64 *out_address);
gboolean plb_elf_address_to_offset (Elf *elf, guint64 address, guint64 *out_offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbElfFile, plb_elf_file_free)
