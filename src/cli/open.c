/* Opening a capture, or a temporary import of another tool's file. */
#include "config.h"

#include <glib/gi18n.h>
#include <signal.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/symbols.h"
#include "exchange/front/import.h"

static const int deadly_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGXFSZ };

/* For the signal handler. */
static char *scratch_folder;
static char *scratch_path;

static void
remove_scratch (void)
{
  unlink (scratch_path);
  rmdir (scratch_folder);
}

static void
die_cleanly (int number)
{
  remove_scratch ();
  raise (number);
}

static gboolean
make_scratch (GError **error)
{
  /* /tmp comes last because it is often memory. */
  const char *folders[] = { g_getenv ("TMPDIR"), "/var/tmp", "/tmp" };

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_autofree char *folder = folders[i] != NULL && *folders[i] != '\0'
                                    ? g_build_filename (folders[i], "plumbline-XXXXXX", NULL)
                                    : NULL;

      if (folder != NULL && g_mkdtemp (folder) != NULL)
        {
          scratch_path = g_build_filename (folder, "import" PLB_CAPTURE_SUFFIX, NULL);
          scratch_folder = g_steal_pointer (&folder);
          return TRUE;
        }
    }
  g_set_error_literal (
      error, G_IO_ERROR, G_IO_ERROR_FAILED,
      _ ("There is no folder for temporary files. Set TMPDIR, or use “plumbline-cli import”."));
  return FALSE;
}

static PlbCapture *
import_and_open (const char *path, PlbOpenMode mode, GStrv symbol_paths, GError **error)
{
  PlbProgress progress = { _ ("Importing") };
  gboolean is_imported = plb_import_file (
      path, scratch_path, &(PlbImportOptions){ .progress = plb_progress_show, &progress }, NULL, error);

  plb_progress_clear (&progress);
  if (!is_imported)
    return NULL;

  g_autoptr (GError) unfinished = NULL;
  if (!plb_cli_name_import (scratch_path, symbol_paths, NULL, &unfinished))
    plb_cli_tell (_ ("Warning (symbols-unfinished): Some symbols are missing. %s"), unfinished->message);
  return plb_capture_open (scratch_path, mode, NULL, NULL, NULL, error);
}

/* The capture keeps its file open, so that needs no name afterwards. */
static PlbCapture *
open_foreign (const char *path, PlbOpenMode mode, GStrv symbol_paths, GError **error)
{
  const struct sigaction cleanup = { .sa_handler = die_cleanly, .sa_flags = (int) SA_RESETHAND };
  struct sigaction before[G_N_ELEMENTS (deadly_signals)];

  if (!make_scratch (error))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (deadly_signals); i++)
    if (sigaction (deadly_signals[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
      sigaction (deadly_signals[i], &cleanup, NULL);

  PlbCapture *capture = import_and_open (path, mode, symbol_paths, error);

  remove_scratch ();
  for (guint i = 0; i < G_N_ELEMENTS (deadly_signals); i++)
    sigaction (deadly_signals[i], &before[i], NULL);
  g_clear_pointer (&scratch_path, g_free);
  g_clear_pointer (&scratch_folder, g_free);
  return capture;
}

PlbCapture *
plb_cli_open_full (const char *path, PlbOpenMode mode, GStrv symbol_paths, GError **error)
{
  gboolean is_foreign = FALSE;
  g_autofree char *file = plb_import_locate (path, &is_foreign, NULL, error);
  PlbCapture *capture = file == NULL ? NULL
                        : is_foreign ? open_foreign (file, mode, symbol_paths, error)
                                     : plb_capture_open (file, mode, NULL, NULL, NULL, error);

  if (capture == NULL)
    g_prefix_error (error, _ ("Could not open %s: "), path);
  return capture;
}

PlbCapture *
plb_cli_open (const char *path, PlbOpenMode mode, GError **error)
{
  return plb_cli_open_full (path, mode, NULL, error);
}
