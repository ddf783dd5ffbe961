#include "fixture.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

static void
set_up (Fixture *self, gconstpointer unused)
{
  int ends[2];

  g_assert_no_errno (pipe2 (ends, O_NONBLOCK));
  plb_link_init (&self->link, -1, ends[1]);
  self->link.request = (PlbRequestRecord){ .counters = { "*", 2 }, .rate_hz = 1, .package = "" };
  self->host_fd = ends[0];
  self->root = g_dir_make_tmp ("plumbline-agent-XXXXXX", NULL);
  self->context = (PlbContext){
    .root = self->root, .request = &self->link.request, .sink = plb_sink_new (&self->link), .start_ns = T0
  };
  self->context.owners = plb_owners_new (self->root, self->context.sink);
  self->now_ns = T0 - PLB_SECOND;
  self->received = g_byte_array_new ();
  self->names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->points = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_string);
  self->warnings = g_string_new ("");
  self->labels = g_string_new ("");
  self->mappings = g_string_new ("");

  uint8_t header[PLB_FILE_HEADER_SIZE];
  plb_link_write (&self->link);
  g_assert_cmpint (read (self->host_fd, header, sizeof header), ==, sizeof header);
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  return remove (path);
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  g_clear_pointer (&self->source, plb_source_free);
  plb_owners_free (self->context.owners);
  plb_sink_free (self->context.sink);
  close (self->link.out_fd);
  close (self->host_fd);
  plb_link_clear (&self->link);
  g_assert_no_errno (nftw (self->root, remove_entry, 16, FTW_DEPTH | FTW_PHYS));
  g_free (self->root);
  g_byte_array_unref (self->received);
  g_hash_table_unref (self->names);
  g_hash_table_unref (self->points);
  free_string (self->warnings);
  free_string (self->labels);
  free_string (self->mappings);
}

void
fixture_add (const char *path, void (*test) (Fixture *self, gconstpointer unused))
{
  g_test_add (path, Fixture, NULL, set_up, test, tear_down);
}

void
fixture_write (Fixture *self, const char *path, const char *format, ...)
{
  g_autofree char *full = g_build_filename (self->root, path, NULL);
  g_autofree char *folder = g_path_get_dirname (full);
  va_list arguments;

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));

  /* Truncating to nothing first would make some file systems write through to the disk. */
  int fd = open (full, O_WRONLY | O_CREAT, 0600);
  va_start (arguments, format);
  g_assert_no_errno (ftruncate (fd, vdprintf (fd, format, arguments)));
  va_end (arguments);
  close (fd);
}

gboolean
fixture_start (Fixture *self, const PlbSourceOps *ops)
{
  g_clear_pointer (&self->source, plb_source_free);
  self->source = plb_source_start (ops, &self->context);
  return self->source != NULL;
}

void
fixture_poll (Fixture *self)
{
  self->now_ns += PLB_SECOND;
  self->source->ops->poll (self->source, self->now_ns);
}

static void
on_record (const PlbRecord *record, void *user_data)
{
  Fixture *self = user_data;
  const PlbTrackRecord *track = &record->track;

  if (record->kind == PLB_RECORD_WARNING)
    g_string_append_printf (self->warnings, "%s: %s\n", record->warning.code, record->warning.message);
  else if (record->kind == PLB_RECORD_LOSS)
    {
      self->n_lost_points += record->loss.points;
      self->n_lost_samples += record->loss.samples;
    }
  else if (record->kind == PLB_RECORD_MAPPING)
    g_string_append_printf (self->mappings, "%x+%x %x %s;", (guint) record->mapping.address,
                            (guint) record->mapping.length, (guint) record->mapping.file_offset,
                            record->mapping.path);
  else if (record->kind == PLB_RECORD_TRACK
           && !g_hash_table_contains (self->names, GINT_TO_POINTER (track->id)))
    {
      char *name = track->has_instance ? g_strdup_printf ("%s[%d]", track->name, (int) track->instance)
                                       : g_strdup (track->name);

      g_hash_table_insert (self->names, GINT_TO_POINTER (track->id), name);
      g_hash_table_insert (self->points, g_strdup (name), g_string_new (""));
      g_string_append_printf (self->labels, "%s;", track->label);
    }
}

static void
on_series (const PlbSeriesView *series, void *user_data)
{
  Fixture *self = user_data;
  const char *name = g_hash_table_lookup (self->names, GINT_TO_POINTER (series->track));

  g_assert_nonnull (name);

  GString *text = g_hash_table_lookup (self->points, name);
  for (const PlbPoint *point = series->points; point < series->points + series->n_points; point++)
    {
      self->n_points += point->type != PLB_POINT_GAP;
      if (text->len > 1000)
        continue;
      g_string_append_printf (text, "%s%d=", text->len > 0 ? " " : "",
                              (int) ((point->time_ns - T0) / PLB_SECOND));
      if (point->type == PLB_POINT_GAP)
        g_string_append (text, "gap");
      else
        g_string_append_printf (text, "%.12g", point->type == PLB_POINT_INT ? point->integer : point->real);
    }
}

static void
on_slice (const PlbSlice *slice, void *user_data)
{
  Fixture *self = user_data;
  GString *text
      = g_hash_table_lookup (self->points, g_hash_table_lookup (self->names, GINT_TO_POINTER (slice->track)));
  int time_ms = (int) ((slice->time_ns - T0) / PLB_MS);

  if (slice->phase == PLB_SLICE_END)
    g_string_append_printf (text, "-%d", time_ms);
  else
    g_string_append_printf (text, "%s%s %d", text->len > 0 ? ", " : "", slice->name, time_ms);
  if (slice->phase == PLB_SLICE_WHOLE)
    g_string_append_printf (text, "-%d", time_ms + (int) (slice->duration_ns / PLB_MS));
}

static void
on_sample (const PlbSample *sample, void *user_data)
{
  ((Fixture *) user_data)->n_samples++;
}

void
fixture_receive (Fixture *self, gboolean is_last)
{
  uint8_t bytes[65536];
  size_t at = 0;
  PlbChunk chunk;

  plb_sink_flush (self->context.sink, self->now_ns, is_last);
  for (ssize_t size; (size = read (self->host_fd, bytes, sizeof bytes)) > 0; plb_link_write (&self->link))
    g_byte_array_append (self->received, bytes, size);

  for (; at < self->received->len; at += PLB_CHUNK_HEADER_SIZE + chunk.size)
    {
      g_assert_cmpint (plb_chunk_parse (self->received->data + at, self->received->len - at, &chunk), ==,
                       PLB_PARSE_OK);
      if (chunk.type == PLB_CHUNK_RECORDS)
        g_assert_true (plb_records_decode (chunk.payload, chunk.size, on_record, self));
      else if (chunk.type == PLB_CHUNK_SAMPLES)
        g_assert_true (plb_samples_decode (chunk.payload, chunk.size, on_sample, self));
      else if (chunk.type == PLB_CHUNK_COUNTERS)
        g_assert_true (plb_counters_decode (chunk.payload, chunk.size, on_series, self));
      else if (chunk.type == PLB_CHUNK_SLICES)
        g_assert_true (plb_slices_decode (chunk.payload, chunk.size, on_slice, self));
    }
  g_byte_array_set_size (self->received, 0);
}

const char *
fixture_points (Fixture *self, const char *name)
{
  fixture_receive (self, FALSE);

  const GString *text = g_hash_table_lookup (self->points, name);
  return text != NULL ? text->str : NULL;
}

const char *
fixture_warnings (Fixture *self)
{
  fixture_receive (self, FALSE);
  return self->warnings->str;
}

const char *
fixture_mappings (Fixture *self)
{
  g_string_truncate (self->mappings, 0);
  fixture_receive (self, FALSE);
  return self->mappings->str;
}

char *
fixture_mangle (GRand *rand, const char *text)
{
  static const char *const pieces[] = {
    "\n", " ", "-", ":", ")", "(", "\xff", "99999999999999999999999", " -99999999999999999999 ", "cpu"
  };
  GString *out = g_string_new (text);

  for (int edits = g_rand_int_range (rand, 1, 5); edits > 0; edits--)
    {
      int at = g_rand_int_range (rand, 0, (int) out->len + 1);
      int kind = g_rand_int_range (rand, 0, 8);

      if (kind == 0)
        g_string_truncate (out, at);
      else if (kind < 3)
        g_string_erase (out, at, MIN (kind, (int) out->len - at));
      else
        g_string_insert (out, at, pieces[g_rand_int_range (rand, 0, G_N_ELEMENTS (pieces))]);
    }
  return g_string_free (out, FALSE);
}
