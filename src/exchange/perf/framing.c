/* Cuts a perf.data's bytes into records. Some hold pieces of one zstd stream of further records, and
 * simpleperf splits those that are too long for a header's size. */
#include "config.h"

#include <glib/gi18n.h>
#include <zstd.h>

#include "exchange/perf/perf-private.h"

#define READ_SIZE (256u << 10)

enum
{
  RECORD_TRACING_DATA = 66,
  RECORD_AUXTRACE = 71,
  RECORD_COMPRESSED = 81,
  RECORD_COMPRESSED_2 = 83,
  FIRST_SIMPLEPERF_RECORD = 32768,
  RECORD_SPLIT = 32772,
  RECORD_SPLIT_END = 32773,
};

/* A run of records that arrives in pieces. */
typedef struct
{
  PlbBuffer bytes;
  guint64 n_to_skip; /* data that follows a record and is not in its size */
} Run;

typedef struct
{
  PlbPerf *perf;
  Run outer;
  Run inner;
  PlbBuffer split;
  ZSTD_DCtx *zstd; /* once needed */
} Framing;

static void
framing_clear (Framing *self)
{
  plb_buffer_clear (&self->outer.bytes);
  plb_buffer_clear (&self->inner.bytes);
  plb_buffer_clear (&self->split);
  ZSTD_freeDCtx (self->zstd);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Framing, framing_clear)

static gboolean take_run (Framing *self, Run *run);

static guint8 *
grow (PlbBuffer *buffer, gsize size)
{
  guint8 *room = plb_buffer_grow (buffer, size);

  if (room == NULL)
    g_error ("out of memory");
  return room;
}

static gboolean
can_go_on (PlbPerf *perf)
{
  return perf->error == NULL && plb_builder_check (perf->builder, &perf->error);
}

static gboolean
decompress (Framing *self, PlbCursor piece)
{
  ZSTD_inBuffer in = { piece.at, piece.left };
  ZSTD_outBuffer out;

  if (self->zstd == NULL && (self->zstd = ZSTD_createDCtx ()) == NULL)
    g_error ("out of memory");
  do
    {
      out = (ZSTD_outBuffer){ grow (&self->inner.bytes, READ_SIZE), READ_SIZE };

      gsize result = ZSTD_decompressStream (self->zstd, &out, &in);

      self->inner.bytes.size -= READ_SIZE - out.pos;
      if (!take_run (self, &self->inner) || ZSTD_isError (result) || !can_go_on (self->perf))
        return FALSE;
    }
  while (in.pos < in.size || out.pos == out.size);
  return TRUE;
}

static gboolean
take_record (Framing *self, Run *run, guint32 type, PlbCursor record)
{
  PlbCursor in = record;

  plb_cursor_take (&in, PLB_PERF_RECORD_HEADER_SIZE);
  switch (type)
    {
    case RECORD_COMPRESSED_2:
      in = plb_take_items (&in, plb_take_u64 (&in), 1);
      return in.at != NULL && run == &self->outer && decompress (self, in);
    case RECORD_COMPRESSED:
      return run == &self->outer && decompress (self, in);
    case RECORD_TRACING_DATA:
      /* Old versions of simpleperf have the data inside the record. */
      run->n_to_skip = in.left <= 8 ? plb_take_u32 (&in) : 0;
      return TRUE;
    case RECORD_AUXTRACE:
      run->n_to_skip = plb_take_u64 (&in);
      plb_builder_skip (self->perf->builder, _ ("blocks of hardware trace"), 1);
      return TRUE;
    case RECORD_SPLIT:
      plb_buffer_put (&self->split, in.at, in.left);
      return self->split.size <= PLB_INPUT_MAX_RECORD && !self->split.failed;
    case RECORD_SPLIT_END:
      if (self->split.size >= PLB_PERF_RECORD_HEADER_SIZE)
        plb_perf_queue_record (self->perf, plb_cursor_over (self->split.data, self->split.size));
      plb_buffer_clear (&self->split);
      return TRUE;
    default:
      plb_perf_queue_record (self->perf, record);
      return TRUE;
    }
}

/* Takes the whole records, and leaves the rest. Returns: FALSE at one that is damaged */
static gboolean
take_run (Framing *self, Run *run)
{
  PlbCursor in = plb_cursor_over (run->bytes.data, run->bytes.size);
  gboolean is_sound = TRUE;

  while (is_sound)
    {
      gsize n_skipped = MIN (run->n_to_skip, in.left);

      plb_cursor_take (&in, n_skipped);
      run->n_to_skip -= n_skipped;
      if (in.left < PLB_PERF_RECORD_HEADER_SIZE)
        break;

      guint64 header = plb_load_le64 (in.at);
      guint32 type = (guint32) header;
      gsize size = header >> 48 | (type >= FIRST_SIMPLEPERF_RECORD ? (header >> 16 & 0xffff0000) : 0);

      is_sound = type != 0 && type <= G_MAXUINT16 && size >= PLB_PERF_RECORD_HEADER_SIZE
                 && size <= PLB_INPUT_MAX_RECORD;
      if (!is_sound || size > in.left)
        break;
      if ((is_sound = take_record (self, run, type, plb_cursor_over (in.at, size))))
        plb_cursor_take (&in, size);
    }
  plb_buffer_consume (&run->bytes, run->bytes.size - in.left);
  return is_sound;
}

gboolean
plb_perf_read_records (PlbPerf *perf, guint64 offset, guint64 end, guint64 *out_offset)
{
  g_auto (Framing) self = { perf };
  gboolean is_sound = TRUE;

  while (is_sound && offset < end)
    {
      gsize size = MIN (end - offset, READ_SIZE);

      is_sound = plb_perf_read_into (perf, grow (&self.outer.bytes, size), size, offset)
                 && take_run (&self, &self.outer) && can_go_on (perf);
      offset += size;
      plb_input_report (perf->input, (double) offset / (double) perf->file_size);
    }
  *out_offset = offset - self.outer.bytes.size;
  return is_sound && self.outer.bytes.size == 0 && self.outer.n_to_skip == 0 && self.inner.bytes.size == 0
         && self.split.size == 0;
}
