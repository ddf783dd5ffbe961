#include "core/build-id.h"

#include <elf.h>
#include <stdio.h>
#include <sys/auxv.h>

#define MAX_SEGMENTS 64
#define MAX_NOTES_SIZE 4096
#define NOTE_HEADER_SIZE 12

static uint64_t
round_up (uint64_t size, uint64_t alignment)
{
  return (size + alignment - 1) & ~(alignment - 1);
}

static void
search_notes (const uint8_t *notes, size_t size, uint64_t alignment, char *out)
{
  for (uint64_t at = 0; at + NOTE_HEADER_SIZE <= size;)
    {
      const uint8_t *note = notes + at;
      uint64_t name_size = plb_load_le (note, 4);
      uint64_t id_size = plb_load_le (note + 4, 4);
      uint64_t id_at = round_up (at + NOTE_HEADER_SIZE + name_size, alignment);

      if (id_at + id_size <= size && id_size <= PLB_BUILD_ID_SIZE / 2 && name_size == sizeof "GNU"
          && plb_load_le (note + 8, 4) == NT_GNU_BUILD_ID && memcmp (note + NOTE_HEADER_SIZE, "GNU", 4) == 0)
        {
          for (size_t i = 0; i < id_size; i++)
            snprintf (out + 2 * i, 3, "%02x", notes[id_at + i]);
          return;
        }
      at = round_up (id_at + id_size, alignment);
    }
}

bool
plb_build_id_read (PlbReadFunc read, void *user_data, uint64_t start, char out[PLB_BUILD_ID_SIZE])
{
  uint8_t header[sizeof (Elf64_Ehdr)];
  uint8_t segments[MAX_SEGMENTS * sizeof (Elf64_Phdr)];
  uint8_t notes[MAX_NOTES_SIZE];

  out[0] = '\0';
  if (!read (start, header, sizeof header, user_data) || memcmp (header, ELFMAG, SELFMAG) != 0)
    return false;

  bool is_64 = header[EI_CLASS] == ELFCLASS64;
  size_t step = is_64 ? sizeof (Elf64_Phdr) : sizeof (Elf32_Phdr);
  size_t count = (size_t) PLB_MIN (PLB_ELF_FIELD (header, is_64, Ehdr, e_phnum), MAX_SEGMENTS);

  if (!read (start + PLB_ELF_FIELD (header, is_64, Ehdr, e_phoff), segments, count * step, user_data))
    return true;
  for (const uint8_t *segment = segments; segment < segments + count * step && out[0] == '\0';
       segment += step)
    {
      size_t size = (size_t) PLB_MIN (PLB_ELF_FIELD (segment, is_64, Phdr, p_filesz), sizeof notes);

      if (PLB_ELF_FIELD (segment, is_64, Phdr, p_type) == PT_NOTE
          && read (start + PLB_ELF_FIELD (segment, is_64, Phdr, p_offset), notes, size, user_data))
        search_notes (notes, size, PLB_ELF_FIELD (segment, is_64, Phdr, p_align) == 8 ? 8 : 4, out);
    }
  return true;
}

static bool
read_memory (uint64_t offset, void *out, size_t size, void *base)
{
  memcpy (out, (const uint8_t *) base + offset, size);
  return true;
}

void
plb_build_id_read_vdso (char out[PLB_BUILD_ID_SIZE])
{
  void *base = (void *) getauxval (AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */

  out[0] = '\0';
  if (base != NULL)
    plb_build_id_read (read_memory, base, 0, out);
}
