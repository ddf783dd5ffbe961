#include "config.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "analysis/function-code-private.h"
#include "symbols/image-kind.h"
#include "symbols/problems.h"

/* A function has one file, or a few that it includes; a capture could name thousands. */
#define MAX_FILES 64

typedef struct
{
  const char *file; /* kept, so equal names are one pointer */
  PlbCodeLine line;
} Mention;

static int
compare_mentions (gconstpointer a, gconstpointer b)
{
  const Mention *first = a;
  const Mention *second = b;

  return first->file != second->file ? strcmp (first->file, second->file)
                                     : PLB_COMPARE (first->line.number, second->line.number);
}

/* Returns: (transfer full) (element-type Mention): by file and line */
static GArray *
gather_mentions (PlbFunctionCode *self, const GArray *spots)
{
  GArray *mentions = g_array_new (FALSE, FALSE, sizeof (Mention));

  for (guint i = 0; i < spots->len; i++)
    {
      const PlbHotSpot *spot = &g_array_index (spots, PlbHotSpot, i);
      Mention mention
          = { plb_function_code_keep (self, spot->file), { spot->line, spot->self, spot->line_total } };

      g_array_append_val (mentions, mention);
    }
  for (guint i = 0; i < self->instructions->len; i++)
    {
      const PlbCodeInstruction *instruction = &g_array_index (self->instructions, PlbCodeInstruction, i);
      Mention mention = { instruction->file, { instruction->line } };

      g_array_append_val (mentions, mention);
    }
  g_array_sort (mentions, compare_mentions);
  return mentions;
}

static void
add_mention (PlbFunctionCode *self, const Mention *mention)
{
  if (self->files->len == 0
      || g_array_index (self->files, PlbCodeFile, self->files->len - 1).name != mention->file)
    {
      PlbCodeFile file = { mention->file, .lines = g_array_new (FALSE, FALSE, sizeof (PlbCodeLine)) };

      g_array_append_val (self->files, file);
    }

  GArray *lines = g_array_index (self->files, PlbCodeFile, self->files->len - 1).lines;
  PlbCodeLine *last = lines->len > 0 ? &g_array_index (lines, PlbCodeLine, lines->len - 1) : NULL;

  if (last == NULL || last->number != mention->line.number)
    {
      g_array_append_val (lines, mention->line);
      return;
    }
  last->self.samples += mention->line.self.samples;
  last->self.weight += mention->line.self.weight;
  if (mention->line.total.samples > 0)
    last->total = mention->line.total;
}

static guint64
peak_of (const PlbCodeFile *file)
{
  guint64 peak = 0;

  for (guint i = 0; i < file->lines->len; i++)
    peak = MAX (peak, g_array_index (file->lines, PlbCodeLine, i).total.weight);
  return peak;
}

static int
compare_files (gconstpointer a, gconstpointer b)
{
  guint64 first = peak_of (a);
  guint64 second = peak_of (b);

  return PLB_COMPARE (second, first);
}

static PlbWarning
read_file (PlbFunctionCode *self, PlbCodeFile *file, const GArray *remaps, gint64 built_s)
{
  const char *same_version = _ ("Use the version that the program was built from, or record it again.");
  g_autofree char *path = plb_source_find (file->name, remaps);
  g_autofree char *shown = path != NULL ? g_filename_display_name (path) : NULL;
  g_autoptr (GError) error = NULL;
  GStatBuf status;

  if (path == NULL)
    return plb_function_code_make_problem (self, "source-missing",
                                           _ ("Give its folder: Locate Source in the app, or --source-dir."),
                                           _ ("%s is not on this computer."), file->name);

  file->path = plb_function_code_keep (self, path);
  file->text = plb_source_read (path, &error);
  if (file->text == NULL)
    return plb_function_code_make_problem (self, "source-unreadable",
                                           _ ("Make it readable, or point to another copy."),
                                           _ ("Could not read %s: %s."), shown, error->message);

  file->n_text_lines = g_strv_length (file->text);
  if (g_array_index (file->lines, PlbCodeLine, file->lines->len - 1).number > file->n_text_lines)
    return plb_function_code_make_problem (self, "source-differs", same_version,
                                           _ ("%s is shorter than the file that was compiled."), shown);
  if (g_stat (path, &status) == 0 && status.st_mtime > built_s)
    return plb_function_code_make_problem (self, "source-newer", same_version,
                                           _ ("%s is newer than the program, so its lines may have moved."),
                                           shown);
  return PLB_NO_PROBLEM;
}

static PlbWarning
explain_no_lines (PlbFunctionCode *self)
{
  if (self->function->image == NULL)
    return self->disassembly_problem;
  if (plb_image_has_only_names (self->function->image))
    return plb_problem_of_only_names ();
  return plb_function_code_make_problem (
      self, "source-no-lines", _ ("Build it with -g, and add the unstripped file's symbols to the capture."),
      _ ("The capture has no line numbers for this part of %s."), self->function->image->name);
}

void
plb_function_code_add_source (PlbFunctionCode *self, const GArray *spots, const GArray *remaps,
                              gint64 built_s)
{
  g_autoptr (GArray) mentions = gather_mentions (self, spots);

  for (guint i = 0; i < mentions->len; i++)
    {
      const Mention *mention = &g_array_index (mentions, Mention, i);

      if (mention->file[0] != '\0' && mention->line.number > 0)
        add_mention (self, mention);
    }
  g_array_sort (self->files, compare_files);
  /* With lines from this computer's files alone, every line would seem to have no samples. */
  if (self->files->len > 0 && peak_of (&g_array_index (self->files, PlbCodeFile, 0)) == 0)
    g_array_set_size (self->files, 0);
  g_array_set_size (self->files, MIN (self->files->len, MAX_FILES));

  for (guint i = 0; i < self->files->len; i++)
    {
      PlbCodeFile *file = &g_array_index (self->files, PlbCodeFile, i);

      file->problem = read_file (self, file, remaps, built_s);
    }
  self->source_problem = self->files->len > 0 ? PLB_NO_PROBLEM : explain_no_lines (self);
}
