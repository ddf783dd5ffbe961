#include "config.h"

#include "symbols/objdump.h"

#include <elf.h>
#include <glib/gi18n.h>

#define PROGRAM "llvm-objdump"
/* Debian's packages for one version of LLVM put its number in the name. */
#define OLDEST_VERSION 11
#define NEWEST_VERSION 40

/* LLVM 14 decodes only the extensions that it is told of. "all" came after it, and a version passes over
 * those that it does not know. */
#define AARCH64_FEATURES                                                                                     \
  "--mattr=+all,+v9.3a,+v8.8a,+crypto,+sha3,+sm4,+fullfp16,+fp16fml,+dotprod,+i8mm,+bf16,+f32mm,+f64mm,"     \
  "+sve2,+sve2-aes,+sve2-bitperm,+sve2-sha3,+sve2-sm4,+sme,+sme-f64,+sme-i64,+mte,+ls64,+mops,+hbc,+rand,"   \
  "+tme,+rme,+spe,+brbe,+ete,+trbe"
/* A file's attributes tell what it needs at least, not what it uses once it has asked the processor. */
#define ARM_FEATURES                                                                                         \
  "--mattr=+v8.6a,+neon,+fp-armv8,+fullfp16,+fp16fml,+dotprod,+i8mm,+bf16,+crypto,+crc,+hwdiv,+hwdiv-arm"

char *
plb_objdump_find (void)
{
  char *path = g_find_program_in_path (PROGRAM);

  for (int version = NEWEST_VERSION; path == NULL && version >= OLDEST_VERSION; version--)
    {
      g_autofree char *name = g_strdup_printf (PROGRAM "-%d", version);

      path = g_find_program_in_path (name);
    }
  return path;
}

static GStrv
make_command (const char *program, const PlbCodeSpan *span)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *start = g_strdup_printf ("--start-address=0x%" G_GINT64_MODIFIER "x", span->start);
  g_autofree char *stop = g_strdup_printf ("--stop-address=0x%" G_GINT64_MODIFIER "x", span->end);
  /* A name that began with "-" or "@" would be taken for options. */
  g_autofree char *folder = g_get_current_dir ();
  g_autofree char *path
      = g_path_is_absolute (span->path) ? g_strdup (span->path) : g_build_filename (folder, span->path, NULL);

  g_strv_builder_add_many (words, program, "--disassemble", "--disassemble-zeroes", "--print-imm-hex", start,
                           stop, NULL);
  if (span->machine == EM_AARCH64)
    g_strv_builder_add (words, AARCH64_FEATURES);
  /* A stripped file has no mapping symbols to tell Thumb from Arm. */
  if (span->machine == EM_ARM)
    g_strv_builder_add_many (words, span->is_thumb ? "--triple=thumbv8" : "--triple=armv8", ARM_FEATURES,
                             NULL);
  g_strv_builder_add (words, path);
  return g_strv_builder_end (words);
}

/* The warnings about unknown extensions come first. Returns: (transfer full) */
static char *
dup_complaint (GBytes *errors)
{
  gsize size;
  const char *data = g_bytes_get_data (errors, &size);
  g_autofree char *text = g_utf8_make_valid (size > 0 ? data : "", (gssize) size);
  const char *found = strstr (text, "error: ");

  if (found == NULL)
    found = strstr (text, "warning: ");
  return found != NULL ? g_strndup (found, strcspn (found, "\n")) : g_strdup (_ ("it gave no instructions"));
}

GArray *
plb_objdump_run (const char *program, const PlbCodeSpan *span, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) command = make_command (program, span);
  g_autoptr (GSubprocessLauncher) launcher
      = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr (GSubprocess) process = NULL;
  g_autoptr (GBytes) output = NULL;
  g_autoptr (GBytes) errors = NULL;

  /* Newer versions would ask those servers, whatever the user has chosen here. */
  g_subprocess_launcher_unsetenv (launcher, "DEBUGINFOD_URLS");
  process = g_subprocess_launcher_spawnv (launcher, (const char *const *) command, error);
  if (process == NULL)
    return NULL;
  if (!g_subprocess_communicate (process, NULL, cancellable, &output, &errors, error))
    {
      g_subprocess_force_exit (process);
      return NULL;
    }

  g_autoptr (GArray) lines = plb_objdump_parse (g_bytes_get_data (output, NULL), g_bytes_get_size (output));

  if (g_subprocess_get_successful (process) && lines->len > 0)
    return g_steal_pointer (&lines);

  g_autofree char *complaint = dup_complaint (errors);

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, complaint);
  return NULL;
}
