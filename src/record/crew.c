#include "config.h"

#include "record/crew.h"

#include <glib/gi18n.h>

#include "catalog/words.h"
#include "device/agent-link.h"

#define HEARTBEAT_US G_USEC_PER_SEC
#define SILENCE_NS (G_GINT64_CONSTANT (10) * 1000000000)
/* After one agent's death the others go on for this long, to record what else happened. */
#define WITNESS_US (G_USEC_PER_SEC / 2)
#define STOP_PATIENCE_US (20 * G_USEC_PER_SEC)

typedef struct
{
  PlbCrew *crew;
  PlbAgentLink *link;
  GThread *receiver;
  GThread *pacer;
  gboolean started;
  gboolean cut_short;
  gboolean finished; /* guarded by the crew's mutex */
} Agent;

struct PlbCrew
{
  PlbSink *sink;
  GPtrArray *agents;
  GCancellable *hang_up;

  GMutex mutex;
  GCond changed;
  gint64 stop_us; /* by the monotonic clock */
  GError *error;
};

static void
agent_free (Agent *self)
{
  g_clear_pointer (&self->receiver, g_thread_join);
  g_clear_pointer (&self->pacer, g_thread_join);
  g_clear_pointer (&self->link, plb_agent_link_free);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Agent, agent_free)

PlbCrew *
plb_crew_new (PlbSink *sink)
{
  PlbCrew *self = g_new0 (PlbCrew, 1);

  self->sink = sink;
  self->stop_us = G_MAXINT64;
  self->agents = g_ptr_array_new_with_free_func ((GDestroyNotify) agent_free);
  self->hang_up = g_cancellable_new ();
  g_mutex_init (&self->mutex);
  g_cond_init (&self->changed);
  return self;
}

void
plb_crew_hang_up (PlbCrew *self)
{
  g_cancellable_cancel (self->hang_up);
  g_ptr_array_set_size (self->agents, 0);
}

void
plb_crew_free (PlbCrew *self)
{
  plb_crew_hang_up (self);
  g_ptr_array_unref (self->agents);
  g_object_unref (self->hang_up);
  g_mutex_clear (&self->mutex);
  g_cond_clear (&self->changed);
  g_clear_error (&self->error);
  g_free (self);
}

static const char *
describe_ending (gint64 reason)
{
  switch (reason)
    {
    case PLB_END_STOPPED:
      return _ ("An agent stopped when asked.");
    case PLB_END_DURATION:
      return _ ("An agent stopped: the duration was reached.");
    case PLB_END_TARGET_EXITED:
      return _ ("An agent stopped: the target ended.");
    default:
      return _ ("An agent stopped early.");
    }
}

static void
watch_record (const PlbRecord *record, void *user_data)
{
  Agent *self = user_data;

  if (record->kind == PLB_RECORD_START)
    {
      self->started = TRUE;
      plb_sink_log (self->crew->sink,
                    _ ("Agent %s is recording as process %lld, user %lld, on Linux %s with %lld cores."),
                    record->start.agent_version, (long long) record->start.agent_pid,
                    (long long) record->start.uid, record->start.kernel, (long long) record->start.n_cores);
    }
  else if (record->kind == PLB_RECORD_END)
    {
      self->cut_short = record->end.reason == PLB_END_CUT_SHORT;
      plb_sink_log (self->crew->sink, "%s", describe_ending (record->end.reason));
    }
}

static gboolean
receive (Agent *self, PlbChunk *chunk, GCancellable *cancellable, GError **error)
{
  if (!plb_agent_link_receive (self->link, chunk, cancellable, error))
    return FALSE;
  if (chunk->codec == PLB_CODEC_NONE && (chunk->type == PLB_CHUNK_RECORDS || chunk->type == PLB_CHUNK_END))
    plb_records_decode (chunk->payload, chunk->size, watch_record, self);
  if (chunk->type != PLB_CHUNK_END || (self->started && !self->cut_short))
    return TRUE;

  if (self->started)
    plb_sink_add_chunk (self->crew->sink, chunk, NULL);
  g_set_error_literal (
      error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
      _ ("The agent ended early: something on the device told it to, or it heard nothing from "
         "this computer for too long. Record again."));
  return FALSE;
}

/* Takes @error. */
static void
fail_locked (PlbCrew *self, GError *error)
{
  if (self->error == NULL)
    self->error = error;
  else
    g_error_free (error);
}

static gpointer
run_receiver (gpointer data)
{
  Agent *self = data;
  PlbCrew *crew = self->crew;
  GError *error = NULL;
  PlbChunk chunk;

  while (receive (self, &chunk, crew->hang_up, &error) && plb_sink_add_chunk (crew->sink, &chunk, &error)
         && chunk.type != PLB_CHUNK_END)
    continue;

  g_mutex_lock (&crew->mutex);
  if (error != NULL)
    fail_locked (crew, error);
  self->finished = TRUE;
  crew->stop_us = MIN (crew->stop_us, g_get_monotonic_time () + (error != NULL ? WITNESS_US : 0));
  g_cond_broadcast (&crew->changed);
  g_mutex_unlock (&crew->mutex);
  return NULL;
}

/* A failure to send is not reported: the receiver meets the same one, and knows more about it. */
static gpointer
run_pacer (gpointer data)
{
  Agent *self = data;
  PlbCrew *crew = self->crew;
  gint64 stopped_us = 0;

  g_mutex_lock (&crew->mutex);
  while (!self->finished)
    {
      gint64 wake_us
          = MIN (g_get_monotonic_time () + HEARTBEAT_US, stopped_us == 0 ? crew->stop_us : G_MAXINT64);

      if (g_cond_wait_until (&crew->changed, &crew->mutex, wake_us))
        continue;

      gboolean is_stop = stopped_us == 0 && g_get_monotonic_time () >= crew->stop_us;
      if (is_stop)
        stopped_us = g_get_monotonic_time ();
      gboolean is_overdue = stopped_us != 0 && g_get_monotonic_time () - stopped_us > STOP_PATIENCE_US;
      if (is_overdue)
        fail_locked (
            crew, g_error_new_literal (PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED,
                                       _ ("The agent did not stop in time. Check the link to the device.")));

      g_mutex_unlock (&crew->mutex);
      if (is_overdue)
        g_cancellable_cancel (crew->hang_up);
      else
        plb_agent_link_send (self->link, is_stop ? PLB_RECORD_STOP : PLB_RECORD_HEARTBEAT, crew->hang_up,
                             NULL);
      g_mutex_lock (&crew->mutex);
    }
  g_mutex_unlock (&crew->mutex);
  return NULL;
}

/* What comes before the start is held back, so that an agent which fails leaves no unfinished stream. */
static gboolean
receive_start (Agent *self, GCancellable *cancellable, GError **error)
{
  PlbBuffer held = { 0 };
  PlbChunk chunk;
  gboolean ok = TRUE;

  while (ok && !self->started)
    if ((ok = receive (self, &chunk, cancellable, error)))
      plb_chunk_write (&held, &chunk);

  for (gsize at = 0;
       ok && at < held.size && plb_chunk_parse (held.data + at, held.size - at, &chunk) == PLB_PARSE_OK;
       at += PLB_CHUNK_HEADER_SIZE + chunk.size)
    ok = plb_sink_add_chunk (self->crew->sink, &chunk, error);
  plb_buffer_clear (&held);
  return ok;
}

gboolean
plb_crew_add (PlbCrew *self, PlbDevice *device, const char *const *argv, PlbRequestRecord request,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (Agent) agent = g_new0 (Agent, 1);
  g_autofree char *command = plb_join_words (argv);

  request.stream = PLB_HOST_STREAM + 1 + self->agents->len;
  /* A local pipe always closes, and a recorder suspended with Ctrl+Z should not end its agent. */
  request.silence_ns = plb_device_is_local (device) ? 0 : SILENCE_NS;

  plb_sink_log (self->sink, _ ("Starting %s"), command);
  agent->crew = self;
  agent->link = plb_agent_link_open (device, argv, &request, cancellable, error);
  if (agent->link == NULL || !receive_start (agent, cancellable, error))
    return FALSE;

  agent->receiver = g_thread_new ("plb-receiver", run_receiver, agent);
  agent->pacer = g_thread_new ("plb-pacer", run_pacer, agent);
  g_ptr_array_add (self->agents, g_steal_pointer (&agent));
  return TRUE;
}

void
plb_crew_stop (PlbCrew *self, gint64 delay_ns)
{
  g_mutex_lock (&self->mutex);
  self->stop_us = MIN (self->stop_us, g_get_monotonic_time () + delay_ns / 1000);
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->mutex);
}

gboolean
plb_crew_wait (PlbCrew *self, GError **error)
{
  g_ptr_array_set_size (self->agents, 0);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}
