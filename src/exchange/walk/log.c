#include "exchange/walk/spool.h"
#include "exchange/walk/walk.h"

typedef struct
{
  PlbRange range;
  PlbSpool *spool;
  PlbBuffer record;
  const PlbTrack *track;
  PlbWalkLogFunc func;
  gpointer user_data;
} Walk;

static void
take_line (const PlbTrack *track, const PlbLogLine *line, gpointer user_data)
{
  Walk *self = user_data;

  if (line->time_ns < self->range.start_ns || line->time_ns >= self->range.end_ns)
    return;
  plb_buffer_reset (&self->record);
  plb_buffer_put_varint (&self->record, line->level << 1 | line->continues);
  plb_buffer_put_signed (&self->record, line->pid);
  plb_buffer_put_signed (&self->record, line->tid);
  plb_spool_put_text (&self->record, line->tag);
  plb_spool_put_text (&self->record, line->text);
  plb_spool_add (self->spool, track, line->time_ns, &self->record);
}

static gboolean
go_on (gpointer user_data)
{
  return plb_spool_check (((Walk *) user_data)->spool, NULL);
}

static gboolean
give_line (gint64 time_ns, PlbCursor in, gpointer user_data)
{
  Walk *self = user_data;
  guint64 bits = plb_cursor_varint (&in);
  PlbLogLine line = { .time_ns = time_ns, .level = (PlbLogLevel) (bits >> 1), .continues = (bits & 1) != 0 };

  line.pid = (gint32) plb_cursor_signed (&in);
  line.tid = (gint32) plb_cursor_signed (&in);
  line.tag = plb_cursor_string (&in);
  line.text = plb_cursor_string (&in);
  return self->func (self->track, &line, self->user_data);
}

gboolean
plb_walk_log (PlbCapture *capture, PlbRange range, PlbWalkLogFunc func, gpointer user_data,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbSpool) spool = plb_spool_new (PLB_SPOOL_SIZE, cancellable);
  Walk self = { range, spool, .func = func, .user_data = user_data };

  plb_capture_scan_rows (capture, PLB_CHUNK_LOGS, &(PlbRowScanner){ NULL, take_line, go_on }, &self);
  plb_buffer_clear (&self.record);

  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  gboolean ok = plb_spool_check (spool, error);
  for (guint i = 0; i < tracks->len && ok; i++)
    ok = plb_spool_read (spool, self.track = tracks->pdata[i], give_line, &self, error);
  return ok;
}
