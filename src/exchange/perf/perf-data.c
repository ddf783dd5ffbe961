/* A perf.data's header, and the course of an import. */
#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>

#include "capture/files.h"
#include "capture/keys.h"
#include "exchange/formats.h"
#include "exchange/perf/perf-private.h"

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"
#define FIRST_MAGIC "PERFFILE"
#define MAGIC_SIZE 8
#define PIPE_HEADER_SIZE 16
#define HEADER_SIZE 104
#define SECTION_SIZE 16
#define MIN_ATTR_SIZE 64
#define SORTER_SIZE (64u << 20)
#define MAX_STRINGS_SIZE (256u << 20)

typedef struct
{
  guint64 offset;
  guint64 size;
} Section;

typedef struct
{
  guint64 attr_size;
  Section attrs;
  Section data;
  guint8 features[PLB_N_FEATURES / 8];
} Header;

gboolean
plb_perf_refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, message);
  return FALSE;
}

const char *
plb_perf_keep (PlbPerf *self, const char *text)
{
  static const gsize overhead = 32;
  const char *kept = g_hash_table_lookup (self->kept, text);

  if (kept != NULL)
    return kept;
  if (self->strings_size >= MAX_STRINGS_SIZE)
    {
      plb_builder_skip (self->builder, _ ("names past the limit of 256 MB"), 1);
      return "";
    }
  self->strings_size += strlen (text) + overhead;
  kept = g_string_chunk_insert (self->strings, text);
  g_hash_table_add (self->kept, (char *) kept);
  return kept;
}

gboolean
plb_perf_read_into (PlbPerf *self, gpointer data, gsize size, guint64 offset)
{
  gssize n_read = plb_read_at (self->fd, data, size, offset);

  if (n_read < 0 && self->error == NULL)
    g_set_error (&self->error, G_IO_ERROR, g_io_error_from_errno (errno), _ ("It cannot be read: %s."),
                 g_strerror (errno));
  return n_read == (gssize) size;
}

GBytes *
plb_perf_read (PlbPerf *self, guint64 offset, guint64 size)
{
  if (size > PLB_INPUT_MAX_RECORD || offset > self->file_size || size > self->file_size - offset)
    return NULL;

  g_autofree guint8 *data = g_malloc (size);
  return plb_perf_read_into (self, data, size, offset) ? g_bytes_new_take (g_steal_pointer (&data), size)
                                                       : NULL;
}

static void
perf_init (PlbPerf *self, PlbInput *input, PlbBuilder *builder)
{
  *self = (PlbPerf){
    input,
    builder,
    .strings = g_string_chunk_new (4096),
    .kept = g_hash_table_new (g_str_hash, g_str_equal),
    .arch = "",
    .host_name = "",
    .release = "",
    .build_ids = g_hash_table_new (g_str_hash, g_str_equal),
    .listings = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, plb_perf_listing_free),
    .events = g_ptr_array_new_with_free_func (g_free),
    .ids = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL),
    .sorter = plb_sorter_new (SORTER_SIZE),
    .readings = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL),
    .frames = g_new (guint64, PLB_PERF_MAX_FRAMES),
    .threads = g_hash_table_new (NULL, NULL),
    .processes = g_hash_table_new (NULL, NULL),
  };
  plb_perf_outlet_init (&self->outlet, builder);
  plb_perf_init_codes (self);
}

static void
perf_clear (PlbPerf *self)
{
  plb_perf_forget_threads (self);
  plb_perf_release_space (self, &self->kernel.space);
  g_clear_pointer (&self->kernel.names, plb_names_free);
  g_strfreev (self->kernel.modules);
  plb_perf_outlet_clear (&self->outlet);
  g_clear_error (&self->error);
  g_hash_table_unref (self->build_ids);
  g_hash_table_unref (self->listings);
  g_ptr_array_unref (self->events);
  g_hash_table_unref (self->ids);
  plb_sorter_free (self->sorter);
  g_hash_table_unref (self->readings);
  g_free (self->frames);
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->processes);
  g_hash_table_unref (self->codes);
  g_hash_table_unref (self->kept);
  g_string_chunk_free (self->strings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbPerf, perf_clear)

static Section
take_section (PlbCursor *in)
{
  guint64 offset = plb_take_u64 (in);

  return (Section){ offset, plb_take_u64 (in) };
}

static gboolean
has_feature (const Header *header, guint feature)
{
  return header->features[feature / 8] >> feature % 8 & 1;
}

static gboolean
read_events (PlbPerf *self, const Header *header)
{
  g_autoptr (GBytes) attrs = plb_perf_read (self, header->attrs.offset, header->attrs.size);
  PlbCursor in = plb_cursor_over_bytes (attrs);
  /* No two events share their ids. */
  guint64 budget = MIN (self->file_size, PLB_INPUT_MAX_RECORD);

  if (header->attr_size < MIN_ATTR_SIZE + SECTION_SIZE || header->attr_size > in.left)
    return FALSE;
  while (in.left >= header->attr_size)
    {
      PlbCursor attr = plb_take_items (&in, header->attr_size - SECTION_SIZE, 1);
      Section place = take_section (&in);
      g_autoptr (GBytes) ids = place.size <= budget ? plb_perf_read (self, place.offset, place.size) : NULL;

      budget -= MIN (place.size, budget);
      if (!plb_perf_add_event (self, attr, plb_cursor_over_bytes (ids)))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_feature (PlbPerf *self, guint feature, Section place)
{
  if (place.offset > self->file_size || place.size > self->file_size - place.offset)
    return FALSE;
  if (feature == PLB_FEATURE_FILES || feature == PLB_FEATURE_FILES_2)
    return plb_perf_read_listings (self, feature, place.offset, place.size);
  if (feature == PLB_FEATURE_FIRST_MAPS)
    return plb_perf_read_records (self, place.offset, place.offset + place.size, &(guint64){ 0 });
  if (feature > PLB_FEATURE_META_INFO)
    return TRUE;

  g_autoptr (GBytes) bytes = plb_perf_read (self, place.offset, place.size);
  plb_perf_take_feature (self, feature, plb_cursor_over_bytes (bytes));
  return TRUE;
}

/* Returns: whether they are all there */
static gboolean
read_features (PlbPerf *self, const Header *header)
{
  guint64 offset = header->data.offset + header->data.size;
  gboolean is_whole = TRUE;

  for (guint feature = 0; feature < PLB_N_FEATURES; feature++)
    if (has_feature (header, feature))
      {
        g_autoptr (GBytes) entry = plb_perf_read (self, offset, SECTION_SIZE);
        PlbCursor in = plb_cursor_over_bytes (entry);

        is_whole &= entry != NULL && read_feature (self, feature, take_section (&in));
        offset += SECTION_SIZE;
      }
  return is_whole;
}

static void
read_data (PlbPerf *self, guint64 offset, guint64 end)
{
  if (plb_perf_read_records (self, offset, end, &offset))
    return;

  g_autofree char *message = g_strdup_printf (_ ("The file’s records are cut off or damaged at byte %llu."),
                                              (unsigned long long) offset);
  plb_builder_mark_cut (self->builder, message);
}

static gboolean
read_file_form (PlbPerf *self, PlbCursor in, GError **error)
{
  Header header = { .attr_size = plb_take_u64 (&in) };

  header.attrs = take_section (&in);
  header.data = take_section (&in);
  take_section (&in);

  const guint8 *features = plb_cursor_take (&in, sizeof header.features);
  if (features != NULL)
    memcpy (header.features, features, sizeof header.features);
  if (features == NULL || header.data.offset > self->file_size || !read_events (self, &header))
    return plb_perf_refuse (error, _ ("Its header is cut off or damaged, so its records cannot be read. Copy "
                                      "the file again, in binary mode."));
  if (has_feature (&header, PLB_FEATURE_DIRECTORY))
    return plb_perf_refuse (error, _ ("It is part of a folder from “perf record --threads”, which cannot be "
                                      "opened. Record without that option."));
  self->is_simpleperf = has_feature (&header, PLB_FEATURE_FILES) || has_feature (&header, PLB_FEATURE_FILES_2)
                        || has_feature (&header, PLB_FEATURE_META_INFO);

  guint64 left = self->file_size - header.data.offset;
  gboolean is_unsized = header.data.size == 0 && left > 0 && !self->is_simpleperf;

  if (is_unsized)
    plb_builder_mark_cut (self->builder,
                          _ ("perf was killed, or is still running, so the file lacks its last "
                             "samples and its build ids."));
  else if (header.data.size > left)
    plb_builder_mark_cut (self->builder, _ ("The file is cut off among its records. It had its build ids and "
                                            "any symbols at its end."));
  else if (!read_features (self, &header))
    plb_builder_mark_cut (self->builder,
                          _ ("The file is cut off or damaged after its records, where it has its "
                             "build ids and any symbols."));
  read_data (self, header.data.offset,
             header.data.offset + (is_unsized ? left : MIN (header.data.size, left)));
  return TRUE;
}

static gboolean
has_magic (const guint8 *head, gsize size, const char *magic)
{
  return size >= MAGIC_SIZE && memcmp (head, magic, MAGIC_SIZE) == 0;
}

static gboolean
recognises (const guint8 *head, gsize size)
{
  return has_magic (head, size, MAGIC) || has_magic (head, size, SWAPPED_MAGIC)
         || has_magic (head, size, FIRST_MAGIC);
}

static gboolean
read_whole (PlbPerf *self, GError **error)
{
  g_autoptr (GBytes) head = plb_perf_read (self, 0, MIN (self->file_size, HEADER_SIZE));
  PlbCursor in = plb_cursor_over_bytes (head);

  if (has_magic (in.at, in.left, SWAPPED_MAGIC))
    return plb_perf_refuse (error, _ ("It is a big-endian perf.data, which cannot be opened. Fold the stacks "
                                      "that “perf script” prints for it, and open those."));
  if (!has_magic (in.at, in.left, MAGIC))
    return plb_perf_refuse (error,
                            _ ("It is not a perf.data of version 2, which perf has written since Linux "
                               "3.4. Record it with a newer perf."));
  plb_cursor_take (&in, MAGIC_SIZE);
  if (plb_take_u64 (&in) != PIPE_HEADER_SIZE)
    return read_file_form (self, in, error);
  read_data (self, PIPE_HEADER_SIZE, self->file_size);
  return TRUE;
}

static gboolean
read_perf_data (PlbInput *input, PlbBuilder *builder, GError **error)
{
  g_auto (PlbPerf) self;
  g_autoptr (GError) refusal = NULL;

  perf_init (&self, input, builder);
  if ((self.fd = plb_input_get_fd (input, &self.file_size, error)) < 0)
    return FALSE;
  if (read_whole (&self, &refusal))
    plb_perf_finish_records (&self);
  if (self.error != NULL || refusal != NULL)
    {
      g_propagate_error (error, g_error_copy (self.error != NULL ? self.error : refusal));
      return FALSE;
    }
  if (plb_input_is_cut (input))
    plb_builder_mark_cut (builder, _ ("The file’s gzip data is cut off or damaged."));
  plb_builder_set_machine (builder, self.arch, self.release, self.n_cores);
  return plb_builder_check (builder, error);
}

const PlbImporter plb_perf_data_importer = { "perf-data", N_ ("perf.data"), recognises, read_perf_data };
