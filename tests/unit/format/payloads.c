/* Each row is spelt out as text on its way in and on its way out; the two texts must agree. */
#include <glib.h>

#include "format/counters.h"
#include "format/events.h"
#include "format/records.h"

#define N_ROUNDS 100
#define I64 "%" G_GINT64_FORMAT " "
#define U64 "%" G_GUINT64_FORMAT " "

typedef struct
{
  void (*encode) (GRand *rand, PlbBuffer *out, GString *spelling);
  bool (*decode) (const guint8 *data, gsize size, GString *spelling);
} Codec;

static gint64
any_number (GRand *rand)
{
  return (gint64) ((guint64) g_rand_int (rand) << 32 | g_rand_int (rand)) >> g_rand_int_range (rand, 0, 64);
}

static const char *
any_text (GRand *rand)
{
  static const char *const texts[] = { "", "a", "RenderThread", "naïve \"quotes\"\n", "\xff\xfe" };

  return texts[g_rand_int_range (rand, 0, G_N_ELEMENTS (texts))];
}

static PlbStack
any_stack (GRand *rand, guint64 frames[4])
{
  for (guint i = 0; i < 4; i++)
    frames[i] = g_rand_boolean (rand) ? 0x1000 : (guint64) any_number (rand);
  return (PlbStack){ frames, g_rand_int_range (rand, 0, 5) };
}

static void
spell_stack (GString *text, PlbStack stack)
{
  for (gsize i = 0; i < stack.depth; i++)
    g_string_append_printf (text, U64, stack.frames[i]);
  g_string_append_c (text, '\n');
}

static void
spell_series (const PlbSeriesView *series, void *text)
{
  g_string_append_printf (text, "%u %d " I64, series->track, series->has_previous, series->previous_ns);
  for (const PlbPoint *point = series->points; point < series->points + series->n_points; point++)
    g_string_append_printf (text, I64 "%d " I64, point->time_ns, point->type, point->integer);
}

static void
encode_counters (GRand *rand, PlbBuffer *out, GString *text)
{
  PlbSeries series[3] = { { .track = 1 }, { .track = 2 }, { .track = 300 } };
  PlbSeries *list[] = { &series[0], &series[1], &series[2] };
  PlbSeriesView view = { 0 };
  PlbPoint points[20];

  for (guint chunk = 0; chunk < 2; chunk++)
    {
      gint64 start_ns = any_number (rand) / 2;

      view.points = points;
      view.n_points = g_rand_int_range (rand, 1, G_N_ELEMENTS (points));
      for (gsize i = 0; i < view.n_points; i++)
        points[i].time_ns = start_ns += g_rand_int_range (rand, 1, 2000000);

      for (guint s = 0; s < G_N_ELEMENTS (series); s++)
        {
          for (PlbPoint *point = points; point < points + view.n_points; point++)
            {
              point->type = g_rand_int_range (rand, 0, 5) == 0 ? PLB_POINT_GAP
                            : s == 1                           ? PLB_POINT_DOUBLE
                                                               : PLB_POINT_INT;
              point->integer = point->type == PLB_POINT_GAP ? 0 : any_number (rand);
              if (point->type == PLB_POINT_GAP)
                plb_series_add_gap (&series[s], point->time_ns);
              else if (point->type == PLB_POINT_INT)
                plb_series_add_int (&series[s], point->time_ns, point->integer);
              else
                plb_series_add_double (&series[s], point->time_ns, point->real);
            }
          view.track = series[s].track;
          spell_series (&view, text);
        }
      plb_counters_encode (out, list, G_N_ELEMENTS (list));
      view.has_previous = true;
      view.previous_ns = start_ns;
    }
  for (guint s = 0; s < G_N_ELEMENTS (series); s++)
    plb_series_clear (&series[s]);
}

static bool
decode_counters (const guint8 *data, gsize size, GString *text)
{
  return plb_counters_decode (data, size, spell_series, text);
}

static void
spell_slice (const PlbSlice *slice, void *text)
{
  g_string_append_printf (text, "%u %d " U64 I64 I64 "%s|", slice->track, slice->phase, slice->cookie,
                          slice->time_ns, slice->duration_ns, slice->name);
  for (gsize i = 0; i < slice->n_arguments; i++)
    if (slice->arguments[i].type == PLB_ARGUMENT_STRING)
      g_string_append_printf (text, "%s=%s|", slice->arguments[i].name, slice->arguments[i].string);
    else
      g_string_append_printf (text, "%s=%d " I64, slice->arguments[i].name, slice->arguments[i].type,
                              slice->arguments[i].integer);
  spell_stack (text, (PlbStack){ slice->flows, slice->n_flows });
  spell_stack (text, slice->stack);
}

static void
add_slice (GRand *rand, PlbEventEncoder *encoder, GString *text)
{
  guint64 frames[4];
  guint64 flows[4];
  PlbArgument arguments[] = {
    { any_text (rand), PLB_ARGUMENT_INT, .integer = any_number (rand) },
    { any_text (rand), PLB_ARGUMENT_DOUBLE, .real = g_rand_double (rand) },
    { any_text (rand), PLB_ARGUMENT_STRING, .string = any_text (rand) },
  };
  PlbSlice slice = {
    g_rand_int (rand),
    g_rand_int_range (rand, 0, 3),
    (guint64) any_number (rand),
    any_number (rand),
    any_number (rand),
    any_text (rand),
    arguments,
    g_rand_int_range (rand, 0, 4),
    flows,
    any_stack (rand, flows).depth,
    any_stack (rand, frames),
  };

  plb_event_encoder_add_slice (encoder, &slice);
  spell_slice (&slice, text);
}

static void
spell_sample (const PlbSample *sample, void *text)
{
  g_string_append_printf (text, "%u %u %d " I64 U64 "%s|", sample->track, sample->owner, sample->core,
                          sample->time_ns, sample->weight, sample->event);
  spell_stack (text, sample->stack);
}

static void
add_sample (GRand *rand, PlbEventEncoder *encoder, GString *text)
{
  guint64 frames[4];
  PlbSample sample = {
    g_rand_int (rand), g_rand_int (rand),           g_rand_int_range (rand, -1, 8), any_number (rand),
    any_text (rand),   (guint64) any_number (rand), any_stack (rand, frames),
  };

  plb_event_encoder_add_sample (encoder, &sample);
  spell_sample (&sample, text);
}

static void
spell_line (const PlbLogLine *line, void *text)
{
  g_string_append_printf (text, "%u " I64 "%d %d %d %s|%s|%d\n", line->track, line->time_ns, line->level,
                          line->pid, line->tid, line->tag, line->text, line->continues);
}

static void
add_line (GRand *rand, PlbEventEncoder *encoder, GString *text)
{
  PlbLogLine line = {
    g_rand_int (rand),
    any_number (rand),
    g_rand_int_range (rand, PLB_LOG_VERBOSE, PLB_LOG_FATAL + 1),
    (gint32) g_rand_int (rand),
    (gint32) g_rand_int (rand),
    any_text (rand),
    any_text (rand),
    g_rand_boolean (rand),
  };

  plb_event_encoder_add_log (encoder, &line);
  spell_line (&line, text);
}

static void
encode_rows (GRand *rand, PlbBuffer *out, GString *text, void (*add) (GRand *, PlbEventEncoder *, GString *))
{
  PlbEventEncoder *encoder = plb_event_encoder_new ();

  /* Only the second payload is kept: nothing of the first may be needed to read it. */
  for (guint chunk = 0; chunk < 2; chunk++)
    {
      guint n_rows = g_rand_int_range (rand, 1, 20);

      plb_buffer_reset (out);
      g_string_truncate (text, 0);
      for (guint i = 0; i < n_rows; i++)
        add (rand, encoder, text);
      g_assert_cmpuint (plb_event_encoder_finish (encoder, out).count, ==, n_rows);
    }
  plb_event_encoder_free (encoder);
}

#define DEFINE_ROW_CODEC(kind, add, spell)                                                                   \
  static void encode_##kind (GRand *rand, PlbBuffer *out, GString *text)                                     \
  {                                                                                                          \
    encode_rows (rand, out, text, add);                                                                      \
  }                                                                                                          \
  static bool decode_##kind (const guint8 *data, gsize size, GString *text)                                  \
  {                                                                                                          \
    return plb_##kind##_decode (data, size, spell, text);                                                    \
  }

DEFINE_ROW_CODEC (slices, add_slice, spell_slice);
DEFINE_ROW_CODEC (samples, add_sample, spell_sample);
DEFINE_ROW_CODEC (logs, add_line, spell_line);

static void
spell_record (const PlbRecord *record, void *text)
{
  if (record->kind == PLB_RECORD_OWNER)
    g_string_append_printf (text, I64 I64 I64 I64 "%s|" I64 I64, record->owner.id, record->owner.parent,
                            record->owner.pid, record->owner.tid, record->owner.name, record->owner.start_ns,
                            record->owner.end_ns);
  else if (record->kind == PLB_RECORD_REQUEST)
    for (const char *word = NULL; (word = plb_strings_next (record->request.command, word)) != NULL;)
      g_string_append_printf (text, "<%s>", word);
  g_string_append_printf (text, "%d\n", record->kind);
}

static void
encode_records (GRand *rand, PlbBuffer *out, GString *text)
{
  const PlbRecord records[] = {
    { PLB_RECORD_OWNER, .owner = { any_number (rand), any_number (rand), any_number (rand), any_number (rand),
                                   any_text (rand), any_number (rand), any_number (rand) } },
    { PLB_RECORD_STOP },
    { PLB_RECORD_REQUEST, .request.command = { "echo\0\0two words", sizeof "echo\0\0two words" } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (records); i++)
    {
      plb_record_encode (out, &records[i]);
      spell_record (&records[i], text);
    }
}

static bool
decode_records (const guint8 *data, gsize size, GString *text)
{
  return plb_records_decode (data, size, spell_record, text);
}

static void
test_round_trips (gconstpointer data)
{
  const Codec *codec = data;
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (guint round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (GString) written = g_string_new (NULL);
      g_autoptr (GString) read = g_string_new (NULL);
      PlbBuffer payload = { 0 };

      codec->encode (rand, &payload, written);
      g_assert_true (codec->decode (payload.data, payload.size, read));
      g_assert_cmpstr (read->str, ==, written->str);
      plb_buffer_clear (&payload);
    }
}

/* The sanitizers watch the reads; each payload is copied so that its end is the allocation's. */
static void
test_survives_damage (gconstpointer data)
{
  const Codec *codec = data;
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);

  for (guint round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (GString) written = g_string_new (NULL);
      g_autoptr (GString) read = g_string_new (NULL);
      PlbBuffer payload = { 0 };

      codec->encode (rand, &payload, written);

      gsize size = g_rand_int_range (rand, 1, (int) payload.size);
      g_autofree guint8 *cut = g_memdup2 (payload.data, size);
      codec->decode (cut, size, read);
      g_assert_true (g_str_has_prefix (written->str, read->str));
      g_assert_cmpuint (read->len, <, written->len);

      g_autofree guint8 *garbled = g_memdup2 (payload.data, payload.size);
      for (guint i = 0; i < 10; i++)
        {
          garbled[g_rand_int_range (rand, 0, (int) payload.size)] = (guint8) g_rand_int (rand);
          codec->decode (garbled, payload.size, read);
        }
      plb_buffer_clear (&payload);
    }
}

static void
test_records_skip_what_is_newer (void)
{
  /* A record of kind 99; then an owner with id 7, a number in field 20, a block in field 21, and a name. */
  static const guint8 bytes[]
      = { 99, 2, 2, 3, 2, 'x', 'y', 0, PLB_RECORD_OWNER, 2, 14, 40, 1, 43, 1, 'z', 11, 2, 'a', 0, 0 };
  g_autoptr (GString) read = g_string_new (NULL);

  g_assert_true (decode_records (bytes, sizeof bytes, read));
  g_assert_cmpstr (read->str, ==, "7 0 0 0 a|0 0 4\n");
}

static void
add_tests (const char *name, const Codec *codec)
{
  g_autofree char *round_trips = g_strdup_printf ("/format/%s/round-trip", name);
  g_autofree char *survives = g_strdup_printf ("/format/%s/survive-damage", name);

  g_test_add_data_func (round_trips, codec, test_round_trips);
  g_test_add_data_func (survives, codec, test_survives_damage);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_tests ("counters", &(Codec){ encode_counters, decode_counters });
  add_tests ("slices", &(Codec){ encode_slices, decode_slices });
  add_tests ("samples", &(Codec){ encode_samples, decode_samples });
  add_tests ("logs", &(Codec){ encode_logs, decode_logs });
  add_tests ("records", &(Codec){ encode_records, decode_records });
  g_test_add_func ("/format/records/skip-what-is-newer", test_records_skip_what_is_newer);
  return g_test_run ();
}
