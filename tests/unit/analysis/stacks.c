#include "unit/analysis/stacks.h"

#include <stdlib.h>

#include "analysis/views.h"
#include "capture/edits.h"

#define BASE 0x400000
#define INSTRUCTION_SIZE 16

static guint64
find_address (GPtrArray *frames, const char *frame)
{
  guint index = frames->len;

  if (g_str_equal (frame, "~") || g_str_equal (frame, "!"))
    return *frame == '~' ? PLB_FRAME_CUT_OFF : 1;
  if (!g_ptr_array_find_with_equal_func (frames, frame, g_str_equal, &index))
    g_ptr_array_add (frames, g_strdup (frame));
  return BASE + (guint64) index * INSTRUCTION_SIZE;
}

static void
add_line (Tape *tape, GPtrArray *frames, const char *line, gint64 *time_ns)
{
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  g_auto (GStrv) names = g_strsplit (words[0], ";", -1);
  guint depth = g_strv_length (names);
  g_autofree guint64 *addresses = g_new0 (guint64, depth);
  guint32 thread = words[2] != NULL ? (guint32) g_ascii_strtoull (words[2], NULL, 10) : 1;

  for (guint i = 0; i < depth; i++)
    addresses[depth - 1 - i] = find_address (frames, names[i]);
  for (guint64 left = g_ascii_strtoull (words[1], NULL, 10); left > 0; left--, *time_ns += STACKS_STEP_NS)
    plb_event_encoder_add_sample (
        tape->events,
        &(PlbSample){
            1, 1 + thread, 0, TAPE_ZERO_NS + *time_ns, "cpu-clock", STACKS_WEIGHT, { addresses, depth } });
  tape_add_events (tape, PLB_CHUNK_SAMPLES);
}

static void
add_symbol (PlbSymbolTable *table, guint index, const char *frame)
{
  g_auto (GStrv) parts = g_strsplit (frame, "+", -1);
  guint count = g_strv_length (parts);
  g_autofree PlbSourceFrame *sources = g_new0 (PlbSourceFrame, count);
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < count; i++)
    {
      char *colon = strchr (parts[i], ':');

      if (colon != NULL)
        *colon = '\0';
      g_ptr_array_add (files, colon != NULL ? g_strconcat (parts[i], ".c", NULL) : g_strdup (""));
      sources[count - 1 - i]
          = (PlbSourceFrame){ parts[i], files->pdata[i],
                              colon != NULL ? (guint) g_ascii_strtoull (colon + 1, NULL, 10) : 0 };
    }
  plb_symbol_table_add (
      table, &(PlbSymbol){ (guint64) index * INSTRUCTION_SIZE, .frames = sources, .n_frames = count });
}

Tape *
stacks_record (const char *const *lines)
{
  Tape *tape = tape_new ();
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PlbSymbolTable) table = plb_symbol_table_new ();
  PlbCapture *capture = plb_sink_get_capture (tape->sink);
  gint64 time_ns = 0;

  tape_define (tape, 1, PLB_TRACK_SAMPLES, PLB_SAMPLES_ID);
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_OWNER, .owner = { 1, 0, 101, 0, "app" } });
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_OWNER, .owner = { 2, 1, 101, 101, "main" } });
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_OWNER, .owner = { 3, 1, 101, 102, "worker" } });
  tape_add_record (
      tape, (PlbRecord){ PLB_RECORD_MAPPING, .mapping = { 1, 0, 0, BASE, 1 << 24, 0, "/bin/app", "ab" } });
  for (; *lines != NULL; lines++)
    add_line (tape, frames, *lines, &time_ns);
  tape_close (tape, time_ns);

  for (guint i = 0; i < frames->len; i++)
    if (!g_str_equal (frames->pdata[i], "?"))
      add_symbol (table, i, frames->pdata[i]);

  PlbImageState state
      = { plb_capture_resolve_frame (capture, G_GUINT64_CONSTANT (1) << 32 | 2, 0, BASE).image,
          PLB_DETAIL_LINES };
  plb_capture_set_symbols (capture, &state, table);
  g_assert_true (plb_capture_save_edits (capture, tape->path, NULL));
  return tape;
}

PlbProfile *
stacks_profile (const char *const *lines)
{
  g_autoptr (Tape) tape = stacks_record (lines);
  g_autoptr (PlbCapture) capture = tape_get (tape, TAPE_INDEXED);

  return plb_profile_new (capture, PLB_WHOLE_CAPTURE, NULL, NULL);
}
