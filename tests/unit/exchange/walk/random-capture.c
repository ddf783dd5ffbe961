#include "unit/exchange/walk/random-capture.h"

#include "capture/edits.h"
#include "format/copies.h"

#define AT(ns) (TAPE_ZERO_NS + (ns))
#define CODE 0x10000

enum
{
  GAUGE = 1,
  COUNT,
  WORK,
  OTHER_WORK,
  LOG,
  STACKS,
};

static void
define (Tape *tape)
{
  tape_define (tape, GAUGE, PLB_TRACK_GAUGE, "gauge");
  tape_define (tape, COUNT, PLB_TRACK_ACCUMULATING, "count");
  tape_define (tape, WORK, PLB_TRACK_SLICES, "work");
  tape_define (tape, OTHER_WORK, PLB_TRACK_SLICES, "other");
  tape_define (tape, LOG, PLB_TRACK_LOG, "log");
  tape_define (tape, STACKS, PLB_TRACK_SAMPLES, PLB_SAMPLES_ID);
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_OWNER, .owner = { 1, 0, 40, 0, "game" } });
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_OWNER, .owner = { 2, 1, 40, 40, "main" } });
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_OWNER, .owner = { 3, 1, 40, 41, "render" } });
  for (int i = 0; i < 4; i++)
    {
      char path[] = { '/', (char) ('a' + i), '\0' };

      tape_add_record (
          tape, (PlbRecord){ PLB_RECORD_MAPPING, .mapping = { 1, AT (0), 0, CODE + 2 * i, 2, 0, path } });
    }
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_CLOCKS, .clocks = { AT (0), 5, 6, 7 } });
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_WARNING, .warning = { "odd", "It is odd.", "Fix it." } });
  tape_add_record (tape,
                   (PlbRecord){ PLB_RECORD_LOSS, .loss = { AT (1000), AT (1100), STACKS, .samples = 50 } });
  tape_add_record (tape, (PlbRecord){ PLB_RECORD_EXIT, .exit = { AT (2900), TRUE, 3 } });
}

static void
add_points (Tape *tape, GRand *rand, guint32 track)
{
  PlbSeries series = { track };

  plb_series_add_gap (&series, AT (20));
  for (gint64 time_ns = 21; time_ns < RANDOM_END_NS - 100;
       time_ns += g_rand_int_range (rand, 1, time_ns < 1600 ? 2 : 12))
    if (g_rand_int_range (rand, 0, 10) == 0)
      plb_series_add_gap (&series, AT (time_ns));
    else
      plb_series_add_int (&series, AT (time_ns), g_rand_int_range (rand, 0, 1000));
  tape_add_series (tape, &(PlbSeries *){ &series }, 1);
  plb_series_clear (&series);
}

static void
add_slices (Tape *tape, GRand *rand)
{
  for (guint64 i = 1; i <= 400; i++)
    {
      g_autofree char *name = g_strdup_printf (i % 50 == 0 ? "bad \xff %u" : "s%u", (guint) i % 37);
      const PlbArgument arguments[] = { { "i", PLB_ARGUMENT_INT, .integer = (gint64) i },
                                        { "d", PLB_ARGUMENT_DOUBLE, .real = 0.5 },
                                        { "s", PLB_ARGUMENT_STRING, .string = name } };
      gint64 start_ns = 10 * g_rand_int_range (rand, 0, 270);
      gint64 length_ns = 10 * g_rand_int_range (rand, 0, i % 7 == 0 ? 30 : 3);
      PlbSlice slice = { WORK + i % 2,
                         i % 3 == 0 ? PLB_SLICE_BEGIN : PLB_SLICE_WHOLE,
                         i,
                         AT (start_ns),
                         i % 3 == 0 ? 0 : length_ns,
                         name,
                         arguments,
                         i % 4,
                         &i,
                         i % 5 == 0,
                         { &i, i % 11 == 0 } };

      plb_event_encoder_add_slice (tape->events, &slice);
      if (i % 40 == 0 || i % 27 == 0)
        tape_add_events (tape, PLB_CHUNK_SLICES);
      if (slice.phase == PLB_SLICE_BEGIN && i % 75 != 0)
        plb_event_encoder_add_slice (tape->events,
                                     &(PlbSlice){ slice.track, PLB_SLICE_END, i, AT (start_ns + length_ns) });
    }
  tape_add_events (tape, PLB_CHUNK_SLICES);
}

static void
add_lines (Tape *tape, GRand *rand)
{
  for (int i = 0; i < 100; i++)
    plb_event_encoder_add_log (tape->events, &(PlbLogLine){ LOG, AT (10 * g_rand_int_range (rand, 0, 290)),
                                                            PLB_LOG_INFO, 40, i, "tag", "text \xff", i % 2 });
  tape_add_events (tape, PLB_CHUNK_LOGS);
}

static void
add_samples (Tape *tape, GRand *rand)
{
  PlbCopyEncoder *copies = plb_copy_encoder_new ();

  for (int i = 0; i < 290; i++)
    {
      guint64 frames[5];
      PlbSample sample
          = { STACKS, 2 + i % 2, i % 3, AT (10 * i), "cpu-clock", 1000 + (guint64) i, { frames } };

      for (int depth = g_rand_int_range (rand, 1, 5); depth > 0; depth--)
        frames[sample.stack.depth++] = CODE + (guint64) g_rand_int_range (rand, 0, 8);
      if (i % 10 == 9)
        {
          frames[sample.stack.depth++] = PLB_FRAME_NOT_UNWOUND;
          plb_copy_encoder_add (copies,
                                &(PlbStackCopy){ sample, .data = (const guint8 *) "stack 8B", .size = 8 });
        }
      else
        plb_event_encoder_add_sample (tape->events, &sample);
      if (i % 100 == 99)
        tape_add_events (tape, PLB_CHUNK_SAMPLES);
    }
  tape_add_events (tape, PLB_CHUNK_SAMPLES);
  tape_send (tape, PLB_CHUNK_COPIES, plb_copy_encoder_finish (copies, &tape->payload));
  plb_copy_encoder_free (copies);
}

Tape *
random_capture_new (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (11);
  Tape *tape = tape_new ();

  define (tape);
  add_points (tape, rand, GAUGE);
  add_points (tape, rand, COUNT);
  add_slices (tape, rand);
  add_lines (tape, rand);
  add_samples (tape, rand);
  plb_capture_set_bookmark (plb_sink_get_capture (tape->sink), 0, 1050, "saved");
  tape_close (tape, RANDOM_END_NS);
  return tape;
}

PlbRange
random_range (GRand *rand, guint round)
{
  gint64 step_ns = round % 2 == 0 ? 10 : 1;
  gint64 start_ns = g_rand_int_range (rand, 0, RANDOM_END_NS) / step_ns * step_ns;

  if (round == 0)
    return (PlbRange){ G_MININT64, G_MAXINT64 };
  return (PlbRange){ start_ns, start_ns + step_ns * g_rand_int_range (rand, 1, round % 3 == 0 ? 4 : 150) };
}

char *
describe_slice (const PlbSlice *slice, gint64 zero_ns)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%05d +%05d %s%s", (int) (slice->time_ns - zero_ns), (int) slice->duration_ns,
                   slice->name, slice->phase == PLB_SLICE_BEGIN ? " open" : "");
  for (gsize i = 0; i < slice->n_arguments; i++)
    {
      const PlbArgument *each = &slice->arguments[i];

      if (each->type == PLB_ARGUMENT_STRING)
        g_string_append_printf (text, " %s=%s", each->name, each->string);
      else
        g_string_append_printf (text, " %s=%g", each->name,
                                each->type == PLB_ARGUMENT_INT ? (double) each->integer : each->real);
    }
  for (gsize i = 0; i < slice->n_flows; i++)
    g_string_append_printf (text, " flow %u", (guint) slice->flows[i]);
  for (gsize i = 0; i < slice->stack.depth; i++)
    g_string_append_printf (text, " at %u", (guint) slice->stack.frames[i]);
  return g_string_free (text, FALSE);
}
