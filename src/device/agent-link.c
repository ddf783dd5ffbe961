#include "config.h"

#include "device/agent-link.h"

#include <glib/gi18n.h>

#define SILENCE_S 8
#define READ_SIZE 65536

struct PlbAgentLink
{
  PlbDevice *device;
  PlbPipe *pipe;

  GMutex send_lock;
  uint32_t stream;
  uint32_t n_sent;

  GByteArray *input;
  gsize offset; /* of the first byte in the input that has not been handed out */
  gboolean has_header;
};

static gboolean
send_record (PlbAgentLink *self, const PlbRecord *record, GCancellable *cancellable, GError **error)
{
  PlbBuffer bytes = { 0 };
  gboolean sent;

  g_mutex_lock (&self->send_lock);
  plb_record_write_chunk (&bytes, self->stream, self->n_sent++, record);
  if (bytes.failed)
    g_error ("out of memory");
  sent = plb_pipe_write (self->pipe, bytes.data, bytes.size, cancellable, error);
  g_mutex_unlock (&self->send_lock);
  plb_buffer_clear (&bytes);
  return sent;
}

PlbAgentLink *
plb_agent_link_open (PlbDevice *device, const char *const *argv, const PlbRequestRecord *request,
                     GCancellable *cancellable, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (PlbAgentLink) self = NULL;
  g_auto (GStrv) command = NULL;
  PlbPipe *pipe;

  g_strv_builder_addv (builder, (const char **) argv);
  if (!g_str_equal (argv[g_strv_length ((GStrv) argv) - 1], "--pipe"))
    g_strv_builder_add (builder, "--pipe");
  command = g_strv_builder_end (builder);
  pipe = plb_device_spawn (device, (const char *const *) command, cancellable, error);
  if (pipe == NULL)
    return NULL;

  self = g_new0 (PlbAgentLink, 1);
  self->device = g_object_ref (device);
  self->pipe = pipe;
  self->stream = request->stream;
  self->input = g_byte_array_new ();
  g_mutex_init (&self->send_lock);

  /* An agent that cannot start does not take the request either. Receiving tells why, in its own words. */
  send_record (self, &(PlbRecord){ .kind = PLB_RECORD_REQUEST, .request = *request }, cancellable, NULL);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

void
plb_agent_link_free (PlbAgentLink *self)
{
  if (self == NULL)
    return;
  g_object_unref (self->pipe);
  g_object_unref (self->device);
  g_byte_array_unref (self->input);
  g_mutex_clear (&self->send_lock);
  g_free (self);
}

gboolean
plb_agent_link_send (PlbAgentLink *self, PlbRecordKind kind, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (kind == PLB_RECORD_STOP || kind == PLB_RECORD_HEARTBEAT, FALSE);

  return send_record (self, &(PlbRecord){ .kind = kind }, cancellable, error);
}

static gboolean
fail_ended (PlbAgentLink *self, GError **error)
{
  int status = plb_pipe_get_exit_status (self->pipe);
  g_autofree char *said = g_strstrip (plb_pipe_dup_stderr (self->pipe));
  g_autoptr (GString) message = g_string_new (NULL);
  const char *name = plb_device_get_name (self->device);

  if (status > 128 && status < 128 + NSIG)
    g_string_printf (message, _ ("The agent on %s was ended by signal %d (%s)."), name, status - 128,
                     g_strsignal (status - 128));
  else if (!self->has_header)
    g_string_printf (message, _ ("The agent could not start on %s (exit status %d)."), name, status);
  else
    g_string_printf (message, _ ("The agent on %s ended early (exit status %d)."), name, status);
  if (*said != '\0')
    g_string_append_printf (g_string_append_c (message, ' '), _ ("It said: “%s”."), said);
  g_string_append_c (message, ' ');
  g_string_append (message, self->has_header
                                ? _ ("Check that the device has free memory and that nothing else ends the "
                                     "agent, then try again.")
                                : _ ("Check that the device lets programs run from the agent’s folder."));
  g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED, message->str);
  return FALSE;
}

static gboolean
read_more (PlbAgentLink *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gsize n_kept = self->input->len - self->offset;
  gssize count;

  g_byte_array_remove_range (self->input, 0, self->offset);
  self->offset = 0;
  g_byte_array_set_size (self->input, n_kept + READ_SIZE);
  count = plb_pipe_read (self->pipe, self->input->data + n_kept, READ_SIZE, SILENCE_S * 1000, cancellable,
                         &cause);
  g_byte_array_set_size (self->input, n_kept + MAX (count, 0));

  if (count >= 0)
    return count > 0 || fail_ended (self, error);
  if (!g_error_matches (cause, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED))
    g_propagate_error (error, g_steal_pointer (&cause));
  else if (plb_device_is_local (self->device))
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED,
                 _ ("The agent has said nothing for %d seconds. Check that it is not stopped and that the "
                    "computer is not overloaded, then try again."),
                 SILENCE_S);
  else
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED,
                 _ ("The agent on %s has said nothing for %d seconds. Reconnect the device, check that it "
                    "is awake, and try again."),
                 plb_device_get_name (self->device), SILENCE_S);
  return FALSE;
}

static void
find_failure (const PlbRecord *record, void *user_data)
{
  char **message = user_data;
  g_autofree char *raw = NULL;

  if (record->kind != PLB_RECORD_FAILURE || *message != NULL)
    return;
  raw = g_strconcat (record->warning.message, " ", record->warning.fix, NULL);
  *message = g_strchomp (g_utf8_make_valid (raw, -1));
}

static gboolean
check_no_failure (const PlbChunk *chunk, GError **error)
{
  g_autofree char *message = NULL;

  if (chunk->type == PLB_CHUNK_RECORDS && chunk->codec == PLB_CODEC_NONE)
    plb_records_decode (chunk->payload, chunk->size, find_failure, &message);
  if (message != NULL)
    g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED, message);
  return message == NULL;
}

static PlbParseResult
take_chunk (PlbAgentLink *self, PlbChunk *out_chunk)
{
  PlbParseResult result;
  uint32_t version = 0;

  if (self->offset == self->input->len)
    return PLB_PARSE_SHORT;
  if (!self->has_header)
    {
      result = plb_file_header_parse (self->input->data, self->input->len, &version);
      if (result != PLB_PARSE_OK)
        return result;
      if (version != PLB_FORMAT_VERSION)
        return PLB_PARSE_BAD;
      self->has_header = TRUE;
      self->offset = PLB_FILE_HEADER_SIZE;
    }
  result = plb_chunk_parse (self->input->data + self->offset, self->input->len - self->offset, out_chunk);
  if (result == PLB_PARSE_OK)
    self->offset += PLB_CHUNK_HEADER_SIZE + out_chunk->size;
  return result;
}

gboolean
plb_agent_link_receive (PlbAgentLink *self, PlbChunk *out_chunk, GCancellable *cancellable, GError **error)
{
  PlbParseResult result;

  while ((result = take_chunk (self, out_chunk)) == PLB_PARSE_SHORT)
    if (!read_more (self, cancellable, error))
      return FALSE;
  if (result == PLB_PARSE_OK)
    return check_no_failure (out_chunk, error);

  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
               self->has_header
                   ? _ ("The data from the agent on %s is damaged. Try again; for a device, with "
                        "another cable.")
                   : _ ("What answered on %s is not this version’s agent. Check "
                        "PLUMBLINE_AGENT_DIR, and that the device’s shell prints no greeting."),
               plb_device_get_name (self->device));
  return FALSE;
}
