#include "symbols/elf-file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <lzma.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_EMBEDDED_SIZE (512u << 20)
#define MAX_LZMA_MEMORY (256u << 20)

int
plb_open_regular (const char *path)
{
  struct stat status;

  /* Merely opening a device can set it going, so look first. */
  if (stat (path, &status) != 0)
    return -1;
  if (S_ISREG (status.st_mode))
    {
      int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

      if (fd < 0 || (fstat (fd, &status) == 0 && S_ISREG (status.st_mode)))
        return fd;
      close (fd);
    }
  errno = S_ISDIR (status.st_mode) ? EISDIR : EINVAL;
  return -1;
}

char *
plb_dup_hexadecimal (const void *bytes, gssize size)
{
  GString *text = g_string_new (NULL);

  for (gssize i = 0; i < size; i++)
    g_string_append_printf (text, "%02x", ((const guint8 *) bytes)[i]);
  return g_string_free (text, FALSE);
}

PlbElfFile *
plb_elf_file_open (const char *path)
{
  int fd = path != NULL ? plb_open_regular (path) : -1;
  char magic[SELFMAG];
  GElf_Ehdr header;

  if (fd < 0)
    return NULL;

  g_autoptr (PlbElfFile) self = g_new0 (PlbElfFile, 1);

  self->fd = fd;
  if (pread (fd, magic, SELFMAG, 0) != SELFMAG || memcmp (magic, ELFMAG, SELFMAG) != 0)
    return NULL;
  /* Mapped, because a debug file can have gigabytes of which little is read. */
  elf_version (EV_CURRENT);
  self->elf = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  if (self->elf == NULL || gelf_getehdr (self->elf, &header) == NULL)
    return NULL;

  const void *bytes = NULL;
  gssize size = dwelf_elf_gnu_build_id (self->elf, &bytes);
  self->build_id = plb_dup_hexadecimal (bytes, size);
  return g_steal_pointer (&self);
}

PlbElfFile *
plb_elf_file_open_embedded (Elf *elf)
{
  Elf_Data *data = elf != NULL ? plb_elf_read_section (plb_elf_find_section (elf, ".gnu_debugdata")) : NULL;
  lzma_stream stream = LZMA_STREAM_INIT;

  if (data == NULL)
    return NULL;

  g_autoptr (PlbElfFile) self = g_new0 (PlbElfFile, 1);
  lzma_ret result = lzma_stream_decoder (&stream, MAX_LZMA_MEMORY, 0);

  self->fd = -1;
  self->build_id = g_strdup ("");
  stream.next_in = data->d_buf;
  stream.avail_in = data->d_size;
  for (gsize size = 1 << 16; result == LZMA_OK && size <= MAX_EMBEDDED_SIZE; size *= 2)
    {
      self->memory = g_realloc (self->memory, size);
      stream.next_out = (guint8 *) self->memory + stream.total_out;
      stream.avail_out = size - stream.total_out;
      result = lzma_code (&stream, LZMA_FINISH);
    }
  if (result == LZMA_STREAM_END)
    self->elf = elf_memory (self->memory, stream.total_out);
  lzma_end (&stream);
  return elf_kind (self->elf) == ELF_K_ELF ? g_steal_pointer (&self) : NULL;
}

void
plb_elf_file_close_fd (PlbElfFile *self)
{
  if (self != NULL && self->fd >= 0 && elf_cntl (self->elf, ELF_C_FDREAD) == 0)
    {
      close (self->fd);
      self->fd = -1;
    }
}

void
plb_elf_file_free (PlbElfFile *self)
{
  elf_end (self->elf);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self->memory);
  g_free (self->build_id);
  g_free (self);
}

Elf_Scn *
plb_elf_find_section (Elf *elf, const char *name)
{
  size_t names;

  if (elf_getshdrstrndx (elf, &names) != 0)
    return NULL;
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    {
      GElf_Shdr header;

      if (gelf_getshdr (section, &header) != NULL && header.sh_type != SHT_NOBITS
          && g_strcmp0 (elf_strptr (elf, names, header.sh_name), name) == 0)
        return section;
    }
  return NULL;
}

Elf_Data *
plb_elf_read_section (Elf_Scn *section)
{
  Elf_Data *data = section != NULL ? elf_getdata (section, NULL) : NULL;

  return data != NULL && data->d_buf != NULL && data->d_size > 0 ? data : NULL;
}

gboolean
plb_elf_has_code (Elf *elf)
{
  GElf_Phdr segment;
  GElf_Shdr header;

  /* Some tools leave a debug file's segments as they were, so its sections are asked first. */
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    if (gelf_getshdr (section, &header) != NULL && (header.sh_flags & SHF_EXECINSTR) != 0)
      return header.sh_type != SHT_NOBITS;
  for (int i = 0; gelf_getphdr (elf, i, &segment) != NULL; i++)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && segment.p_filesz > 0)
      return TRUE;
  return FALSE;
}

gboolean
plb_elf_has_dwarf (Elf *elf)
{
  return plb_elf_find_section (elf, ".debug_info") != NULL
         || plb_elf_find_section (elf, ".zdebug_info") != NULL;
}

const char *
plb_elf_get_alt_link (Elf *elf, char **out_build_id)
{
  Elf_Data *data = plb_elf_read_section (plb_elf_find_section (elf, ".gnu_debugaltlink"));
  const char *name = data != NULL ? data->d_buf : NULL;
  const char *end = data != NULL ? memchr (name, '\0', data->d_size) : NULL;

  if (end == NULL)
    return NULL;
  *out_build_id = plb_dup_hexadecimal (end + 1, name + data->d_size - (end + 1));
  return name;
}

static gboolean
translate (Elf *elf, gboolean is_offset, guint64 value, guint64 *out_value)
{
  GElf_Phdr segment;
  guint64 end = 0;
  gboolean is_emptied = FALSE;

  for (int i = 0; gelf_getphdr (elf, i, &segment) != NULL; i++)
    {
      if (segment.p_type != PT_LOAD)
        continue;

      /* Only a debug file has read-only segments that are not all there. A linker puts each at the first
       * offset after the one before that agrees with its address. */
      is_emptied |= (segment.p_flags & PF_W) == 0 && segment.p_filesz < segment.p_memsz;
      if (is_emptied && segment.p_align > 0)
        {
          segment.p_offset = end + (segment.p_vaddr - end) % segment.p_align;
          segment.p_filesz = segment.p_memsz;
        }
      end = segment.p_offset + segment.p_filesz;

      guint64 from = is_offset ? segment.p_offset : segment.p_vaddr;
      if (value >= from && value - from < segment.p_filesz)
        {
          *out_value = value - from + (is_offset ? segment.p_vaddr : segment.p_offset);
          return TRUE;
        }
      if (is_emptied && (segment.p_flags & PF_W) != 0)
        break;
    }
  return FALSE;
}

gboolean
plb_elf_offset_to_address (Elf *elf, guint64 offset, guint64 *out_address)
{
  return translate (elf, TRUE, offset, out_address);
}

gboolean
plb_elf_address_to_offset (Elf *elf, guint64 address, guint64 *out_offset)
{
  return translate (elf, FALSE, address, out_offset);
}
