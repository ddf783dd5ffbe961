/* The variables that load the layers into a native program. */

#include "config.h"

#include "device/layers.h"

#include <glib/gstdio.h>

#include "adb/shell.h"
#include "device/command.h"
#include "device/device-private.h"

/* What a variable gains: all of them are lists with colons. */
typedef struct
{
  const char *name;
  const char *fallback; /* what it means when it is empty */
  char *item;
} Addition;

typedef struct
{
  PlbDevice *device;
  const PlbAbis *abis;
  GCancellable *cancellable;
  char *folder;
  GArray *additions;
} Job;

static void
job_clear (Job *self)
{
  for (guint i = 0; i < self->additions->len; i++)
    g_free (g_array_index (self->additions, Addition, i).item);
  g_array_unref (self->additions);
  g_free (self->folder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

static Job
job_new (PlbDevice *device, const PlbAbis *abis, GCancellable *cancellable)
{
  return (Job){ device, abis, cancellable, NULL, g_array_new (FALSE, FALSE, sizeof (Addition)) };
}

static void
add (Job *self, const char *name, const char *fallback, const char *item)
{
  g_array_append_vals (self->additions, &(Addition){ name, fallback, g_strdup (item) }, 1);
}

static gboolean
write_file (Job *self, const char *path, const char *text, GError **error)
{
  g_autoptr (GBytes) contents = g_bytes_new (text, strlen (text));
  g_autofree char *folder = g_path_get_dirname (path);

  if (!plb_device_is_local (self->device))
    return plb_shell_install_file (self->device, contents, path, self->cancellable, error);
  /* Should this fail, the next step says why. */
  g_mkdir_with_parents (folder, 0755);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0755, error);
}

/* The layer is an implicit one, found through XDG_DATA_DIRS. Every loader knows that way, the user's
 * VK_LAYER_PATH does not hide it, and a process that cannot load the library goes on in silence. */
static void
add_vulkan (Job *self, const char *arch, GError **error)
{
  g_autofree char *library = plb_layers_install_into (self->device, self->folder, PLB_VULKAN_LAYER, arch,
                                                      self->cancellable, error);

  if (library == NULL)
    return;

  /* Of layers with one name, a loader tries only the first. */
  gboolean is_main = g_str_equal (arch, self->abis->archs[0]);
  g_autoptr (GString) quoted = g_string_new (library);
  g_string_replace (quoted, "\\", "\\\\", 0);
  g_string_replace (quoted, "\"", "\\\"", 0);

  g_autofree char *data = g_build_filename (self->folder, arch, NULL);
  g_autofree char *path = g_build_filename (data, "vulkan/implicit_layer.d/plumbline.json", NULL);
  g_autofree char *manifest = g_strdup_printf (
      "{\"file_format_version\": \"1.1.2\", \"layer\": {\"name\": \"" PLB_VULKAN_LAYER_NAME "%s%s\",\n"
      " \"type\": \"GLOBAL\", \"library_path\": \"%s\",\n"
      " \"api_version\": \"1.4.0\", \"implementation_version\": \"1\", \"description\": \"Plumbline\",\n"
      " \"disable_environment\": {\"PLUMBLINE_NO_VULKAN_LAYER\": \"1\"}}}\n",
      is_main ? "" : "_", is_main ? "" : arch, quoted->str);

  if (write_file (self, path, manifest, error))
    add (self, "XDG_DATA_DIRS", "/usr/local/share:/usr/share", data);
}

static void
add_opencl (Job *self, const char *arch, gboolean preload, GError **error)
{
  g_autofree char *library = plb_layers_install_into (self->device, self->folder, PLB_OPENCL_LAYER, arch,
                                                      self->cancellable, error);

  if (library == NULL)
    return;
  add (self, "OPENCL_LAYERS", "", library);
  /* LD_PRELOAD is split at spaces too. */
  if (preload && strchr (library, ' ') == NULL)
    {
      add (self, "LD_PRELOAD", "", library);
      /* Or else a program built with AddressSanitizer would refuse to start. */
      add (self, "ASAN_OPTIONS", "", "verify_asan_link_order=0");
    }
}

/* A layer that fails does not keep the other out. @arch: (nullable) */
static gboolean
install (Job *self, const char *arch, GError **error)
{
  const PlbDeviceFacts *facts = plb_device_connect (self->device, self->cancellable, error);
  GError *first = NULL;

  if (facts == NULL
      || (self->folder = plb_layers_find_folder (self->device, self->cancellable, error)) == NULL)
    return FALSE;
  for (const char *const *each = self->abis->archs; *each != NULL; each++)
    {
      /* The build may lack an ABI that only a child could have. */
      gboolean is_needed = arch == NULL || g_str_equal (*each, arch);

      /* Android's loader reads no manifest. */
      if (!facts->is_android)
        add_vulkan (self, *each, is_needed && first == NULL ? &first : NULL);
      add_opencl (self, *each, is_needed && arch != NULL, is_needed && first == NULL ? &first : NULL);
    }
  if (first != NULL)
    g_propagate_error (error, first);
  return first == NULL;
}

char *
plb_layer_list_add (const char *list, const char *item)
{
  g_auto (GStrv) items = g_strsplit (list != NULL ? list : "", ":", -1);

  if (g_strv_contains ((const char *const *) items, item))
    return g_strdup (list);
  return items[0] != NULL ? g_strjoin (":", list, item, NULL) : g_strdup (item);
}

/* Of several settings of one variable, the agent takes the last. Returns: (nullable) */
static char **
find_last (GStrv environment, const char *name)
{
  char **found = NULL;

  for (; environment != NULL && *environment != NULL; environment++)
    if (g_str_has_prefix (*environment, name) && (*environment)[strlen (name)] == '=')
      found = environment;
  return found;
}

/* Returns: whether the item is new to it */
static gboolean
apply (const Addition *addition, GStrv inherited, GStrv *environment)
{
  char **own = find_last (*environment, addition->name);
  const char *before = own != NULL ? strchr (*own, '=') + 1 : g_environ_getenv (inherited, addition->name);
  g_autofree char *after
      = plb_layer_list_add (before != NULL && *before != '\0' ? before : addition->fallback, addition->item);
  gboolean is_new = g_strcmp0 (before, after) != 0;

  *environment = g_environ_unsetenv (*environment, addition->name);
  *environment = g_environ_setenv (*environment, addition->name, after, TRUE);
  return is_new;
}

gboolean
plb_layers_add_to_environment (PlbDevice *device, const PlbAbis *abis, const char *arch,
                               gboolean spare_children, GStrv *environment, GCancellable *cancellable,
                               GError **error)
{
  g_auto (Job) job = job_new (device, abis, cancellable);
  gboolean is_whole = install (&job, arch, error);

  for (guint i = 0; i < job.additions->len; i++)
    {
      const Addition *addition = &g_array_index (job.additions, Addition, i);

      if (apply (addition, abis->environment, environment) && spare_children
          && g_str_equal (addition->name, "LD_PRELOAD"))
        *environment = g_environ_setenv (*environment, PLB_PRELOAD_ONCE, "1", TRUE);
    }
  return is_whole;
}

char *
plb_layers_install_launcher (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  g_auto (PlbAbis) abis = { 0 };
  g_auto (Job) job = job_new (device, &abis, cancellable);

  if (!plb_abis_read (&abis, device, cancellable, error) || !install (&job, abis.archs[0], error))
    return NULL;

  g_autofree char *path = g_build_filename (job.folder, "with-layers", NULL);
  g_autoptr (GString) script = g_string_new (
      plb_device_connect (device, NULL, NULL)->is_android ? "#!/system/bin/sh\n" : "#!/bin/sh\n");

  g_string_append (script,
                   "# Runs a command with Plumbline's layers. It waits for a capture at its first call,\n"
                   "# unless PLUMBLINE_WAIT is 0.\n");
  for (guint i = 0; i < job.additions->len; i++)
    {
      const Addition *addition = &g_array_index (job.additions, Addition, i);
      g_autofree char *item = plb_adb_quote (PLB_ARGV (addition->item));

      g_string_append_printf (script, "list=${%s:-%s}; export %s=\"${list:+$list:}\"%s\n", addition->name,
                              addition->fallback, addition->name, item);
    }
  g_string_append (script, "export PLUMBLINE_WAIT=\"${PLUMBLINE_WAIT:-1}\"\nexec \"$@\"\n");
  return write_file (&job, path, script->str, error) ? g_steal_pointer (&path) : NULL;
}
