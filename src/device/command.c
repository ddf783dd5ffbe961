#include "config.h"

#include "device/command.h"

#include <glib/gi18n.h>

#define MAX_OUTPUT (32u << 20)
#define MAX_COMPLAINT_LINES 3

PlbOutput *
plb_device_run (PlbDevice *device, const char *const *argv, int timeout_s, GCancellable *cancellable,
                GError **error)
{
  g_autoptr (PlbPipe) pipe = plb_device_spawn (device, argv, cancellable, error);

  return pipe != NULL ? plb_pipe_finish (pipe, argv[0], device, timeout_s, cancellable, error) : NULL;
}

PlbOutput *
plb_pipe_finish (PlbPipe *pipe, const char *program, PlbDevice *device, int timeout_s,
                 GCancellable *cancellable, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + timeout_s * G_TIME_SPAN_SECOND;
  g_autoptr (GString) text = g_string_new (NULL);
  PlbOutput *self;

  for (;;)
    {
      char buffer[16384];
      int left_ms = MAX (deadline - g_get_monotonic_time (), 0) / G_TIME_SPAN_MILLISECOND;
      gssize count = plb_pipe_read (pipe, buffer, sizeof buffer, left_ms, cancellable, error);

      if (count < 0)
        return NULL;
      if (count == 0)
        break;
      if (text->len > MAX_OUTPUT)
        {
          g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                       _ ("“%s” prints without end on %s. Restart the device."), program,
                       plb_device_get_name (device));
          return NULL;
        }
      g_string_append_len (text, buffer, count);
    }

  self = g_new0 (PlbOutput, 1);
  self->out = g_utf8_make_valid (text->str, text->len);
  self->raw = g_steal_pointer (&text);
  self->status = plb_pipe_get_exit_status (pipe);
  self->err = plb_pipe_dup_stderr (pipe);
  return self;
}

void
plb_output_free (PlbOutput *self)
{
  g_free (self->out);
  g_free (self->err);
  g_string_free (self->raw, TRUE);
  g_free (self);
}

char *
plb_output_dup_complaint (const PlbOutput *self)
{
  g_autofree char *both = g_strconcat (self->err, "\n", self->out, NULL);
  g_auto (GStrv) lines = g_strsplit (both, "\n", -1);
  g_autoptr (GString) complaint = g_string_new (NULL);
  int n_kept = 0;

  for (char **line = lines; *line != NULL && n_kept < MAX_COMPLAINT_LINES; line++)
    if (!g_ascii_isspace (**line) && *g_strchomp (*line) != '\0')
      g_string_append_printf (complaint, n_kept++ == 0 ? "%s" : " %s", *line);
  if (n_kept == 0)
    g_string_printf (complaint, _ ("exit status %d"), self->status);
  return g_string_free (g_steal_pointer (&complaint), FALSE);
}
