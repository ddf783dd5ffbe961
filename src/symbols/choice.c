#include "config.h"

#include "symbols/choice.h"

#include <elfutils/libdwelf.h>
#include <glib/gi18n.h>
#include <lzma.h>

#include "symbols/elf-file.h"

static void
replace (char **text, const char *value)
{
  g_free (*text);
  *text = g_strdup (value);
}

static PlbDetail
judge_detail (Elf *elf)
{
  if (plb_elf_has_dwarf (elf))
    return PLB_DETAIL_LINES;
  return plb_elf_find_section (elf, ".symtab") != NULL || plb_elf_find_section (elf, ".gnu_debugdata") != NULL
             ? PLB_DETAIL_NAMES
             : PLB_DETAIL_EXPORTS;
}

static gboolean
has_same_text (Elf *a, Elf *b)
{
  Elf_Data *first = plb_elf_read_section (plb_elf_find_section (a, ".text"));
  Elf_Data *second = plb_elf_read_section (plb_elf_find_section (b, ".text"));

  return first != NULL && second != NULL && first->d_size == second->d_size
         && memcmp (first->d_buf, second->d_buf, first->d_size) == 0;
}

static gboolean
is_linked_from (Elf *code, Elf *debug)
{
  GElf_Word sum = 0;
  size_t size = 0;
  const char *bytes = elf_rawfile (debug, &size);

  return bytes != NULL && dwelf_elf_gnu_debuglink (code, &sum) != NULL
         && lzma_crc32 ((const guint8 *) bytes, size, 0) == sum;
}

/* Returns: (transfer full) (nullable): why @file is not the image's */
static char *
find_fault (PlbChoice *self, PlbElfFile *file, const char *origin)
{
  const PlbImage *image = self->image;

  if (*image->build_id != '\0')
    {
      if (g_str_equal (file->build_id, image->build_id))
        return NULL;
      if (*file->build_id == '\0')
        return g_strdup_printf (_ ("%s was refused: it has no build id, and the captured %s has %s."), origin,
                                image->name, image->build_id);
      return g_strdup_printf (_ ("%s was refused: its build id is %s, and the captured %s has %s."), origin,
                              file->build_id, image->name, image->build_id);
    }

  g_autoptr (PlbElfFile) code = plb_elf_file_open (self->code);
  if (code == NULL || (*code->build_id != '\0' && g_str_equal (code->build_id, file->build_id))
      || has_same_text (code->elf, file->elf) || is_linked_from (code->elf, file->elf))
    return NULL;
  return g_strdup_printf (_ ("%s was refused: %s has no build id, and the two files’ contents differ."),
                          origin, image->name);
}

PlbVerdict
plb_choice_offer (PlbChoice *self, const char *path, const char *origin, gboolean is_certain)
{
  g_autoptr (PlbElfFile) file = plb_elf_file_open (path);

  if (file == NULL)
    return PLB_OFFER_UNREADABLE;

  g_autofree char *fault = find_fault (self, file, origin);
  if (fault != NULL)
    {
      replace (&self->refusal, fault);
      return PLB_OFFER_WRONG;
    }

  PlbDetail detail = judge_detail (file->elf);
  if (self->code == NULL)
    {
      self->is_guess |= *self->image->build_id == '\0' && !is_certain;
      if (plb_elf_has_code (file->elf))
        self->code = g_strdup (path);
    }
  if (detail > self->detail)
    {
      self->detail = detail;
      replace (&self->debug, path);
      replace (&self->origin, origin);
    }
  return PLB_OFFER_RIGHT;
}

char *
plb_choice_dup_debug_link (const PlbChoice *self)
{
  g_autoptr (PlbElfFile) code = plb_elf_file_open (self->code);
  GElf_Word sum;
  const char *name = code != NULL ? dwelf_elf_gnu_debuglink (code->elf, &sum) : NULL;

  return name != NULL && *name != '\0' && strchr (name, '/') == NULL ? g_strdup (name) : NULL;
}

void
plb_choice_clear (PlbChoice *self)
{
  g_clear_pointer (&self->code, g_free);
  g_clear_pointer (&self->debug, g_free);
  g_clear_pointer (&self->origin, g_free);
  g_clear_pointer (&self->refusal, g_free);
}
