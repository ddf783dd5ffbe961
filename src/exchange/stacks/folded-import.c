/* What a count becomes depends on the sum of them all, so the lines wait in a sorter until the file ends. */
#include "config.h"

#include <glib/gi18n.h>

#include "analysis/profile.h"
#include "capture/sample-block.h"
#include "exchange/builder/sorter.h"
#include "exchange/csv/text-input.h"
#include "exchange/formats.h"
#include "exchange/stacks/folded.h"

#define MAX_LINE_SIZE (16u << 20)
#define READ_SIZE (64u << 10)
#define WAITING_SIZE (32u << 20)
/* Counts that add up to more are seldom samples: they are nanoseconds, cycles or bytes. */
#define MAX_SAMPLES 5000000
#define MAX_FRAMES 250000000
#define SAMPLES_PER_CHECK 65536

typedef struct
{
  PlbBuilder *builder;
  PlbSorter *waiting;
  GError *error;
  GArray *frames;
  PlbBuffer record;

  guint64 n_lines;
  guint64 n_differences;
  guint64 n_bad_lines;
  guint64 first_bad_line;
  guint64 line_number;
  gboolean has_fractions;
  /* Doubles cannot overflow. */
  double n_samples;
  double n_frames;
  const char *event;
  guint64 n_added;
} Import;

/* Takes off a mark such as "_[k]". @outer: the caller's image. Returns: (nullable): the function's */
static const char *
take_mark (char *name, const char *outer)
{
  gsize length = strlen (name);
  char *mark = length > 4 ? name + length - 4 : NULL;

  /* async-profiler has 0 for interpreted code, and 1 for that of the quick compiler. */
  if (mark == NULL || mark[0] != '_' || mark[1] != '[' || strchr ("kji01", mark[2]) == NULL || mark[3] != ']')
    return NULL;
  *mark = '\0';
  return mark[2] == 'k' ? PLB_IMAGE_KERNEL : mark[2] == 'i' ? outer : PLB_FOLDED_JIT_IMAGE;
}

/* Sets the frames, outermost first. */
static void
read_stack (Import *self, char *stack)
{
  const char *image = NULL;

  g_array_set_size (self->frames, 0);
  for (char *name; (name = strsep (&stack, ";")) != NULL;)
    if (*name != '\0')
      {
        image = take_mark (g_strstrip (name), image);

        guint64 frame = plb_builder_get_named_frame (
            self->builder, image, &(PlbSourceFrame){ *name != '\0' ? name : PLB_UNKNOWN_FUNCTION });
        g_array_append_val (self->frames, frame);
      }
}

static void
take_stack (Import *self, const PlbFoldedLine *line)
{
  read_stack (self, line->stack);

  /* With one frame more than it can hold, the capture marks the stack as cut off. */
  guint depth = MIN (self->frames->len, PLB_MAX_STACK_DEPTH);
  plb_buffer_reset (&self->record);
  plb_buffer_put_signed (&self->record, line->count);
  plb_buffer_put_signed (&self->record, line->millionths);
  plb_buffer_put_varint (&self->record, depth);
  if (depth > 0)
    plb_buffer_put_deltas (&self->record, &g_array_index (self->frames, guint64, self->frames->len - depth),
                           depth);
  plb_sorter_add (self->waiting, 0, &self->record, &self->error);

  self->has_fractions |= line->has_fraction;
  self->n_samples += (double) line->count;
  self->n_frames += (double) line->count * depth;
}

/* Returns: FALSE if it is neither a stack nor blank */
static gboolean
take_line (Import *self, char *text, gsize size)
{
  PlbFoldedLine line;
  PlbFoldedKind kind = plb_folded_parse_line (text, size, &line);

  if (kind == PLB_FOLDED_STACK)
    {
      self->n_lines++;
      self->n_differences += line.has_two_counts;
      if (line.millionths > 0 && self->error == NULL)
        take_stack (self, &line);
    }
  return kind != PLB_FOLDED_OTHER;
}

/* Leaves the unfinished last line in @text. @from: what is before this has no line end */
static void
take_lines (Import *self, GString *text, gsize from)
{
  gsize start = 0;

  for (gsize at = from; at < text->len; at++)
    if (text->str[at] == '\n' || text->str[at] == '\r')
      {
        gboolean ends_line = text->str[at] == '\n';

        if (!take_line (self, text->str + start, at - start) && self->n_bad_lines++ == 0)
          self->first_bad_line = self->line_number + 1;
        self->line_number += ends_line;
        start = at + 1;
      }
  g_string_erase (text, 0, (gssize) start);
}

static gboolean
read_lines (Import *self, PlbInput *input, GError **error)
{
  g_autoptr (PlbTextInput) decoder = plb_text_input_new (input);
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize count = 1; count > 0 && self->error == NULL && plb_builder_check (self->builder, &self->error);)
    {
      gsize from = text->len;

      count
          = plb_text_input_read (decoder, g_string_set_size (text, from + READ_SIZE)->str + from, READ_SIZE);
      take_lines (self, g_string_truncate (text, from + count), from);
      if (text->len > MAX_LINE_SIZE)
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                               _ ("It has a line of over 16 MiB. Put each stack on a line of its own."));
          return FALSE;
        }
    }

  /* Without a line end, a count is taken to be whole unless the file is known to be cut. */
  if (plb_text_input_is_cut (decoder) || !take_line (self, text->str, text->len))
    plb_builder_mark_cut (self->builder, _ ("The file ends in the middle of a line."));
  return plb_text_input_check (decoder, error);
}

static gboolean
choose_event (Import *self, GError **error)
{
  if (self->n_lines > 1 && self->n_differences == self->n_lines)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("It is a differential profile, with two counts on each line. Import the two "
                              "files that it was made from, or keep one count: sed -E 's/ [^ ]+$//' FILE"));
      return FALSE;
    }
  if (self->n_samples * (self->has_fractions ? 1e6 : 1) >= 0x1p62)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("Its counts are too large to add up. Give them in a larger unit."));
      return FALSE;
    }
  /* Such as decimal commas, which would leave only the lines that happen to be whole numbers. */
  if (self->n_bad_lines > self->n_lines)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                   _ ("Line %llu, like most, does not end in a count. Write each as in “main;draw 12” or "
                      "“main;draw 1.5”."),
                   (unsigned long long) self->first_bad_line);
      return FALSE;
    }

  if (self->has_fractions)
    {
      self->event = PLB_FOLDED_MILLIONTHS;
      plb_builder_warn (self->builder, "import-counts-weighed",
                        _ ("The counts have decimals, so each line became one sample, which weighs its count "
                           "in millionths."),
                        _ ("Go by the percentages and weights, not by the number of samples."));
    }
  else if (self->n_samples > (double) self->n_lines
           && (self->n_samples > MAX_SAMPLES || self->n_frames > MAX_FRAMES))
    {
      self->event = PLB_FOLDED_COUNTS;
      plb_builder_warn (
          self->builder, "import-counts-weighed",
          _ ("The counts are too large to be stored one by one, so each line became one sample, "
             "which weighs its count."),
          _ ("Go by the percentages and weights, not by the number of samples."));
    }
  return TRUE;
}

static gboolean
add_samples (gint64 time_ns, PlbCursor in, gpointer user_data)
{
  Import *self = user_data;
  gint64 count = plb_cursor_signed (&in);
  gint64 millionths = plb_cursor_signed (&in);
  guint depth = (guint) plb_cursor_varint (&in);
  gint64 *frames = (gint64 *) g_array_set_size (self->frames, depth)->data;
  PlbSample sample
      = { .core = -1, .event = self->event, .weight = 1, .stack = { (guint64 *) frames, depth } };

  for (gint64 frame = 0; depth > 0; depth--)
    frames[depth - 1] = frame = plb_wrapping_add (frame, plb_cursor_signed (&in));
  if (!g_str_equal (self->event, PLB_FOLDED_SAMPLES))
    {
      sample.weight = (guint64) (self->has_fractions ? millionths : count);
      count = 1;
    }

  while (count-- > 0)
    {
      plb_builder_add_sample (self->builder, &sample);
      if (++self->n_added % SAMPLES_PER_CHECK == 0 && !plb_builder_check (self->builder, NULL))
        return FALSE;
    }
  return TRUE;
}

static gboolean
run (Import *self, PlbInput *input, GError **error)
{
  if (!read_lines (self, input, error))
    return FALSE;
  if (self->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&self->error));
      return FALSE;
    }
  if (!choose_event (self, error))
    return FALSE;

  plb_builder_skip (self->builder, _ ("lines that do not end in a count"), self->n_bad_lines);
  plb_builder_warn (
      self->builder, "import-no-times",
      _ ("Folded stacks have no times or threads, so all the samples are at one instant."),
      _ ("Use Functions, Call Paths and the flame graph. For a timeline, open the profiler's own "
         "file."));
  return plb_sorter_drain (self->waiting, G_MAXINT64, add_samples, self, error)
         && plb_builder_check (self->builder, error);
}

static gboolean
read_folded (PlbInput *input, PlbBuilder *builder, GError **error)
{
  g_autoptr (PlbSorter) waiting = plb_sorter_new (WAITING_SIZE);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint64));
  Import self = { builder, waiting, .frames = frames, .event = PLB_FOLDED_SAMPLES };
  gboolean ok = run (&self, input, error);

  plb_buffer_clear (&self.record);
  g_clear_error (&self.error);
  return ok;
}

const PlbImporter plb_folded_importer
    = { "folded", N_ ("Folded stacks"), plb_folded_recognises, read_folded };
