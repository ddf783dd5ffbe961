/* What works alike on every device that has a shell, whichever route leads there. */

#include "config.h"

#include "device/command.h"
#include "device/device-private.h"

#include <glib/gi18n.h>

#include "format/keeping.h"

/* A device that is well answers these small scripts at once. */
#define SCRIPT_TIMEOUT_S 8

/* Runs a script that prints "KEY=VALUE" lines. */
static GStrv
ask (PlbDevice *device, const char *script, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_ARGV ("sh", "-c", script), SCRIPT_TIMEOUT_S, cancellable, error);

  return output == NULL ? NULL : g_strsplit_set (output->out, "\r\n", -1);
}

static const char *
get_answer (GStrv answers, const char *key)
{
  const char *value = g_environ_getenv (answers, key);

  return value != NULL ? value : "";
}

/* Android's list comes first: a phone with a 64-bit kernel may run only 32-bit programs. */
static char *
choose_arch (const char *abis, const char *machine)
{
  g_autofree char *joined = g_strconcat (abis, ",", machine, NULL);
  g_auto (GStrv) names = g_strsplit (joined, ",", -1);

  /* An x86 emulator lists Arm ABIs that only its apps can use, through a translator. */
  if (g_str_equal (names[0], "x86"))
    return g_strdup (g_str_equal (machine, "x86_64") ? machine : names[0]);
  for (char **name = names; *name != NULL; name++)
    if (plb_agent_arch_for (*name) != NULL)
      return g_strdup (plb_agent_arch_for (*name));
  return g_strdup (machine);
}

gboolean
plb_shell_read_facts (PlbDevice *device, PlbDeviceFacts *facts, GCancellable *cancellable, GError **error)
{
  static const char script[]
      = "echo \"machine=$(uname -m)\"; echo \"kernel=$(uname -r)\";"
        "echo \"android=$(getprop ro.build.version.release)\";"
        "echo \"tools=$(command -v am >/dev/null && command -v pm)\";"
        "echo \"model=$(getprop ro.product.model)\";"
        "[ ! -e " PLB_JOURNAL_PATH " ] && [ ! -e " PLB_TRACER_JOURNAL_PATH " ] || echo journal=yes;"
        "echo \"abis=$(getprop ro.product.cpu.abilist)\"";
  g_auto (GStrv) answers = ask (device, script, cancellable, error);
  const char *model;

  if (answers == NULL)
    return FALSE;
  model = get_answer (answers, "model");
  facts->name = g_strdup (*model != '\0' ? model : plb_device_get_name (device));
  facts->arch = choose_arch (get_answer (answers, "abis"), get_answer (answers, "machine"));
  facts->is_android = *get_answer (answers, "android") != '\0' || *get_answer (answers, "tools") != '\0';
  facts->has_journal = facts->is_android && *get_answer (answers, "journal") != '\0';
  facts->system = facts->is_android
                      ? g_strchomp (g_strconcat ("Android ", get_answer (answers, "android"), NULL))
                      : g_strconcat ("Linux ", get_answer (answers, "kernel"), NULL);
  return TRUE;
}

gboolean
plb_shell_push (PlbDevice *device, GBytes *contents, const char *path, guint mode, GCancellable *cancellable,
                GError **error)
{
  /* To `cat`, a lost link is the end of the file. */
  static const char script[]
      = "cat >\"$1\" && [ $(wc -c <\"$1\") = $2 ] && chmod $3 \"$1\" || { rm -f \"$1\"; exit 1; }";
  gsize size;
  const void *data = g_bytes_get_data (contents, &size);
  g_autofree char *size_text = g_strdup_printf ("%" G_GSIZE_FORMAT, size);
  g_autofree char *mode_text = g_strdup_printf ("%o", mode);
  g_autoptr (PlbPipe) pipe
      = plb_device_spawn (device, PLB_SCRIPT (script, path, size_text, mode_text), cancellable, error);

  if (pipe == NULL)
    return FALSE;
  /* Why a write failed shows in the read. */
  plb_pipe_write (pipe, data, size, cancellable, NULL);
  plb_pipe_close_input (pipe);

  g_autoptr (PlbOutput) output
      = plb_pipe_finish (pipe, "cat", device, PLB_COMMAND_TIMEOUT_S, cancellable, error);
  if (output == NULL || output->status == 0)
    return output != NULL;

  g_autofree char *said = plb_output_dup_complaint (output);
  g_set_error_literal (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED, said);
  return FALSE;
}

/* The new file takes the old one's name in one step, so an agent that is running or starting is unharmed. */
static gboolean
replace_file (PlbDevice *device, const char *what, GBytes *contents, const char *path,
              GCancellable *cancellable, GError **error)
{
  g_autofree char *partial = g_strdup_printf ("%s.%08x", path, g_random_int ());
  g_autofree char *complaint = NULL;
  g_autoptr (PlbOutput) output = NULL;
  g_autoptr (GError) cause = NULL;

  if (PLB_DEVICE_GET_CLASS (device)->push (device, contents, partial, 0755, cancellable, &cause))
    {
      output = plb_device_run (
          device,
          PLB_SCRIPT ("chmod 755 \"$1\" && mv -f \"$1\" \"$2\" || { rm -f \"$1\"; exit 1; }", partial, path),
          SCRIPT_TIMEOUT_S, cancellable, error);
      if (output == NULL || output->status == 0)
        return output != NULL;
      complaint = plb_output_dup_complaint (output);
    }
  else if (!g_error_matches (cause, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
               /* Translators: the first %s is "the agent", or a program. */
               _ ("Could not copy %s to %s on %s: “%s”. Check that its folder has room, and that "
                  "nothing else has that name."),
               what, path, plb_device_get_name (device), complaint != NULL ? complaint : cause->message);
  return FALSE;
}

char *
plb_shell_install_agent (PlbDevice *device, gboolean force, GCancellable *cancellable, GError **error)
{
  /* A Linux board may lack Android's folder. Others can write to its /tmp, so a folder there must be our
   * own, and it may be mounted noexec. Every Android version that we support has md5sum; the sum only tells
   * builds apart. */
  static const char script[]
      = "for d in /data/local/tmp \"${TMPDIR:-/tmp}/plumbline-$(id -u)\" ${HOME:+\"$HOME/.plumbline\"}; do"
        " case $d in /data/local/tmp) ;;"
        " *) mkdir -m 700 \"$d\"; [ -O \"$d\" ] && [ ! -L \"$d\" ] || continue;"
        " p=$d/probe$$; : >\"$p\" && chmod 700 \"$p\" && \"$p\"; s=$?; rm -f \"$p\"; [ $s = 0 ] || continue "
        ";; esac;"
        " [ -d \"$d\" ] && [ -w \"$d\" ] || continue;"
        " a=$d/plumbline-agent; echo \"path=$a\"; [ ! -d \"$a\" ] || echo folder=yes;"
        " [ -x \"$a\" ] && echo \"sum=$(md5sum <\"$a\")\"; break; done";
  const PlbDeviceFacts *facts = plb_device_connect (device, cancellable, error);
  g_autofree char *source = facts == NULL ? NULL : plb_agent_find (facts->arch, error);
  g_autoptr (GMappedFile) file = source == NULL ? NULL : g_mapped_file_new (source, FALSE, error);
  g_auto (GStrv) answers = file == NULL ? NULL : ask (device, script, cancellable, error);
  g_autoptr (GBytes) contents = NULL;
  g_autofree char *sum = NULL;
  const char *path;

  if (answers == NULL)
    return NULL;
  path = get_answer (answers, "path");
  if (*path == '\0' || *get_answer (answers, "folder") != '\0')
    {
      g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                   _ ("%s has no place for the agent. Make /data/local/tmp or /tmp writable and executable "
                      "for the user that logs in, with no folder named plumbline-agent in it."),
                   plb_device_get_name (device));
      return NULL;
    }

  contents = g_mapped_file_get_bytes (file);
  sum = g_compute_checksum_for_bytes (G_CHECKSUM_MD5, contents);
  if ((force || !g_str_has_prefix (get_answer (answers, "sum"), sum))
      && !replace_file (device, _ ("the agent"), contents, path, cancellable, error))
    return NULL;
  return g_strdup (path);
}

gboolean
plb_shell_install_file (PlbDevice *device, GBytes *contents, const char *path, GCancellable *cancellable,
                        GError **error)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *sum = g_compute_checksum_for_bytes (G_CHECKSUM_MD5, contents);
  g_autoptr (PlbOutput) there
      = plb_device_run (device, PLB_SCRIPT ("mkdir -p \"${1%/*}\"; [ -x \"$1\" ] && md5sum <\"$1\"", path),
                        PLB_COMMAND_TIMEOUT_S, cancellable, error);

  return there != NULL
         && (g_str_has_prefix (there->out, sum)
             || replace_file (device, name, contents, path, cancellable, error));
}

static GMappedFile *
map_program (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  GMappedFile *file
      = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new (path, FALSE, NULL) : NULL;

  if (file == NULL)
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        _ ("“%s” is not a file that can be read on this computer. Give the path of the program to copy."),
        name);
  return file;
}

char *
plb_device_install_program (PlbDevice *self, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMappedFile) file = map_program (path, error);

  if (file == NULL || plb_device_is_local (self))
    return file != NULL ? g_canonicalize_filename (path, NULL) : NULL;

  g_autofree char *agent = plb_shell_install_agent (self, FALSE, cancellable, error);
  if (agent == NULL)
    return NULL;

  g_autofree char *beside = g_path_get_dirname (agent);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *copy = g_build_filename (beside, "plumbline-programs", name, NULL);
  g_autoptr (GBytes) contents = g_mapped_file_get_bytes (file);

  return plb_shell_install_file (self, contents, copy, cancellable, error) ? g_steal_pointer (&copy) : NULL;
}
