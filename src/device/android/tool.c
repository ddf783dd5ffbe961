#include "config.h"

#include "device/android/tool.h"

#include <glib/gi18n.h>

#include "format/escort.h"

#define WAKE_MS 100
#define HEARTBEAT_US G_USEC_PER_SEC
#define MAX_LINE 1000
/* The line between what a tool printed and its file. */
#define DIVIDER "plumbline-file-follows"

struct _PlbTool
{
  GInputStream parent_instance;

  PlbPipe *pipe;
  gint64 patience_us;
  void (*on_silence) (gpointer user_data);
  gpointer user_data;

  int is_stopping; /* atomic */
  gboolean has_sent_stop;
  gint64 sent_us;
  gint64 heard_us;
};

G_DEFINE_FINAL_TYPE (PlbTool, plb_tool, G_TYPE_INPUT_STREAM)

/* A failure to send is not reported: the next read meets the same one. */
static void
keep_alive (PlbTool *self, GCancellable *cancellable)
{
  gint64 now_us = g_get_monotonic_time ();
  gboolean is_stop = plb_tool_is_stopping (self) && !self->has_sent_stop;
  char byte = is_stop ? PLB_ESCORT_STOP : PLB_ESCORT_HEARTBEAT;

  if (!is_stop && now_us - self->sent_us < HEARTBEAT_US)
    return;
  plb_pipe_write (self->pipe, &byte, 1, cancellable, NULL);
  self->sent_us = now_us;
  self->has_sent_stop |= is_stop;
  if (is_stop)
    self->heard_us = now_us;
}

static gssize
plb_tool_read (GInputStream *stream, void *buffer, gsize size, GCancellable *cancellable, GError **error)
{
  PlbTool *self = PLB_TOOL (stream);

  for (;;)
    {
      g_autoptr (GError) cause = NULL;

      keep_alive (self, cancellable);

      gssize count = plb_pipe_read (self->pipe, buffer, size, WAKE_MS, cancellable, &cause);
      if (count >= 0)
        {
          self->heard_us = g_get_monotonic_time ();
          return count;
        }
      if (!g_error_matches (cause, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return -1;
        }
      if (self->has_sent_stop && g_get_monotonic_time () - self->heard_us > self->patience_us)
        {
          g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED,
                               _ ("It did not stop in time."));
          return -1;
        }
      if (self->on_silence != NULL)
        self->on_silence (self->user_data);
    }
}

static void
plb_tool_finalize (GObject *object)
{
  g_object_unref (PLB_TOOL (object)->pipe);
  G_OBJECT_CLASS (plb_tool_parent_class)->finalize (object);
}

static void
plb_tool_class_init (PlbToolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_tool_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = plb_tool_read;
}

static void
plb_tool_init (PlbTool *self)
{
}

/* adbd ends a shell with SIGHUP, which this one sits out, to clean up. */
static char *
write_script (const PlbToolSpec *spec)
{
  GString *script = g_string_new ("trap '' HUP PIPE; agent=$1 size=$2 file=$3; shift 3;");

  g_string_append_printf (script, "\"$agent\" --escort \"$size\" \"$@\"%s; status=$?;",
                          spec->file != NULL ? " 2>&1" : "");
  /* A stop that comes after the tool has ended by itself must not cut the file. */
  if (spec->file != NULL)
    g_string_append_printf (script,
                            "trap '' TERM; if [ $status != %d ]; then echo; echo " DIVIDER ";"
                            "  [ ! -s \"$file\" ] || \"$agent\" --escort 0 cat \"$file\";"
                            "fi; rm -f \"$file\";",
                            PLB_ESCORT_HOST_LOST);
  g_string_append (script, "exit $status");
  return g_string_free (script, FALSE);
}

PlbTool *
plb_tool_start (PlbDevice *device, const char *agent, const PlbToolSpec *spec, GCancellable *cancellable,
                GError **error)
{
  gsize size = 0;
  const void *input = spec->input != NULL ? g_bytes_get_data (spec->input, &size) : NULL;
  g_autofree char *script = write_script (spec);
  g_autofree char *size_text = g_strdup_printf ("%" G_GSIZE_FORMAT, size);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  g_strv_builder_add_many (words, "sh", "-c", script, "sh", agent, size_text,
                           spec->file != NULL ? spec->file : "", NULL);
  g_strv_builder_addv (words, (const char **) spec->argv);

  g_auto (GStrv) argv = g_strv_builder_end (words);
  g_autoptr (PlbPipe) pipe = plb_device_spawn (device, (const char *const *) argv, cancellable, error);
  if (pipe == NULL || (size > 0 && !plb_pipe_write (pipe, input, size, cancellable, error)))
    return NULL;

  PlbTool *self = g_object_new (PLB_TYPE_TOOL, NULL);
  self->pipe = g_steal_pointer (&pipe);
  plb_tool_set_patience (self, spec->patience_s);
  return self;
}

void
plb_tool_set_patience (PlbTool *self, int patience_s)
{
  self->patience_us = patience_s * G_TIME_SPAN_SECOND;
}

void
plb_tool_stop (PlbTool *self)
{
  g_atomic_int_set (&self->is_stopping, TRUE);
}

gboolean
plb_tool_is_stopping (PlbTool *self)
{
  return g_atomic_int_get (&self->is_stopping);
}

void
plb_tool_watch_silence (PlbTool *self, void (*func) (gpointer user_data), gpointer user_data)
{
  self->on_silence = func;
  self->user_data = user_data;
}

char *
plb_tool_read_line (PlbTool *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) line = g_string_new (NULL);

  for (char byte = '\0'; byte != '\n';)
    {
      if (plb_tool_read (G_INPUT_STREAM (self), &byte, 1, cancellable, error) <= 0)
        return NULL;
      if (byte != '\n' && line->len < MAX_LINE)
        g_string_append_c (line, byte);
    }
  return g_str_equal (line->str, DIVIDER) ? NULL : g_utf8_make_valid (line->str, (gssize) line->len);
}

int
plb_tool_get_exit_status (PlbTool *self)
{
  return plb_pipe_get_exit_status (self->pipe);
}

char *
plb_tool_dup_stderr (PlbTool *self)
{
  return plb_pipe_dup_stderr (self->pipe);
}
