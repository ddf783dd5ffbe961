#include "config.h"

#include "device/android/gpu-layers.h"

#include <glib/gi18n.h>

#include "device/command.h"
#include "device/device-private.h"
#include "device/layers.h"

#define ANDROID_9 28
#define MAX_PROPERTY_LENGTH 91

/* Runs a script that prints "KEY=VALUE" lines, with @word as its $1. */
static GStrv
ask (PlbDevice *device, const char *script, const char *word, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_SCRIPT (script, word), PLB_COMMAND_TIMEOUT_S, cancellable, error);

  return output != NULL ? g_strsplit_set (output->out, "\r\n", -1) : NULL;
}

static gboolean
is (GStrv answers, const char *key, const char *value)
{
  return g_strcmp0 (g_environ_getenv (answers, key), value) == 0;
}

/* Returns: (transfer full) (nullable) */
static char *
read_property (PlbDevice *device, const char *name, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_ARGV ("getprop", name), PLB_COMMAND_TIMEOUT_S, cancellable, error);

  return output != NULL ? g_strdup (g_strstrip (output->out)) : NULL;
}

gboolean
plb_android_read_graphics (PlbDevice *device, PlbApp *app, PlbAppGraphics *out, GCancellable *cancellable,
                           GError **error)
{
  /* From Android 12 an app must declare the vendor's libraries that it loads. */
  static const char script[]
      = "echo \"sdk=$(getprop ro.build.version.sdk)\"; echo \"open=$(getprop ro.debuggable)\";"
        "dumpsys package \"$1\" | sed -n 's/^ *primaryCpuAbi=/abi=/p; s/^ *libOpenCL.*/opencl=1/p'";
  const PlbDeviceFacts *facts = plb_device_connect (device, cancellable, error);
  g_auto (GStrv) answers
      = facts != NULL ? ask (device, script, plb_app_get_package (app), cancellable, error) : NULL;

  if (answers == NULL)
    return FALSE;

  const char *abi = g_environ_getenv (answers, "abi");
  const char *sdk = g_environ_getenv (answers, "sdk");
  if (abi == NULL || g_str_equal (abi, "null"))
    abi = facts->arch;
  *out = (PlbAppGraphics){
    .arch = plb_agent_arch_for (g_str_equal (abi, "armeabi") ? "armv7" : abi),
    .has_settings = sdk != NULL && g_ascii_strtoll (sdk, NULL, 10) >= ANDROID_9,
    .is_system_debuggable = is (answers, "open", "1"),
    .declares_opencl = is (answers, "opencl", "1"),
  };
  return TRUE;
}

/* @app: (nullable) */
static gboolean
copy_layer (PlbDevice *device, PlbJournal *journal, PlbApp *app, const char *arch, const char *file,
            GCancellable *cancellable, GError **error)
{
  g_autofree char *original = plb_device_install_layer (device, file, arch, cancellable, error);
  g_autofree char *name = g_strdup_printf (
      "%s:%d:%s:%s:%s", app != NULL && plb_app_is_debuggable (app) ? PLB_COPY_AS_APP : PLB_COPY_AS_ROOT,
      app != NULL ? plb_app_get_user (app) : 0, app != NULL ? plb_app_get_package (app) : PLB_COPY_FOR_ALL,
      arch, file);

  return original != NULL && plb_journal_change (journal, PLB_KEEP_LAYER, name, "1", cancellable, error);
}

gboolean
plb_android_enable_vulkan (PlbDevice *device, PlbJournal *journal, PlbApp *app, const char *arch,
                           GCancellable *cancellable, GError **error)
{
  static const char script[] = "for key in enable_gpu_debug_layers gpu_debug_app gpu_debug_layers; do"
                               " echo \"$key=$(settings get global $key)\"; done";
  const char *package = plb_app_get_package (app);

  /* An app cannot use Vulkan at all while a layer is listed but missing. So the file comes first, and goes
   * last. */
  if (!copy_layer (device, journal, app, arch, PLB_VULKAN_LAYER, cancellable, error))
    return FALSE;

  g_auto (GStrv) now = ask (device, script, "", cancellable, error);
  if (now == NULL)
    return FALSE;

  /* For the same reason, the user's layers stay listed only if this app is loading them already. */
  gboolean is_in_use = is (now, "enable_gpu_debug_layers", "1") && is (now, "gpu_debug_app", package);
  g_autofree char *layers = plb_layer_list_add (
      is_in_use && !is (now, "gpu_debug_layers", "null") ? g_environ_getenv (now, "gpu_debug_layers") : NULL,
      PLB_VULKAN_LAYER_NAME);

  return (is_in_use
          || plb_journal_change (journal, PLB_KEEP_GLOBAL, "gpu_debug_layers_gles", "null", cancellable,
                                 error))
         && plb_journal_change (journal, PLB_KEEP_GLOBAL, "gpu_debug_layers", layers, cancellable, error)
         && plb_journal_change (journal, PLB_KEEP_GLOBAL, "gpu_debug_app", package, cancellable, error)
         && plb_journal_change (journal, PLB_KEEP_GLOBAL, "enable_gpu_debug_layers", "1", cancellable, error);
}

gboolean
plb_android_enable_opencl (PlbDevice *device, PlbJournal *journal, PlbApp *app, const char *arch,
                           gboolean preload, GCancellable *cancellable, GError **error)
{
  if (!copy_layer (device, journal, app, arch, PLB_OPENCL_LAYER, cancellable, error))
    return FALSE;
  if (!preload)
    return TRUE;

  /* Zygote puts it before the app's command line, and hands that to a shell. */
  g_autofree char *name = g_strconcat ("wrap.", plb_app_get_package (app), NULL);
  g_autofree char *wrapper = g_strdup_printf ("LD_PRELOAD=/data/user/%d/%s/" PLB_OPENCL_LAYER,
                                              plb_app_get_user (app), plb_app_get_package (app));
  g_autofree char *now = read_property (device, name, cancellable, error);

  if (now == NULL)
    return FALSE;
  if (*now != '\0' && !g_str_equal (now, wrapper))
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED, _ ("The property %s is in use."), name);
  else if (strlen (wrapper) > MAX_PROPERTY_LENGTH)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED,
                 _ ("The layer's path is too long for the property %s."), name);
  else
    return plb_journal_change (journal, PLB_KEEP_PROPERTY, name, wrapper, cancellable, error);
  return FALSE;
}

gboolean
plb_android_enable_vulkan_for_all (PlbDevice *device, PlbJournal *journal, const char *const *archs,
                                   GCancellable *cancellable, GError **error)
{
  static const char name[] = "debug.vulkan.layers";

  for (; *archs != NULL; archs++)
    if (!copy_layer (device, journal, NULL, *archs, PLB_VULKAN_LAYER, cancellable, error))
      return FALSE;

  g_autofree char *now = read_property (device, name, cancellable, error);
  g_autofree char *layers = plb_layer_list_add (now, PLB_VULKAN_LAYER_NAME);
  return now != NULL && plb_journal_change (journal, PLB_KEEP_PROPERTY, name, layers, cancellable, error);
}
