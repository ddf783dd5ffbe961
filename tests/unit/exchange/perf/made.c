#include "made.h"

#include <zstd.h>

#include "capture/sample-block.h"

#define ATTR_SIZE 128
#define HEADER_SIZE 104
#define SAMPLE_ID_ALL (1 << 18)

void
made_init (Made *self)
{
  *self = (Made){ { { 1, 0, 1000, USUAL_FIELDS } }, 1 };
}

void
made_clear (Made *self)
{
  plb_buffer_clear (&self->data);
  for (guint i = 0; i < G_N_ELEMENTS (self->features); i++)
    plb_buffer_clear (&self->features[i]);
}

void
put_words (PlbBuffer *out, const guint64 *words, gsize count)
{
  for (gsize i = 0; i < count; i++)
    plb_store_le (plb_buffer_grow (out, 8), words[i], 8);
}

void
put_u32 (PlbBuffer *out, guint32 value)
{
  plb_store_le (plb_buffer_grow (out, 4), value, 4);
}

void
put_text (PlbBuffer *out, const char *text)
{
  plb_buffer_put (out, text, strlen (text) + 1);
}

void
put_record (PlbBuffer *out, guint32 type, guint misc, gconstpointer body, gsize size)
{
  put_words (out, WORDS (PAIR (type, misc | (size + 8) << 16)));
  plb_buffer_put (out, body, size);
}

void
made_record (Made *self, guint32 type, guint misc, const guint64 *words, gsize count)
{
  put_record (&self->data, type, misc, NULL, 0);
  plb_store_le (self->data.data + self->data.size - 2, 8 + 8 * count, 2);
  put_words (&self->data, words, count);
}

void
made_stamped (Made *self, guint32 type, guint misc, int tid, guint64 time, const char *text,
              const guint64 *words, gsize count)
{
  PlbBuffer body = { 0 };

  put_words (&body, words, count);
  if (text != NULL)
    put_text (&body, text);
  while (body.size % 8 != 0)
    put_text (&body, "");
  put_words (&body, WORDS (PAIR (tid, tid), time, 1, 0));
  put_record (&self->data, type, misc, body.data, body.size);
  plb_buffer_clear (&body);
}

void
made_map (Made *self, int pid, guint64 time, guint64 start, guint64 size, guint64 offset, const char *path)
{
  made_stamped (self, 1, pid < 0 ? 1 : 2, pid, time, path, WORDS (PAIR (pid, pid), start, size, offset));
}

void
made_sample (Made *self, int pid, int tid, guint64 time, const guint64 *chain, gsize count)
{
  PlbBuffer body = { 0 };

  put_words (&body, WORDS (chain[1], PAIR (pid, tid), time, 1, 0, 10, count));
  put_words (&body, chain, count);
  put_record (&self->data, 9, chain[0] == KERNEL ? 1 : 2, body.data, body.size);
  plb_buffer_clear (&body);
}

void
made_string_feature (Made *self, guint feature, const char *text)
{
  put_u32 (&self->features[feature], (guint32) strlen (text) + 1);
  put_text (&self->features[feature], text);
}

void
made_compress (Made *self, guint32 type, gsize piece_size)
{
  gsize room = ZSTD_compressBound (self->data.size);
  g_autofree guint8 *packed = g_malloc (room);
  gsize size = ZSTD_compress (packed, room, self->data.data, self->data.size, 1);

  plb_buffer_reset (&self->data);
  for (gsize at = 0; at < size; at += piece_size)
    {
      PlbBuffer body = { 0 };

      if (type == 83)
        put_words (&body, WORDS (MIN (piece_size, size - at)));
      plb_buffer_put (&body, packed + at, MIN (piece_size, size - at));
      while (type == 83 && body.size % 8 != 0)
        put_text (&body, "");
      put_record (&self->data, type, 0, body.data, body.size);
      plb_buffer_clear (&body);
    }
}

static void
put_attr (PlbBuffer *out, const MadeEvent *event)
{
  put_words (out, WORDS (PAIR (event->type, ATTR_SIZE), event->config, event->period, event->fields,
                         event->read_format, SAMPLE_ID_ALL, 0, 0, 0, event->branch_type, event->registers, 0,
                         0, 0, 0, 0));
}

static GBytes *
take_bytes (PlbBuffer *buffer)
{
  return g_bytes_new_with_free_func (buffer->data, buffer->size, free, buffer->data);
}

GBytes *
made_file (Made *self)
{
  guint64 attrs = HEADER_SIZE + 8 * self->n_events;
  guint64 data = attrs + (ATTR_SIZE + 16) * (guint64) self->n_events;
  guint64 offset = data + self->data.size;
  guint64 bits[4] = { 0 };
  PlbBuffer out = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (self->features); i++)
    if (self->features[i].size > 0)
      {
        bits[i / 64] |= G_GUINT64_CONSTANT (1) << i % 64;
        offset += 16;
      }
  plb_buffer_put (&out, "PERFILE2", 8);
  put_words (&out, WORDS (HEADER_SIZE, ATTR_SIZE + 16, attrs, data - attrs, data, self->data.size, 0, 0));
  put_words (&out, bits, G_N_ELEMENTS (bits));
  for (guint i = 0; i < self->n_events; i++)
    put_words (&out, WORDS (i + 1));
  for (guint i = 0; i < self->n_events; i++)
    {
      put_attr (&out, &self->events[i]);
      put_words (&out, WORDS (HEADER_SIZE + 8 * i, 8));
    }
  plb_buffer_put (&out, self->data.data, self->data.size);
  for (guint i = 0; i < G_N_ELEMENTS (self->features); offset += self->features[i++].size)
    if (self->features[i].size > 0)
      put_words (&out, WORDS (offset, self->features[i].size));
  for (guint i = 0; i < G_N_ELEMENTS (self->features); i++)
    plb_buffer_put (&out, self->features[i].data, self->features[i].size);
  return take_bytes (&out);
}

GBytes *
made_pipe (Made *self)
{
  PlbBuffer out = { 0 };
  PlbBuffer body = { 0 };

  plb_buffer_put (&out, "PERFILE2", 8);
  put_words (&out, WORDS (16));
  for (guint i = 0; i < self->n_events; i++, plb_buffer_reset (&body))
    {
      put_attr (&body, &self->events[i]);
      put_words (&body, WORDS (i + 1));
      put_record (&out, 64, 0, body.data, body.size);
    }
  for (guint i = 0; i < G_N_ELEMENTS (self->features); i++, plb_buffer_reset (&body))
    if (self->features[i].size > 0)
      {
        put_words (&body, WORDS (i));
        plb_buffer_put (&body, self->features[i].data, self->features[i].size);
        put_record (&out, 80, 0, body.data, body.size);
      }
  plb_buffer_put (&out, self->data.data, self->data.size);
  plb_buffer_clear (&body);
  return take_bytes (&out);
}

Imported
import_perf (GBytes *file)
{
  g_autoptr (GBytes) owned = file;

  return imported_from (&plb_perf_data_importer, g_bytes_get_data (owned, NULL), g_bytes_get_size (owned));
}

typedef struct
{
  PlbCapture *capture;
  GPtrArray *lines; /* each begins with its time */
  GHashTable *threads;
  GHashTable *processes;
  Totals totals;
} Reading;

#define TIME_LENGTH 20

static char *
describe_frame (PlbCapture *capture, PlbFrame frame)
{
  if (frame.image == NULL)
    return g_strdup (frame.offset == PLB_FRAME_CUT_OFF       ? "cut"
                     : frame.offset == PLB_FRAME_NOT_UNWOUND ? "copy"
                                                             : "?");

  g_autoptr (PlbSymbolTable) table = plb_capture_read_symbols (capture, frame.image);
  PlbSymbol symbol;

  if (plb_symbol_table_find (table, frame.offset, &symbol) && symbol.n_frames > 0)
    return g_strdup (symbol.frames[0].function);
  return g_strdup_printf ("%s+%" G_GINT64_MODIFIER "x", frame.image->name, frame.offset);
}

static PlbOwner
find_owner (PlbCapture *capture, const PlbSampleBlock *block, const PlbBlockSample *sample)
{
  PlbOwner owner = { .name = "" };

  plb_capture_get_owner (
      capture,
      plb_sample_block_get_owner (block, &g_array_index (block->origins, PlbSampleOrigin, sample->origin)),
      &owner);
  return owner;
}

static void
describe_block (const PlbSampleBlock *block, gpointer user_data)
{
  Reading *self = user_data;
  const guint16 *depths = (guint16 *) block->node_depths->data;

  for (guint i = 0; i < block->samples->len; i++)
    {
      const PlbBlockSample *sample = &g_array_index (block->samples, PlbBlockSample, i);
      g_autoptr (GString) stack = g_string_new (NULL);

      for (guint node = sample->node, depth = depths[node]; depth > 0; node--)
        if (depths[node] == depth)
          {
            guint32 number = g_array_index (block->node_frames, guint32, node);
            g_autofree char *frame
                = describe_frame (self->capture, g_array_index (block->frames, PlbBlockFrame, number).frame);

            g_string_prepend (g_string_prepend (stack, frame), --depth > 0 ? ";" : "");
          }
      g_ptr_array_add (self->lines,
                       g_strdup_printf ("%0*" G_GINT64_FORMAT "%s*%" G_GUINT64_FORMAT ":%s", TIME_LENGTH,
                                        sample->time_ns, find_owner (self->capture, block, sample).name,
                                        sample->weight, stack->str));
    }
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

char *
describe_samples (const Imported *imported)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  GString *text = g_string_new (NULL);

  g_assert_no_error (imported->error);
  plb_capture_read_samples (imported->capture, (PlbRange){ G_MININT64, G_MAXINT64 }, describe_block,
                            &(Reading){ imported->capture, lines }, NULL);
  g_ptr_array_sort (lines, compare_lines);
  for (guint i = 0; i < lines->len; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? " " : "", (char *) lines->pdata[i] + TIME_LENGTH);
  return g_string_free (text, FALSE);
}

static void
count_block (const PlbSampleBlock *block, gpointer user_data)
{
  Reading *self = user_data;

  for (guint i = 0; i < block->samples->len; i++)
    {
      const PlbBlockSample *sample = &g_array_index (block->samples, PlbBlockSample, i);
      PlbOwner owner = find_owner (self->capture, block, sample);

      self->totals.n_samples++;
      self->totals.weight += sample->weight;
      self->totals.n_threads += g_hash_table_add (self->threads, GINT_TO_POINTER (owner.tid));
      self->totals.n_processes += g_hash_table_add (self->processes, GINT_TO_POINTER (owner.pid));
    }
}

Totals
count_samples (const Imported *imported)
{
  g_autoptr (GHashTable) threads = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) processes = g_hash_table_new (NULL, NULL);
  Reading reading = { imported->capture, NULL, threads, processes };

  g_assert_no_error (imported->error);
  plb_capture_read_samples (imported->capture, (PlbRange){ G_MININT64, G_MAXINT64 }, count_block, &reading,
                            NULL);
  return reading.totals;
}

GBytes *
read_shared_trace (const char *name)
{
  const char *shared = g_getenv ("PLB_SHARED_DIR");
  g_autofree char *path = g_build_filename (shared != NULL ? shared : "../shared", "traces", name, NULL);
  char *data = NULL;
  gsize size = 0;

  if (g_file_get_contents (path, &data, &size, NULL))
    return g_bytes_new_take (data, size);
  g_test_skip ("../shared/traces is absent");
  return NULL;
}
