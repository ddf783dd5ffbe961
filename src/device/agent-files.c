/* The agents and layers that this build has. */

#include "config.h"

#include "device/device-private.h"

#include <glib/gi18n.h>

typedef struct
{
  const char *arch;
  const char *machines[7];
  const char *compiler; /* Debian's package */
} Architecture;

static const Architecture architectures[] = {
  { "aarch64", { "aarch64", "arm64", "arm64-v8a" }, "gcc-aarch64-linux-gnu" },
  /* armv8l is a 64-bit core under a 32-bit system. */
  { "armv7", { "armv7", "armv7l", "armv8l", "armeabi-v7a" }, "gcc-arm-linux-gnueabihf" },
  { "x86_64", { "x86_64", "amd64" }, "gcc-x86-64-linux-gnu" },
};

static const Architecture *
find_architecture (const char *machine)
{
  for (gsize i = 0; i < G_N_ELEMENTS (architectures); i++)
    if (g_strv_contains (architectures[i].machines, machine))
      return &architectures[i];
  return NULL;
}

const char *
plb_agent_arch_for (const char *machine)
{
  const Architecture *architecture = find_architecture (machine);

  return architecture == NULL ? NULL : architecture->arch;
}

static GStrv
list_folders (void)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();
  g_autofree char *executable = g_file_read_link ("/proc/self/exe", NULL);
  const char *chosen = g_getenv ("PLUMBLINE_AGENT_DIR");

  /* Whoever names a folder wants its agents, and not others in silence. */
  if (chosen != NULL && *chosen != '\0')
    {
      g_strv_builder_add (folders, chosen);
      return g_strv_builder_end (folders);
    }
  if (executable != NULL)
    {
      g_autofree char *here = g_path_get_dirname (executable);
      g_autofree char *built = g_canonicalize_filename ("../../device-agent", here);
      g_autofree char *installed = g_canonicalize_filename (PLB_AGENTS_FROM_BINDIR, here);
      g_autofree char *build_mark = g_canonicalize_filename ("../../meson-info", here);

      /* Two levels above an installed program is a folder that anyone may own, such as /tmp. */
      g_strv_builder_add (folders, g_file_test (build_mark, G_FILE_TEST_IS_DIR) ? built : installed);
    }
  g_strv_builder_add (folders, PLB_AGENT_DIR);
  return g_strv_builder_end (folders);
}

static char *
find_file (const char *arch, const char *name, gboolean is_agent, GError **error)
{
  const Architecture *architecture = find_architecture (arch);
  g_auto (GStrv) folders = list_folders ();
  g_autofree char *folder_name = g_filename_display_name (folders[0]);

  if (architecture == NULL)
    {
      g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NO_AGENT,
                   _ ("There is no agent for “%s”. Plumbline records on aarch64, armv7 and x86_64."), arch);
      return NULL;
    }
  for (char **folder = folders; *folder != NULL; folder++)
    {
      g_autofree char *path = g_build_filename (*folder, name, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return g_canonicalize_filename (path, NULL);
    }
  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_NO_AGENT,
               is_agent ? _ ("The agent %s is not in %s. Install %s and build Plumbline again, or set "
                             "PLUMBLINE_AGENT_DIR to a folder that has it.")
                        : _ ("%s is not in %s. Install %s, libvulkan-dev and opencl-c-headers, and build "
                             "Plumbline again."),
               name, folder_name, architecture->compiler);
  return NULL;
}

char *
plb_agent_find (const char *arch, GError **error)
{
  g_autofree char *name = g_strconcat ("plumbline-agent-", arch, NULL);

  return find_file (arch, name, TRUE, error);
}

char *
plb_layer_find (const char *name, gboolean is_android, const char *arch, GError **error)
{
  g_autofree char *path = g_strdup_printf ("layers/%s-%s-%s", is_android ? "bionic" : "glibc", arch, name);

  return find_file (arch, path, FALSE, error);
}
