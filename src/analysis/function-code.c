#include "config.h"

#include <glib/gi18n.h>

#include "analysis/function-code-private.h"
#include "symbols/image-kind.h"
#include "symbols/problems.h"

/* Each copy takes a run of llvm-objdump, and a small function may be inlined in hundreds of places. */
#define MAX_COPIES 16
#define MAX_COPY_BYTES (1 << 20)
/* How much to show after a sampled instruction whose function's bounds are unknown. */
#define GLIMPSE_BYTES 64

/* A stretch of machine code: the function, a part that the compiler split off it, or a function that it was
 * inlined into. */
typedef struct
{
  guint64 start;
  guint64 end;
  guint64 weight;
  const char *host; /* nullable: as the capture names it; a stripped file here may use an alias */
} Copy;

const char *
plb_function_code_keep (PlbFunctionCode *self, const char *text)
{
  return g_string_chunk_insert_const (self->strings, text);
}

PlbWarning
plb_function_code_make_problem (PlbFunctionCode *self, const char *code, const char *fix, const char *format,
                                ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return (PlbWarning){ plb_function_code_keep (self, code), plb_function_code_keep (self, message),
                       plb_function_code_keep (self, fix) };
}

static int
compare_copies (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const Copy *) b)->weight, ((const Copy *) a)->weight);
}

static gboolean
lies_in_bounds (const PlbSymbol *symbol)
{
  return symbol->offset >= symbol->start && symbol->offset - symbol->start < symbol->size;
}

/* Returns: (transfer full) (element-type Copy): the hottest first */
static GArray *
find_copies (const GArray *spots)
{
  GArray *copies = g_array_new (FALSE, FALSE, sizeof (Copy));

  for (guint i = 0; i < spots->len; i++)
    {
      const PlbHotSpot *spot = &g_array_index (spots, PlbHotSpot, i);
      Copy *last = copies->len > 0 ? &g_array_index (copies, Copy, copies->len - 1) : NULL;
      gboolean is_bounded = lies_in_bounds (&spot->symbol) && spot->symbol.size <= MAX_COPY_BYTES;
      Copy copy = { is_bounded ? spot->symbol.start : spot->symbol.offset, 0, spot->total.weight };

      if (spot->symbol.n_frames > 0)
        copy.host = spot->symbol.frames[spot->symbol.n_frames - 1].function;
      copy.end = copy.start + (is_bounded ? spot->symbol.size : GLIMPSE_BYTES);
      if (last != NULL && spot->symbol.offset < last->end)
        {
          last->weight += copy.weight;
          last->end = MAX (last->end, MIN (copy.end, last->start + MAX_COPY_BYTES));
        }
      /* A call's offset is inside its instruction, so decoding cannot start there. */
      else if (is_bounded || spot->self.samples > 0)
        g_array_append_val (copies, copy);
    }
  g_array_sort (copies, compare_copies);
  return copies;
}

/* Returns: the index of the first spot at or after @offset */
static guint
find_spot (const GArray *spots, guint64 offset)
{
  guint low = 0;

  for (guint high = spots->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (spots, PlbHotSpot, middle).symbol.offset < offset)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Returns: (nullable): the innermost frame of the function */
static const PlbSourceFrame *
find_frame (PlbFunctionCode *self, const PlbSourceFrame *frames, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++)
    if (g_str_equal (frames[i].function, self->function->name))
      return &frames[i];
  return NULL;
}

static void
place (PlbFunctionCode *self, PlbCodeInstruction *row, const PlbSourceFrame *frames, guint n_frames)
{
  const PlbSourceFrame *own = find_frame (self, frames, n_frames);

  row->inlined = plb_function_code_keep (self, own != NULL && own != frames ? frames[0].function : "");
  row->file = plb_function_code_keep (self, own != NULL ? own->file : "");
  row->line = own != NULL ? own->line : 0;
}

/* What the capture stores of a sampled instruction counts for more than this computer's files, which may be
 * stripped. Returns: how many spots lie in it */
static guint
add_samples (PlbFunctionCode *self, PlbCodeInstruction *row, const PlbInstruction *instruction,
             const GArray *spots)
{
  guint n_spots = 0;

  for (guint i = find_spot (spots, instruction->offset); i < spots->len; i++, n_spots++)
    {
      const PlbHotSpot *spot = &g_array_index (spots, PlbHotSpot, i);

      if (spot->symbol.offset - instruction->offset >= instruction->size)
        break;
      place (self, row, spot->symbol.frames, spot->symbol.n_frames);
      row->file = plb_function_code_keep (self, spot->file);
      row->line = spot->line;
      row->self.samples += spot->self.samples;
      row->self.weight += spot->self.weight;
      /* A recursive call that is itself sampled is two spots in one stack. */
      row->total.samples = MIN (row->total.samples + spot->total.samples, spot->line_total.samples);
      row->total.weight = MIN (row->total.weight + spot->total.weight, spot->line_total.weight);
    }
  return n_spots;
}

/* Returns: how many spots they have */
static guint
add_instructions (PlbFunctionCode *self, const Copy *copy, const GArray *instructions, const GArray *spots)
{
  const char *host = plb_function_code_keep (self, copy->host != NULL ? copy->host : self->function->name);
  gboolean is_inlined = !g_str_equal (host, self->function->name);
  gboolean follows_gap = TRUE;
  guint n_spots = 0;

  for (guint i = 0; i < instructions->len; i++)
    {
      const PlbInstruction *instruction = &g_array_index (instructions, PlbInstruction, i);
      PlbCodeInstruction row = { instruction->address, .host = host, .follows_gap = follows_gap };

      place (self, &row, instruction->frames, instruction->n_frames);
      n_spots += add_samples (self, &row, instruction, spots);
      /* Of a function that this one was inlined into, the rest is left out. */
      follows_gap = is_inlined && row.total.samples == 0
                    && find_frame (self, instruction->frames, instruction->n_frames) == NULL;
      if (follows_gap)
        continue;
      row.text = plb_function_code_keep (self, instruction->text);
      g_array_append_val (self->instructions, row);
    }
  return n_spots;
}

static PlbWarning
disassemble (PlbFunctionCode *self, const GArray *spots, PlbDisassembler *disassembler,
             GCancellable *cancellable)
{
  g_autoptr (GArray) copies = find_copies (spots);
  guint n_shown = 0;

  if (self->function->image == NULL)
    return plb_function_code_make_problem (self, "code-no-image", _ ("Choose another function."),
                                           _ ("%s is not code in any file."), self->function->name);

  if (plb_image_has_only_names (self->function->image))
    return plb_problem_of_only_names ();

  for (guint i = 0; i < MIN (copies->len, MAX_COPIES); i++)
    {
      const Copy *copy = &g_array_index (copies, Copy, i);
      PlbWarning problem;
      const GArray *instructions = plb_disassembler_read (disassembler, self->function->image, copy->start,
                                                          copy->end - copy->start, cancellable, &problem);

      if (instructions == NULL)
        return plb_function_code_make_problem (self, problem.code, problem.fix, "%s", problem.message);
      n_shown += add_instructions (self, copy, instructions, spots);
    }
  if (n_shown >= spots->len)
    return PLB_NO_PROBLEM;

  guint n_missing = spots->len - n_shown;

  return plb_function_code_make_problem (
      self, "disassembly-partial",
      self->function->is_named ? _ ("Choose the function that they were inlined into, or a shorter range.")
                               : _ ("Add this image's symbols, which tell where its functions begin."),
      ngettext ("The instructions are missing for %u sampled place of %u.",
                "The instructions are missing for %u sampled places of %u.", n_missing),
      n_missing, spots->len);
}

/* A downloaded copy of an image is younger than the image, but no image is younger than its capture. */
static gint64
date_build (PlbFunctionCode *self, PlbDisassembler *disassembler, GCancellable *cancellable)
{
  const char *note = plb_capture_get_note (plb_profile_get_capture (self->profile), PLB_NOTE_DATE);
  g_autoptr (GDateTime) date = note != NULL ? g_date_time_new_from_iso8601 (note, NULL) : NULL;
  gint64 written_s = self->function->image != NULL
                         ? plb_disassembler_date_image (disassembler, self->function->image, cancellable)
                         : G_MAXINT64;

  return date != NULL ? MIN (written_s, g_date_time_to_unix (date)) : written_s;
}

static void
clear_file (gpointer data)
{
  PlbCodeFile *file = data;

  g_strfreev (file->text);
  g_array_unref (file->lines);
}

PlbFunctionCode *
plb_function_code_new (PlbProfile *profile, guint function, PlbDisassembler *disassembler,
                       const GArray *remaps, GCancellable *cancellable)
{
  PlbFunctionCode *self = g_atomic_rc_box_new0 (PlbFunctionCode);
  g_autoptr (GArray) spots = plb_profile_dup_spots (profile, function, cancellable);

  self->profile = g_object_ref (profile);
  self->function = plb_profile_get_function (profile, function);
  self->strings = g_string_chunk_new (4096);
  self->instructions = g_array_new (FALSE, FALSE, sizeof (PlbCodeInstruction));
  self->files = g_array_new (FALSE, FALSE, sizeof (PlbCodeFile));
  g_array_set_clear_func (self->files, clear_file);
  self->disassembly_problem = disassemble (self, spots, disassembler, cancellable);
  plb_function_code_add_source (self, spots, remaps, date_build (self, disassembler, cancellable));
  return self;
}

PlbFunctionCode *
plb_function_code_ref (PlbFunctionCode *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_code (gpointer data)
{
  PlbFunctionCode *self = data;

  g_array_unref (self->files);
  g_array_unref (self->instructions);
  g_string_chunk_free (self->strings);
  g_object_unref (self->profile);
}

void
plb_function_code_unref (PlbFunctionCode *self)
{
  g_atomic_rc_box_release_full (self, clear_code);
}
