#include "config.h"

#include "symbols/disassembler.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "symbols/demangle.h"
#include "symbols/elf-file.h"
#include "symbols/image-kind.h"
#include "symbols/objdump.h"
#include "symbols/problems.h"
#include "symbols/resolver.h"

struct PlbDisassembler
{
  PlbLocator *locator;
  /* Those of the last image, whose DWARF may have taken a while to read. All nullable. */
  const PlbImage *image;
  PlbElfFile *file;
  PlbResolver *resolver;

  /* The last result. */
  GArray *instructions;
  GPtrArray *frames;
  GStringChunk *texts;
};

PlbDisassembler *
plb_disassembler_new (PlbCapture *capture, const PlbSearch *search)
{
  PlbDisassembler *self = g_new0 (PlbDisassembler, 1);

  self->locator = plb_locator_new (capture, search);
  self->instructions = g_array_new (FALSE, FALSE, sizeof (PlbInstruction));
  self->frames = g_ptr_array_new_with_free_func (g_free);
  self->texts = g_string_chunk_new (4096);
  return self;
}

static void
close_image (PlbDisassembler *self)
{
  g_clear_pointer (&self->resolver, plb_resolver_free);
  g_clear_pointer (&self->file, plb_elf_file_free);
}

void
plb_disassembler_free (PlbDisassembler *self)
{
  close_image (self);
  plb_locator_free (self->locator);
  g_array_unref (self->instructions);
  g_ptr_array_unref (self->frames);
  g_string_chunk_free (self->texts);
  g_free (self);
}

/* llvm-objdump opens the file by its name, so check each time that it has not been rebuilt or removed. */
static gboolean
open_image (PlbDisassembler *self, const PlbImage *image, const PlbImageFiles *files)
{
  g_autoptr (PlbElfFile) file = plb_elf_file_open (files->code);

  if (file == NULL || (image->build_id[0] != '\0' && !g_str_equal (file->build_id, image->build_id)))
    return FALSE;
  if (image != self->image)
    {
      close_image (self);
      self->image = image;
      self->file = g_steal_pointer (&file);
      self->resolver = plb_resolver_new (image, files);
    }
  return TRUE;
}

static PlbWarning
explain_no_file (PlbDisassembler *self, const PlbImage *image, const PlbImageFiles *files)
{
  PlbImageKind kind = plb_image_get_kind (image);

  if (kind != PLB_IMAGE_KIND_FILE && kind != PLB_IMAGE_KIND_VDSO)
    return plb_problem_new (self->texts, "disassembly-not-a-file",
                            _ ("Only programs and libraries can be disassembled."),
                            _ ("The machine code of %s is not in a file."), image->name);
  if (g_str_equal (files->problem.code, "wrong-build-id"))
    return plb_problem_new (self->texts, "disassembly-no-file",
                            _ ("Add the folder of the build that was recorded."), "%s",
                            files->problem.message);
  return plb_problem_new (self->texts, "disassembly-no-file",
                          _ ("Download it from the device, or add a folder that holds it."),
                          _ ("The machine code of %s is not on this computer."), image->name);
}

/* llvm-objdump names a place after the nearest symbol that it knows, which in a stripped file may be any. */
static char *
dup_label (PlbDisassembler *self, const PlbAssemblyLine *line, const PlbSymbol *from)
{
  PlbSymbol to;
  guint64 offset;

  /* Its operand is only a page. */
  if (line->label == NULL || g_str_has_prefix (line->text, "adrp "))
    return NULL;
  if (!plb_elf_address_to_offset (self->file->elf, line->target, &offset)
      || !plb_resolver_find (self->resolver, offset, &to))
    return strpbrk (line->label, "+$") == NULL && line->label[0] != '.' ? plb_demangle (line->label) : NULL;

  const char *name = to.frames[to.n_frames - 1].function;

  if (to.size == 0 || offset == to.start)
    return g_strdup (name);
  return g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", to.start == from->start ? "" : name,
                          offset - to.start);
}

/* Takes @text. */
static const char *
keep (PlbDisassembler *self, char *text)
{
  g_autofree char *raw = text;
  g_autofree char *valid = g_utf8_make_valid (raw, -1);

  return g_string_chunk_insert_const (self->texts, valid);
}

static void
add_instruction (PlbDisassembler *self, const PlbAssemblyLine *line, guint64 offset, guint size)
{
  PlbSymbol symbol;

  plb_resolver_find (self->resolver, offset, &symbol);

  PlbSourceFrame *frames = g_new (PlbSourceFrame, symbol.n_frames);

  for (guint i = 0; i < symbol.n_frames; i++)
    frames[i] = (PlbSourceFrame){ keep (self, g_strdup (symbol.frames[i].function)),
                                  keep (self, g_strdup (symbol.frames[i].file)), symbol.frames[i].line };
  g_ptr_array_add (self->frames, frames);

  g_autofree char *label = dup_label (self, line, &symbol);
  char *text = label != NULL ? g_strdup_printf ("%s <%s>", line->text, label) : g_strdup (line->text);
  PlbInstruction instruction = { offset, line->address, size, keep (self, text), frames, symbol.n_frames };

  g_array_append_val (self->instructions, instruction);
}

static GArray *
run (PlbDisassembler *self, const char *program, PlbCodeSpan *span, guint64 offset, guint64 size,
     GCancellable *cancellable, GError **error)
{
  GElf_Ehdr header;
  PlbSymbol symbol;

  if (!plb_elf_offset_to_address (self->file->elf, offset, &span->start))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("the file has no code at that place"));
      return NULL;
    }
  span->end = span->start + size;
  span->machine = gelf_getehdr (self->file->elf, &header)->e_machine;
  /* Without a symbol to say: compilers for armv7 make Thumb code unless they are told otherwise. */
  span->is_thumb = plb_resolver_is_thumb (self->resolver, offset)
                   || !plb_resolver_find (self->resolver, offset, &symbol);
  return plb_objdump_run (program, span, cancellable, error);
}

const GArray *
plb_disassembler_read (PlbDisassembler *self, const PlbImage *image, guint64 offset, guint64 size,
                       GCancellable *cancellable, PlbWarning *out_problem)
{
  const PlbImageFiles *files = plb_locator_find (self->locator, image, cancellable);
  g_autofree char *program = plb_objdump_find ();
  PlbCodeSpan span = { files->code };
  g_autoptr (GArray) lines = NULL;
  g_autoptr (GError) error = NULL;

  g_array_set_size (self->instructions, 0);
  g_ptr_array_set_size (self->frames, 0);
  g_string_chunk_clear (self->texts);
  if (!open_image (self, image, files))
    *out_problem = explain_no_file (self, image, files);
  else if (program == NULL)
    *out_problem
        = (PlbWarning){ "disassembler-missing", _ ("Disassembly needs llvm-objdump, which is not installed."),
                        _ ("Install the package “llvm”.") };
  else if ((lines = run (self, program, &span, offset, size, cancellable, &error)) == NULL)
    *out_problem = plb_problem_new (
        self->texts, "disassembly-failed", _ ("Check that the file is whole, and has its section headers."),
        _ ("llvm-objdump could not disassemble %s: %s."), image->name, error->message);
  if (lines == NULL)
    return NULL;

  for (guint i = 0; i < lines->len; i++)
    {
      const PlbAssemblyLine *line = &g_array_index (lines, PlbAssemblyLine, i);
      guint64 next = i + 1 < lines->len ? MIN (line[1].address, span.end) : span.end;

      if (line->address >= span.start && line->address < span.end)
        add_instruction (self, line, offset + (line->address - span.start), next - line->address);
    }
  return self->instructions;
}

gint64
plb_disassembler_date_image (PlbDisassembler *self, const PlbImage *image, GCancellable *cancellable)
{
  const PlbImageFiles *files = plb_locator_find (self->locator, image, cancellable);
  const char *paths[] = { files->code, files->debug };
  gint64 written_s = G_MAXINT64;
  GStatBuf status;

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    if (paths[i] != NULL && g_stat (paths[i], &status) == 0)
      written_s = MIN (written_s, status.st_mtime);
  return written_s;
}
