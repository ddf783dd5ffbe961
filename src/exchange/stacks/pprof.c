/* A profile is written in pieces, which a reader joins: locations and functions as they are first met, the
 * samples in batches, and at the end the mappings and the strings. */
#include "capture/keys.h"
#include "exchange/export.h"
#include "exchange/stacks/folded.h"
#include "exchange/stacks/pprof.pb-c.h"
#include "exchange/stacks/tally.h"

#define WRITE_SIZE (64u << 10)
/* Each is a column of every sample. Samples of further events are counted, but not weighed. */
#define MAX_EVENTS 32
#define PAGE_MASK G_GUINT64_CONSTANT (0xfff)

/* A key is these, and then the locations, innermost first. */
enum
{
  KEY_COLUMN,
  KEY_STREAM,
  KEY_OWNER,
  KEY_LOCATIONS,
};

typedef struct
{
  const PlbExport *export;
  GOutputStream *stream;
  GByteArray *pending;

  /* The first column counts the samples. */
  const char *events[MAX_EVENTS + 1];
  guint n_columns;
  PlbCost first_cost; /* of the first event */
  guint64 n_samples;  /* of all threads */

  GPtrArray *strings;
  GHashTable *string_numbers; /* from 1 */
  GHashTable *function_ids;   /* by the numbers of a name and a file */
  GArray *mappings;           /* Pprof__Mapping */
  GHashTable *mapping_ids;    /* by image */
  GArray *location_ids;       /* guint32, by the number of its innermost frame */
  guint32 n_locations;
} Profile;

static void
put (Profile *self, Pprof__Profile piece)
{
  guint at = self->pending->len;

  piece.base = ((Pprof__Profile) PPROF__PROFILE__INIT).base;
  g_byte_array_set_size (self->pending, at + (guint) pprof__profile__get_packed_size (&piece));
  pprof__profile__pack (&piece, self->pending->data + at);
}

static gboolean
write_pending (Profile *self, guint min_size, GError **error)
{
  guint size = self->pending->len;

  if (size < min_size)
    return TRUE;

  gboolean ok = g_output_stream_write_all (self->stream, self->pending->data, size, NULL,
                                           self->export->cancellable, error);
  g_byte_array_set_size (self->pending, 0);
  return ok;
}

static gint64
number_string (Profile *self, const char *text)
{
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (self->string_numbers, text));

  if (number == 0)
    {
      char *copy = g_strdup (text);

      g_ptr_array_add (self->strings, copy);
      number = self->strings->len;
      g_hash_table_insert (self->string_numbers, copy, GUINT_TO_POINTER (number));
    }
  return number - 1;
}

static gboolean
has_offsets (const PlbImage *image)
{
  return image == NULL || !g_str_equal (image->build_id, PLB_BUILD_ID_NAMES_ONLY);
}

/* A capture has file offsets and not addresses, so each image is mapped where the two are equal. */
static Pprof__Mapping *
use_mapping (Profile *self, PlbFrame place)
{
  guint id = GPOINTER_TO_UINT (g_hash_table_lookup (self->mapping_ids, place.image));

  if (id == 0)
    {
      Pprof__Mapping mapping = PPROF__MAPPING__INIT;
      /* In place of a build id, the kernel has its boot's. */
      gboolean has_id = has_offsets (place.image) && !g_str_equal (place.image->path, PLB_IMAGE_KERNEL);

      mapping.id = id = self->mappings->len + 1;
      mapping.memory_start = mapping.file_offset = place.offset & ~PAGE_MASK;
      mapping.filename = number_string (self, place.image->path);
      mapping.build_id = number_string (self, has_id ? place.image->build_id : "");
      mapping.has_functions = TRUE;
      g_array_append_val (self->mappings, mapping);
      g_hash_table_insert (self->mapping_ids, (gpointer) place.image, GUINT_TO_POINTER (id));
    }

  Pprof__Mapping *mapping = &g_array_index (self->mappings, Pprof__Mapping, id - 1);
  mapping->memory_start = mapping->file_offset = MIN (mapping->memory_start, place.offset & ~PAGE_MASK);
  mapping->memory_limit = MAX (mapping->memory_limit, place.offset + 1);
  return mapping;
}

/* Without a system name, pprof does not try to demangle or shorten the name. */
static guint64
use_function (Profile *self, const PlbWalkFrame *frame)
{
  Pprof__Function function = PPROF__FUNCTION__INIT;

  function.name = number_string (self, frame->function);
  function.filename = number_string (self, frame->file);

  guint64 key = (guint64) function.filename << 32 | (guint64) function.name;
  function.id = GPOINTER_TO_UINT (g_hash_table_lookup (self->function_ids, &key));
  if (function.id == 0)
    {
      function.id = g_hash_table_size (self->function_ids) + 1;
      g_hash_table_insert (self->function_ids, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (function.id));
      put (self, (Pprof__Profile){ .n_function = 1, .function = &(Pprof__Function *){ &function } });
    }
  return function.id;
}

/* @frames: a function, and those inlined into it */
static guint32
add_location (Profile *self, const PlbWalkFrame *const *frames, guint count)
{
  Pprof__Location location = PPROF__LOCATION__INIT;
  g_autofree Pprof__Line *lines = g_new (Pprof__Line, count);
  g_autofree Pprof__Line **pointers = g_new (Pprof__Line *, count);
  PlbFrame place = frames[0]->place;

  if (!has_offsets (place.image) || (place.image == NULL && place.offset >= PLB_FRAME_FIRST_MARK))
    place.offset = 0;

  Pprof__Mapping *mapping = place.image != NULL ? use_mapping (self, place) : NULL;
  for (guint i = 0; i < count; i++)
    {
      pprof__line__init (pointers[count - 1 - i] = &lines[i]);
      lines[i].function_id = use_function (self, frames[i]);
      lines[i].line = frames[i]->line;
      if (mapping != NULL && frames[i]->line != 0)
        mapping->has_filenames = mapping->has_line_numbers = mapping->has_inline_frames = TRUE;
    }

  location.id = ++self->n_locations;
  location.mapping_id = mapping != NULL ? mapping->id : 0;
  location.address = place.offset;
  location.n_line = count;
  location.line = pointers;
  put (self, (Pprof__Profile){ .n_location = 1, .location = &(Pprof__Location *){ &location } });
  return self->n_locations;
}

/* A capture keeps each text once. Returns: 0 if it has none */
static guint
find_column (const Profile *self, const char *event)
{
  guint column = self->n_columns - 1;

  while (column > 0 && self->events[column] != event)
    column--;
  return column;
}

static guint
make_key (const PlbWalkSample *sample, guint32 *out_key, gpointer user_data)
{
  Profile *self = user_data;
  guint length = KEY_LOCATIONS;

  out_key[KEY_COLUMN] = find_column (self, sample->event);
  out_key[KEY_STREAM] = (guint32) (sample->owner >> 32);
  out_key[KEY_OWNER] = (guint32) sample->owner;
  for (guint end = sample->n_frames, first; end > 0; end = first)
    {
      guint32 number = sample->frames[end - 1]->number;

      for (first = end - 1; first > 0 && sample->frames[first]->is_inlined;)
        first--;
      if (number >= self->location_ids->len)
        g_array_set_size (self->location_ids, number + 1);

      guint32 *id = &g_array_index (self->location_ids, guint32, number);
      if (*id == 0)
        *id = add_location (self, sample->frames + first, end - first);
      out_key[length++] = *id;
    }
  return length;
}

#define MAX_LABELS 4

static void
add_label (Profile *self, Pprof__Sample *sample, const char *key, const char *text, gint64 number)
{
  Pprof__Label *label = sample->label[sample->n_label];

  pprof__label__init (label);
  label->key = number_string (self, key);
  label->str = number_string (self, text);
  label->num = number;
  sample->n_label += label->str != 0 || label->num != 0;
}

static void
put_sample (Profile *self, const PlbTallyEntry *entry)
{
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  g_autofree guint64 *locations = g_new (guint64, entry->length);
  gint64 values[MAX_EVENTS + 1] = { 0 };
  Pprof__Label labels[MAX_LABELS];
  Pprof__Label *pointers[MAX_LABELS] = { &labels[0], &labels[1], &labels[2], &labels[3] };
  PlbOwner thread;
  PlbOwner process;

  values[entry->key[KEY_COLUMN]] = (gint64) MIN (entry->cost.weight, G_MAXINT64);
  values[0] = (gint64) entry->cost.samples;
  sample.n_value = self->n_columns;
  sample.value = values;
  for (guint i = KEY_LOCATIONS; i < entry->length; i++)
    locations[sample.n_location_id++] = entry->key[i];
  sample.location_id = locations;

  sample.label = pointers;
  if (plb_capture_get_owner (self->export->capture,
                             (guint64) entry->key[KEY_STREAM] << 32 | entry->key[KEY_OWNER], &thread))
    {
      add_label (self, &sample, "thread", thread.name, 0);
      add_label (self, &sample, "tid", "", thread.tid);
      if (plb_capture_get_owner (self->export->capture, thread.process, &process))
        add_label (self, &sample, "process", process.name, 0);
      add_label (self, &sample, "pid", "", thread.pid);
    }
  put (self, (Pprof__Profile){ .n_sample = 1, .sample = &(Pprof__Sample *){ &sample } });
}

static gboolean
take_batch (GPtrArray *entries, gpointer user_data, GError **error)
{
  gboolean ok = TRUE;

  for (guint i = 0; i < entries->len && ok; i++)
    {
      put_sample (user_data, entries->pdata[i]);
      ok = write_pending (user_data, WRITE_SIZE, error);
    }
  return ok;
}

static void
survey_block (const PlbSampleBlock *block, gpointer user_data)
{
  Profile *self = user_data;

  for (guint i = 0; i < block->samples->len; i++)
    {
      const PlbBlockSample *sample = &g_array_index (block->samples, PlbBlockSample, i);
      const char *event = g_array_index (block->origins, PlbSampleOrigin, sample->origin).event;
      gint64 time_ns = sample->time_ns - block->zero_ns;

      if (time_ns < self->export->range.start_ns || time_ns >= self->export->range.end_ns)
        continue;
      if (find_column (self, event) == 0 && self->n_columns <= MAX_EVENTS && sample->weight > 0
          && *event != '\0' && !g_str_equal (event, PLB_FOLDED_SAMPLES))
        self->events[self->n_columns++] = event;
      if (event == self->events[1])
        self->first_cost
            = (PlbCost){ self->first_cost.samples + 1, self->first_cost.weight + sample->weight };
      self->n_samples++;
    }
}

static void
describe_column (Profile *self, guint column, Pprof__ValueType *out_type)
{
  const char *event = column > 0 ? self->events[column] : "samples";
  gboolean is_time = g_str_equal (event, "cpu-clock") || g_str_equal (event, "task-clock");

  pprof__value_type__init (out_type);
  out_type->type = number_string (self, is_time && self->n_columns == 2 ? "cpu" : event);
  out_type->unit = number_string (self, is_time ? "nanoseconds" : "count");
}

static void
put_header (Profile *self)
{
  PlbCapture *capture = self->export->capture;
  gint64 start_ns = MAX (self->export->range.start_ns, 0);
  Pprof__Profile header = { 0 };
  Pprof__ValueType types[MAX_EVENTS + 1] = { PPROF__VALUE_TYPE__INIT };
  Pprof__ValueType *pointers[MAX_EVENTS + 1];
  PlbClocksRecord clocks;

  for (guint i = 0; i < self->n_columns; i++)
    describe_column (self, i, pointers[i] = &types[i]);
  header.n_sample_type = self->n_columns;
  header.sample_type = pointers;

  /* Cycles and nanoseconds cannot be added up, so mixed events go by their samples, as in Functions. */
  gboolean is_weighed = self->first_cost.samples == self->n_samples;
  header.period_type = &types[is_weighed ? 1 : 0];
  header.period = is_weighed ? (gint64) (self->first_cost.weight / self->n_samples) : 1;
  header.default_sample_type = header.period_type->type;

  /* Imported folded stacks have all their samples in 1 ns, which pprof would give a share of. */
  gint64 duration_ns = plb_capture_get_info (capture).duration_ns;
  header.duration_nanos
      = duration_ns > 1 ? MAX (MIN (self->export->range.end_ns, duration_ns) - start_ns, 0) : 0;
  if (plb_capture_read_clocks (capture, &clocks) && clocks.realtime_ns > 0)
    header.time_nanos = plb_wrapping_add (plb_wrapping_sub (clocks.realtime_ns, clocks.monotonic_ns),
                                          plb_capture_get_zero (capture) + MIN (start_ns, duration_ns));
  put (self, header);
}

static gboolean
write_profile (const PlbExport *gzipped, gpointer user_data, GError **error)
{
  Profile *self = user_data;
  gboolean ok = TRUE;

  self->stream = gzipped->stream;
  number_string (self, "");
  put_header (self);
  if (!plb_tally (self->export, &(PlbTallier){ make_key, take_batch }, self, error))
    return FALSE;

  for (guint i = 0; i < self->mappings->len; i++)
    put (self, (Pprof__Profile){
                   .n_mapping = 1,
                   .mapping = &(Pprof__Mapping *){ &g_array_index (self->mappings, Pprof__Mapping, i) } });
  for (guint i = 0; i < self->strings->len && ok; i++)
    {
      put (self, (Pprof__Profile){ .n_string_table = 1, .string_table = (char **) &self->strings->pdata[i] });
      ok = write_pending (self, WRITE_SIZE, error);
    }
  return ok && write_pending (self, 1, error);
}

gboolean
plb_pprof_export (const PlbExport *export, GError **error)
{
  Profile self = { export, .n_columns = 1 };

  plb_capture_read_samples (export->capture, export->range, survey_block, &self, export->cancellable);
  if (g_cancellable_set_error_if_cancelled (export->cancellable, error))
    return FALSE;
  if (self.n_samples == 0)
    return plb_tally_refuse_nothing (error);

  self.pending = g_byte_array_new ();
  self.strings = g_ptr_array_new_with_free_func (g_free);
  self.string_numbers = g_hash_table_new (g_str_hash, g_str_equal);
  self.function_ids = g_hash_table_new_full (plb_hash_key, g_int64_equal, g_free, NULL);
  self.mappings = g_array_new (FALSE, FALSE, sizeof (Pprof__Mapping));
  self.mapping_ids = g_hash_table_new (NULL, NULL);
  self.location_ids = g_array_new (FALSE, TRUE, sizeof (guint32));

  gboolean ok = plb_export_gzipped (export, write_profile, &self, error);

  g_byte_array_unref (self.pending);
  g_ptr_array_unref (self.strings);
  g_hash_table_unref (self.string_numbers);
  g_hash_table_unref (self.function_ids);
  g_array_unref (self.mappings);
  g_hash_table_unref (self.mapping_ids);
  g_array_unref (self.location_ids);
  return ok;
}
