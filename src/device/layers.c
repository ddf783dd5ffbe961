#include "config.h"

#include "device/layers.h"

#include <glib/gi18n.h>

#include "device/device-private.h"

char *
plb_device_install_layer (PlbDevice *self, const char *name, const char *arch, GCancellable *cancellable,
                          GError **error)
{
  const PlbDeviceFacts *facts = plb_device_connect (self, cancellable, error);

  if (facts == NULL)
    return NULL;
  if (facts->program != NULL)
    {
      g_set_error (
          error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED,
          _ ("%s cannot be copied to %s, whose agent server allows only one program. Start the server "
             "without a program, or use adb or ssh."),
          name, plb_device_get_name (self));
      return NULL;
    }
  arch = arch != NULL ? arch : facts->arch;

  g_autofree char *source = plb_layer_find (name, facts->is_android, arch, error);
  if (source == NULL || plb_device_is_local (self))
    return g_steal_pointer (&source);

  g_autoptr (GMappedFile) file = g_mapped_file_new (source, FALSE, error);
  g_autofree char *agent = file == NULL ? NULL : plb_shell_install_agent (self, FALSE, cancellable, error);
  if (agent == NULL)
    return NULL;

  g_autofree char *beside = g_path_get_dirname (agent);
  g_autofree char *copy = g_build_filename (beside, "plumbline-layers", arch, name, NULL);
  g_autoptr (GBytes) contents = g_mapped_file_get_bytes (file);

  return plb_shell_install_file (self, contents, copy, cancellable, error) ? g_steal_pointer (&copy) : NULL;
}
