#include "config.h"

#include "device/left-captures.h"

#include <glib/gi18n.h>

#include "device/command.h"

static void
capture_free (gpointer data)
{
  g_free (((PlbLeftCapture *) data)->path);
  g_free (data);
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  gint64 first = (*(PlbLeftCapture *const *) a)->changed_s;
  gint64 second = (*(PlbLeftCapture *const *) b)->changed_s;

  return (second > first) - (second < first);
}

GPtrArray *
plb_device_list_captures (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  g_autofree char *agent = plb_device_install_agent (device, cancellable, error);
  g_autoptr (PlbOutput) output = agent != NULL
                                     ? plb_device_run (device, PLB_ARGV (agent, "--print", "captures"),
                                                       PLB_COMMAND_TIMEOUT_S, cancellable, error)
                                     : NULL;

  if (output == NULL)
    return NULL;
  if (output->status != 0)
    {
      g_autofree char *said = plb_output_dup_complaint (output);

      g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED, _ ("%s did not list its captures: “%s”"),
                   plb_device_get_name (device), said);
      return NULL;
    }

  g_auto (GStrv) lines = g_strsplit (output->raw->str, "\n", -1);
  GPtrArray *captures = g_ptr_array_new_with_free_func (capture_free);
  for (guint i = g_strv_length (lines); i-- > 0;)
    {
      g_auto (GStrv) fields = g_strsplit (lines[i], "\t", 3);

      if (g_strv_length (fields) == 3)
        g_ptr_array_add (captures, g_memdup2 (&(PlbLeftCapture){ g_strdup (fields[2]),
                                                                 g_ascii_strtoull (fields[0], NULL, 10),
                                                                 g_ascii_strtoll (fields[1], NULL, 10) },
                                              sizeof (PlbLeftCapture)));
    }
  g_ptr_array_sort (captures, compare_newest_first);
  return captures;
}
