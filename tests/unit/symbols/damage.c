/* An image comes from a device or a colleague, so no byte of it can be trusted. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "capture/files.h"
#include "symbols/choice.h"
#include "symbols/elf-file.h"
#include "symbols/resolver.h"

typedef struct
{
  guint n_named;
  guint n_inlined;
} Tally;

typedef struct
{
  int start;
  int end;
} Part;

static Tally
resolve_text (const char *path, const GElf_Shdr *text)
{
  const PlbImage image = { "/lib.so", "", "lib.so" };
  g_auto (PlbChoice) choice = { &image };
  Tally tally = { 0 };

  plb_choice_offer (&choice, path, path, TRUE);
  plb_choice_offer (&choice, path, path, FALSE);
  g_free (plb_choice_dup_debug_link (&choice));

  g_autoptr (PlbResolver) resolver = plb_resolver_new (&image, &(PlbImageFiles){ choice.code, choice.debug });
  for (guint64 offset = text->sh_offset; offset < text->sh_offset + text->sh_size; offset += 61)
    {
      PlbSymbol symbol;

      if (!plb_resolver_find (resolver, offset, &symbol))
        continue;
      g_assert_cmpuint (symbol.n_frames, >, 0);
      g_assert_cmpuint (symbol.start, <=, offset);
      g_assert_true (symbol.size == 0 || offset - symbol.start < symbol.size);
      for (guint i = 0; i < symbol.n_frames; i++)
        g_assert_cmpuint (strlen (symbol.frames[i].function) + strlen (symbol.frames[i].file), <, 1 << 20);
      tally.n_named++;
      tally.n_inlined += symbol.n_frames > 1;
    }
  return tally;
}

/* Returns: a part of the file: its own header, its tables of headers, or a section */
static Part
choose_part (Elf *elf, GRand *random)
{
  GElf_Ehdr file;
  GElf_Shdr section;

  gelf_getehdr (elf, &file);

  int index = g_rand_int_range (random, -4, file.e_shnum);
  if (index > 0 && gelf_getshdr (elf_getscn (elf, (gsize) index), &section) != NULL
      && section.sh_type != SHT_NOBITS && section.sh_size > 0)
    return (Part){ (int) section.sh_offset, (int) (section.sh_offset + section.sh_size) };
  if (index == 0)
    return (Part){ SELFMAG, (int) file.e_phoff + (int) file.e_phnum * file.e_phentsize };
  return (Part){ (int) file.e_shoff, (int) file.e_shoff + (int) file.e_shnum * file.e_shentsize };
}

static void
test_damaged_files_give_sound_answers (void)
{
  g_autofree char *source = g_test_build_filename (G_TEST_BUILT, "unit", "symbols", "libto-damage.so", NULL);
  g_autoptr (PlbElfFile) whole = plb_elf_file_open (source);
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp ("plumbline-damage-XXXXXX", &path, NULL);
  size_t size;
  const char *bytes = elf_rawfile (whole->elf, &size);
  GElf_Shdr text;
  guint n_spoilt = 0;

  gelf_getshdr (plb_elf_find_section (whole->elf, ".text"), &text);

  Tally sound = resolve_text (source, &text);
  g_assert_cmpuint (sound.n_inlined, >, 5);
  for (guint round = 0; round < (g_test_thorough () ? 50000 : 300); round++)
    {
      g_autofree guint8 *copy = g_memdup2 (bytes, size);

      for (int n_parts = g_rand_int_range (random, 1, 5); n_parts > 0; n_parts--)
        {
          Part part = choose_part (whole->elf, random);

          for (int n_bytes = g_rand_int_range (random, 1, 12); n_bytes > 0; n_bytes--)
            copy[g_rand_int_range (random, part.start, part.end)]
                = g_rand_boolean (random) ? (guint8) g_rand_int (random) : (guint8) -g_rand_boolean (random);
        }
      g_assert_true (plb_write_at (fd, copy, size, 0));
      if (round % 16 == 0)
        g_assert_no_errno (ftruncate (fd, g_rand_int_range (random, 0, (int) size)));

      Tally tally = resolve_text (path, &text);
      n_spoilt += tally.n_named != sound.n_named || tally.n_inlined != sound.n_inlined;
    }
  g_assert_cmpuint (n_spoilt, >, 30);
  close (fd);
  g_unlink (path);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/symbols/damaged-files-give-sound-answers", test_damaged_files_give_sound_answers);
  return g_test_run ();
}
