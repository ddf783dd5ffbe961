#include "config.h"

#include "adb/shell.h"

#include <glib/gi18n.h>

#include "format/shell-packets.h"

/* A packet is put together on the stack, so that it leaves in one piece. */
#define MAX_WRITE (4096 - PLB_SHELL_HEADER_SIZE)
#define MAX_STDERR 8192

struct PlbAdbShell
{
  GSocket *socket;
  guint8 header[PLB_SHELL_HEADER_SIZE];
  gsize header_size;
  guint32 left; /* of the packet's data, once its header is whole */
  GString *stderr_text;
  int exit_status;
};

char *
plb_adb_quote (const char *const *argv)
{
  static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+./:,@%";
  GString *line = g_string_new (NULL);

  for (const char *const *word = argv; *word != NULL; word++)
    {
      gboolean is_plain = **word != '\0' && (*word)[strspn (*word, plain)] == '\0';
      g_autofree char *quoted = is_plain ? g_strdup (*word) : g_shell_quote (*word);

      if (word != argv)
        g_string_append_c (line, ' ');
      g_string_append (line, quoted);
    }
  return g_string_free (line, FALSE);
}

GStrv
plb_adb_split (const char *line, GError **error)
{
  /* GLib's splitter drops everything after a '#', as in "--colour #ff0000". A byte that UTF-8 never holds
   * stands in for it meanwhile. */
  g_autofree char *masked = g_strdelimit (g_strdup (line), "#", '\xff');
  g_autoptr (GError) cause = NULL;
  GStrv words = NULL;

  if (!g_utf8_validate (line, -1, NULL))
    {
      g_set_error_literal (error, G_SHELL_ERROR, G_SHELL_ERROR_FAILED,
                           _ ("The text is not UTF-8. Type it again."));
      return NULL;
    }
  if (g_shell_parse_argv (masked, NULL, &words, &cause))
    {
      for (char **word = words; *word != NULL; word++)
        g_strdelimit (*word, "\xff", '#');
      return words;
    }
  if (g_error_matches (cause, G_SHELL_ERROR, G_SHELL_ERROR_EMPTY_STRING))
    return g_new0 (char *, 1);
  g_set_error_literal (error, G_SHELL_ERROR, G_SHELL_ERROR_BAD_QUOTING,
                       _ ("A quote is not closed, or a backslash is last. Close it or remove it."));
  return NULL;
}

PlbAdbShell *
plb_adb_shell_open (const PlbAdbTarget *target, const char *command, GCancellable *cancellable,
                    GError **error)
{
  g_autofree char *service = g_strconcat ("shell,v2,raw:", command, NULL);
  GSocket *socket = plb_adb_open_service (target, service, cancellable, error);

  return socket != NULL ? plb_adb_shell_new (socket) : NULL;
}

PlbAdbShell *
plb_adb_shell_new (GSocket *socket)
{
  PlbAdbShell *self = g_new0 (PlbAdbShell, 1);

  self->socket = socket;
  self->stderr_text = g_string_new (NULL);
  self->exit_status = -1;
  return self;
}

void
plb_adb_shell_free (PlbAdbShell *self)
{
  g_object_unref (self->socket);
  g_string_free (self->stderr_text, TRUE);
  g_free (self);
}

static void
take_header_bytes (PlbAdbShell *self, gsize count)
{
  self->header_size += count;
  if (self->header_size < PLB_SHELL_HEADER_SIZE)
    return;
  memcpy (&self->left, self->header + 1, sizeof self->left);
  self->left = GUINT32_FROM_LE (self->left);
  self->header_size = 0;
}

gssize
plb_adb_shell_read (PlbAdbShell *self, void *buffer, gsize size, int timeout_ms, GCancellable *cancellable,
                    GError **error)
{
  gint64 deadline = g_get_monotonic_time () + timeout_ms * G_TIME_SPAN_MILLISECOND;

  while (self->exit_status < 0)
    {
      int wait_ms = MAX (deadline - g_get_monotonic_time (), 0) / G_TIME_SPAN_MILLISECOND;
      gboolean in_header = self->left == 0;
      gssize count = plb_adb_socket_read_some (
          self->socket, in_header ? self->header + self->header_size : buffer,
          in_header ? PLB_SHELL_HEADER_SIZE - self->header_size : MIN (size, self->left), wait_ms,
          cancellable, error);

      if (count < 0)
        return -1;
      if (in_header)
        {
          take_header_bytes (self, count);
          continue;
        }

      self->left -= count;
      if (self->header[0] == PLB_SHELL_STDOUT)
        return count;
      if (self->header[0] == PLB_SHELL_EXIT)
        self->exit_status = *(guint8 *) buffer;
      else if (wait_ms == 0 && self->stderr_text->len == MAX_STDERR)
        {
          /* A flood on stderr is no answer. */
          plb_adb_fail_timed_out (error);
          return -1;
        }
      else if (self->header[0] == PLB_SHELL_STDERR)
        g_string_append_len (self->stderr_text, buffer,
                             MIN ((gsize) count, MAX_STDERR - self->stderr_text->len));
    }
  return 0;
}

gboolean
plb_adb_shell_write (PlbAdbShell *self, const void *data, gsize size, GCancellable *cancellable,
                     GError **error)
{
  for (gsize done = 0; done < size;)
    {
      guint8 packet[PLB_SHELL_HEADER_SIZE + MAX_WRITE] = { PLB_SHELL_STDIN };
      gsize count = MIN (size - done, MAX_WRITE);
      guint32 length = GUINT32_TO_LE (count);

      memcpy (packet + 1, &length, sizeof length);
      memcpy (packet + PLB_SHELL_HEADER_SIZE, (const char *) data + done, count);
      if (!plb_adb_socket_write (self->socket, packet, PLB_SHELL_HEADER_SIZE + count, cancellable, error))
        return FALSE;
      done += count;
    }
  return TRUE;
}

void
plb_adb_shell_close_stdin (PlbAdbShell *self)
{
  plb_adb_socket_write (self->socket, (guint8[PLB_SHELL_HEADER_SIZE]){ PLB_SHELL_CLOSE_STDIN },
                        PLB_SHELL_HEADER_SIZE, NULL, NULL);
}

const GString *
plb_adb_shell_get_stderr (PlbAdbShell *self)
{
  return self->stderr_text;
}

int
plb_adb_shell_get_exit_status (PlbAdbShell *self)
{
  return self->exit_status;
}
