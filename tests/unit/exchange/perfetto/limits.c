/* What happens past the limits on memory, which are lowered here. */
#include "exchange/builder/builder-private.h"
#include "exchange/perfetto/reader-private.h"
#include "traces.h"

#define THREAD "1{10:1 13:1 59{11{11:2}}} 1{10:1 60{1:2 4{1:10 2:11}}} "
#define SLICES "thread.slices[11]"

typedef struct
{
  Imported imported;
  PlbPerfettoReader *reader;
} Fixture;

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->imported = imported_begin ();
  self->reader = plb_perfetto_reader_new (self->imported.builder, PLB_BUILD_WHOLE);
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  plb_perfetto_reader_free (self->reader);
  imported_clear (&self->imported);
}

static void
feed (Fixture *self, GString *text)
{
  g_autoptr (GByteArray) bytes = trace_encode (text->str);
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (bytes->data, bytes->len, NULL);
  g_autoptr (PlbInput) input = plb_input_new (stream, NULL);

  while (plb_perfetto_reader_step (self->reader, input))
    {
      g_assert_cmpuint (g_hash_table_size (self->reader->sequences), <=, self->reader->max_sequences);
      g_assert_cmpuint (g_hash_table_size (self->reader->tracks) * sizeof (PfTrack), <=,
                        self->reader->max_tracks_size);
    }
  plb_perfetto_reader_finish (self->reader);
  imported_finish (&self->imported);
}

static guint64
count (Fixture *self, const char *track)
{
  return plb_capture_count (self->imported.capture, plb_capture_find_track (self->imported.capture, track));
}

static void
test_a_busy_sequence_outlives_silent_ones (Fixture *self, gconstpointer unused)
{
  g_autoptr (GString) text = g_string_new (THREAD "1{10:1 12{2{1:1 2:'a'}}}");

  for (guint i = 2; i < 102; i++)
    g_string_append_printf (text, "1{10:%u 13:1 12{2{1:1 2:'b'}}} 1{8:%u 10:1 13:2 11{9:3 10:1}}", i, i);
  g_string_append (text, "1{8:200 10:2 13:2 11{9:3 10:1 11:2}}");
  self->reader->max_sequences = 16;
  feed (self, text);
  g_assert_cmpuint (count (self, SLICES), ==, 100);
  g_assert_cmpuint (imported_count_skipped (&self->imported, "track events that depend on lost packets"), ==,
                    1);
  g_assert_cmpuint (imported_count_skipped (&self->imported, NULL), ==, 1);
}

static void
test_clearing_makes_room_for_interned_data (Fixture *self, gconstpointer unused)
{
  g_autoptr (GString) text = g_string_new (THREAD);

  for (guint i = 1; i <= 100; i++)
    g_string_append_printf (text, "1{10:1 12{2{1:%u 2:'n%u'}}}", i, i);
  g_string_append (text, "1{8:1 10:1 11{9:3 10:1}} 1{8:2 10:1 11{9:3 10:100}}"
                         "1{8:3 10:1 13:3 12{2{1:100 2:'again'}} 11{9:3 10:100 11:2}}");
  self->reader->max_state_size = 1000;
  feed (self, text);
  assert_text (imported_describe_slices (&self->imported, SLICES), "n1@0+0 @1+0 again@2+0");
  g_assert_cmpuint (imported_count_skipped (&self->imported, "interned names"), >, 80);
  g_assert_cmpuint (imported_count_skipped (&self->imported, "names of events"), ==, 1);
}

static void
test_tracks_in_use_outlive_finished_ones (Fixture *self, gconstpointer unused)
{
  g_autoptr (GString) text = g_string_new (THREAD "1{10:1 60{1:3 2:'long'}} 1{8:1 10:1 11{9:1 11:3 23:'a'}}");

  for (guint i = 10; i < 510; i++)
    g_string_append_printf (text, "1{10:1 60{1:%u 2:'short'}} 1{8:%u 10:1 11{9:3 11:%u}}", i, i, i);
  g_string_append (text, "1{8:1001 10:1 11{9:2 11:3}} 1{8:1001 10:1 11{9:3 23:'b'}}");
  self->reader->max_tracks_size = 8192;
  feed (self, text);
  assert_text (imported_describe_slices (&self->imported, "trace.async.long"), "a@0+1000");
  assert_text (imported_describe_slices (&self->imported, SLICES), "b@1000+0");
  g_assert_cmpuint (count (self, "trace.async.short"), ==, 500);
  g_assert_cmpuint (imported_count_skipped (&self->imported, NULL), ==, 0);
}

static void
test_events_outlive_their_names (Fixture *self, gconstpointer unused)
{
  g_autoptr (GString) text = g_string_new (NULL);
  PlbOwner first;
  PlbOwner last;

  for (guint i = 11; i < 111; i++)
    g_string_append_printf (text, "1{10:1 60{1:%u 4{1:10 2:%u 5:'t%u'}}} 1{8:%u 10:1 11{9:3 11:%u}}", i, i, i,
                            i, i);
  self->imported.builder->max_kept_size = self->imported.builder->kept_size + 1000;
  feed (self, text);

  PlbCapture *capture = self->imported.capture;
  plb_capture_get_owner (capture, plb_capture_find_track (capture, SLICES)->owner, &first);
  plb_capture_get_owner (capture, plb_capture_find_track (capture, "thread.slices[110]")->owner, &last);
  g_assert_cmpstr (first.name, ==, "t11");
  g_assert_cmpstr (last.name, ==, "?");
  g_assert_cmpuint (count (self, "thread.slices[110]"), ==, 1);
  g_assert_nonnull (
      strstr (imported_find_warning (&self->imported, "import-skipped"), "names past the limit"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(name, func) g_test_add ("/perfetto/limits/" name, Fixture, NULL, set_up, func, tear_down)
  ADD ("a-busy-sequence-outlives-silent-ones", test_a_busy_sequence_outlives_silent_ones);
  ADD ("clearing-makes-room-for-interned-data", test_clearing_makes_room_for_interned_data);
  ADD ("tracks-in-use-outlive-finished-ones", test_tracks_in_use_outlive_finished_ones);
  ADD ("events-outlive-their-names", test_events_outlive_their_names);
  return g_test_run ();
}
