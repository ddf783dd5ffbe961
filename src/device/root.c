#include "config.h"

#include "device/root.h"

#include <glib/gi18n.h>

#include "adb/shell.h"
#include "device/command.h"

#define PROMPT_TIMEOUT_S 15

typedef enum
{
  WAY_ALREADY,
  WAY_SU_COMMAND, /* Magisk and its kin */
  WAY_SU_USER,    /* a userdebug build's */
  WAY_SUDO,
  N_WAYS,
} Way;

/* The result ends in @argument, whatever the way. */
static GStrv
wrap (Way way, const char *program, const char *argument)
{
  g_autofree char *line = plb_adb_quote (PLB_ARGV (program, argument));
  const char *const *commands[] = {
    [WAY_ALREADY] = PLB_ARGV (program, argument),
    [WAY_SU_COMMAND] = PLB_ARGV ("sh", "-c", "exec su -c \"$0\"", line, argument),
    [WAY_SU_USER] = PLB_ARGV ("su", "0", program, argument),
    [WAY_SUDO] = PLB_ARGV ("sh", "-c", "exec sudo -n \"$@\"", "sh", program, argument),
  };

  return g_strdupv ((GStrv) commands[way]);
}

GStrv
plb_root_find_command (PlbDevice *device, const char *agent, GCancellable *cancellable, GError **error)
{
  const PlbDeviceFacts *facts = plb_device_connect (device, cancellable, error);
  g_autofree char *said = NULL;

  if (facts == NULL)
    return NULL;
  for (Way way = 0; way < N_WAYS; way++)
    {
      if (way != WAY_ALREADY && facts->is_android == (way == WAY_SUDO))
        continue;

      g_auto (GStrv) command = wrap (way, "id", "-u");
      g_autoptr (GError) cause = NULL;
      g_autoptr (PlbOutput) output
          = plb_device_run (device, (const char *const *) command, PROMPT_TIMEOUT_S, cancellable, &cause);

      if (output == NULL && !g_error_matches (cause, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_STALLED))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return NULL;
        }
      if (output != NULL && g_str_equal (g_strstrip (output->out), "0"))
        return wrap (way, agent, "--pipe");
      if (said == NULL && (output == NULL || way != WAY_ALREADY))
        said = output != NULL ? plb_output_dup_complaint (output) : g_strdup (_ ("no answer came"));
      if (output == NULL)
        break;
    }
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED,
               facts->is_android ? _ ("Root is denied on %s: “%s”. Grant it to the shell, run “adb root” on "
                                      "a userdebug build, or record without root.")
                                 : _ ("Root is denied on %s: “%s”. Log in as root, let sudo work with no "
                                      "password, or record without root."),
               facts->name, said);
  return NULL;
}
