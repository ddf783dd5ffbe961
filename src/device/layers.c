/* Which build of a layer a device takes, and where it goes. */

#include "config.h"

#include "device/layers.h"

#include <elf.h>
#include <glib/gi18n.h>

#include "device/command.h"
#include "device/device-private.h"

static gboolean
check_open (PlbDevice *device, const PlbDeviceFacts *facts, GError **error)
{
  if (facts->program != NULL)
    g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED,
                 _ ("Nothing can be copied to %s, whose agent server only launches one program. Start the "
                    "server without -A, or use adb or ssh."),
                 plb_device_get_name (device));
  return facts->program == NULL;
}

/* @names are Android's for its ABIs, or those of the dynamic loaders in /lib. */
static void
take_abis (PlbAbis *self, const PlbDeviceFacts *facts, const char *names)
{
  static const char *const marks[][3] = {
    { "aarch64", "arm64-v8a,", "ld-linux-aarch64.so.1," },
    { "armv7", "armeabi-v7a,", "ld-linux-armhf.so.3," },
    { "x86_64", "x86_64,", "ld-linux-x86-64.so.2," },
  };
  static const char *const others[] = { "x86,", "ld-linux.so.2,", "ld-musl-" };
  guint count = 0;

  /* Those of another family are for an emulator or a cross compiler. */
  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (g_str_equal (facts->arch, "x86_64") == g_str_equal (marks[i][0], "x86_64")
        && (strstr (names, marks[i][facts->is_android ? 1 : 2]) != NULL
            || (facts->is_android && g_str_equal (facts->arch, marks[i][0]))))
      self->archs[count++] = marks[i][0];
  self->is_mixed = count > 1;
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    self->is_mixed |= strstr (names, others[i]) != NULL;
}

gboolean
plb_abis_read (PlbAbis *self, PlbDevice *device, GCancellable *cancellable, GError **error)
{
  static const char script[]
      = "if [ $1 = android ]; then a=$(getprop ro.product.cpu.abilist),;"
        " else for f in /lib/ld-* /lib64/ld-*; do [ ! -e \"$f\" ] || a=$a${f##*/},; done; fi;"
        "printf '%s\\n' \"abis=$a\" \"LD_PRELOAD=$LD_PRELOAD\" \"OPENCL_LAYERS=$OPENCL_LAYERS\""
        " \"XDG_DATA_DIRS=$XDG_DATA_DIRS\" \"ASAN_OPTIONS=$ASAN_OPTIONS\"";
  const PlbDeviceFacts *facts = plb_device_connect (device, cancellable, error);

  if (facts == NULL || !check_open (device, facts, error))
    return FALSE;

  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_SCRIPT (script, facts->is_android ? "android" : "linux"),
                        PLB_COMMAND_TIMEOUT_S, cancellable, error);
  if (output == NULL)
    return FALSE;
  self->environment = g_strsplit (output->raw->str, "\n", -1);

  const char *names = g_environ_getenv (self->environment, "abis");
  take_abis (self, facts, names != NULL ? names : "");
  if (self->archs[0] == NULL)
    g_set_error (
        error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED,
        _ ("%s lacks a shell or glibc, which code that uses its GPU's driver needs. Use a system that "
           "has both."),
        plb_device_get_name (device));
  return self->archs[0] != NULL;
}

void
plb_abis_clear (PlbAbis *self)
{
  g_clear_pointer (&self->environment, g_strfreev);
}

const char *
plb_abis_find_program (const PlbAbis *self, PlbDevice *device, const char *program, const char *folder,
                       const char *search_path, GCancellable *cancellable)
{
  static const char script[]
      = "p=$1; cd \"${2:-.}\" || exit; case $p in */*) ;;"
        " *) [ -f \"$p\" -a -x \"$p\" ] || p=$(PATH=${3:-$PATH}; command -v \"$p\") ;; esac;"
        "head -c 20 <\"$p\"";
  static const struct
  {
    guint8 machine;
    const char *arch;
  } machines[] = { { EM_AARCH64, "aarch64" }, { EM_ARM, "armv7" }, { EM_X86_64, "x86_64" } };
  g_autoptr (PlbOutput) head = plb_device_run (
      device,
      PLB_SCRIPT (script, program, folder != NULL ? folder : "", search_path != NULL ? search_path : ""),
      PLB_COMMAND_TIMEOUT_S, cancellable, NULL);

  if (head == NULL || head->raw->len != 20 || memcmp (head->raw->str, ELFMAG, SELFMAG) != 0)
    return self->archs[0];
  for (gsize i = 0; i < G_N_ELEMENTS (machines); i++)
    if ((guint8) head->raw->str[offsetof (Elf32_Ehdr, e_machine)] == machines[i].machine
        && g_strv_contains (self->archs, machines[i].arch))
      return machines[i].arch;
  return NULL;
}

char *
plb_layers_find_folder (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  g_autofree char *agent = plb_device_is_local (device)
                               ? plb_device_install_agent (device, cancellable, error)
                               : plb_shell_install_agent (device, FALSE, cancellable, error);
  g_autofree char *beside = agent != NULL ? g_path_get_dirname (agent) : NULL;

  if (agent == NULL || !plb_device_is_local (device))
    return agent != NULL ? g_build_filename (beside, PLB_LAYERS_FOLDER, NULL) : NULL;

  /* An installation's own folder is not ours to write to, and there may be several. */
  g_autofree char *name = g_strdup_printf ("%08x", g_str_hash (beside));
  return g_build_filename (g_get_user_cache_dir (), "plumbline", "layers", name, NULL);
}

char *
plb_layers_install_into (PlbDevice *device, const char *folder, const char *name, const char *arch,
                         GCancellable *cancellable, GError **error)
{
  const PlbDeviceFacts *facts = plb_device_connect (device, cancellable, error);
  g_autofree char *source = facts != NULL ? plb_layer_find (name, facts->is_android, arch, error) : NULL;

  if (source == NULL || plb_device_is_local (device))
    return g_steal_pointer (&source);

  g_autoptr (GMappedFile) file = g_mapped_file_new (source, FALSE, error);
  g_autoptr (GBytes) contents = file != NULL ? g_mapped_file_get_bytes (file) : NULL;
  g_autofree char *copy = g_build_filename (folder, arch, name, NULL);

  return file != NULL && plb_shell_install_file (device, contents, copy, cancellable, error)
             ? g_steal_pointer (&copy)
             : NULL;
}

char *
plb_device_install_layer (PlbDevice *self, const char *name, const char *arch, GCancellable *cancellable,
                          GError **error)
{
  g_auto (PlbAbis) abis = { 0 };

  if (arch == NULL && !plb_abis_read (&abis, self, cancellable, error))
    return NULL;

  g_autofree char *folder = plb_layers_find_folder (self, cancellable, error);
  return folder != NULL ? plb_layers_install_into (self, folder, name, arch != NULL ? arch : abis.archs[0],
                                                   cancellable, error)
                        : NULL;
}
