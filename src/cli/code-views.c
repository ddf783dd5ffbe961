#include "config.h"

#include "cli/code-views.h"

#include <glib/gi18n.h>

#include "analysis/function-code.h"
#include "cli/cli.h"

static gboolean
check_path (const char *option, const char *path, GError **error)
{
  return g_file_test (path, G_FILE_TEST_EXISTS)
         || plb_cli_misuse (error, _ ("%s names “%s”, which does not exist."), option, path);
}

/* Either path may hold an equals sign, so it takes the first after which there is a real one. */
static gboolean
parse_remap (const char *text, GArray *remaps, GError **error)
{
  const char *first = strchr (text, '=');

  if (first == NULL || first == text)
    return plb_cli_misuse (error, _ ("--source-map takes FROM=TO, such as /ci/job=/home/me/app, not “%s”."),
                           text);
  for (const char *at = first; at != NULL; at = strchr (at + 1, '='))
    if (g_file_test (at + 1, G_FILE_TEST_EXISTS))
      {
        g_autofree char *from = g_strndup (text, at - text);

        plb_remaps_add (remaps, from, at + 1);
        return TRUE;
      }
  return check_path ("--source-map", first + 1, error);
}

gboolean
plb_code_options_parse (PlbProfileOptions *options, GError **error)
{
  options->remaps = plb_remaps_new ();
  for (GStrv text = options->source_maps; text != NULL && *text != NULL; text++)
    if (!parse_remap (*text, options->remaps, error))
      return FALSE;
  for (GStrv folder = options->source_folders; folder != NULL && *folder != NULL; folder++)
    {
      if (!check_path ("--source-dir", *folder, error))
        return FALSE;
      plb_remaps_add (options->remaps, "", *folder);
    }
  return plb_cli_check_symbol_paths (options->symbol_paths, error);
}

static PlbFunctionCode *
load (PlbProfile *profile, guint function, const PlbProfileOptions *options, GError **error)
{
  PlbSearch search = { (const char *const *) options->symbol_paths, .use_debuginfod = TRUE };
  g_autoptr (PlbDisassembler) disassembler
      = plb_disassembler_new (plb_profile_get_capture (profile), &search);

  if (function != PLB_NO_FUNCTION)
    return plb_function_code_new (profile, function, disassembler, options->remaps, NULL);
  g_set_error_literal (
      error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
      plb_capture_get_info (plb_profile_get_capture (profile)).samples > 0
          ? _ ("There are no stack samples in this range, and so no function to show.")
          : _ ("The capture has no stack samples. Record with -t cpu, while the target is busy."));
  return NULL;
}

/* A problem is an error when it leaves nothing to print. Returns: whether there is something */
static gboolean
tell (const PlbWarning *problem, guint n_rows, GError **error)
{
  if (n_rows == 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "%s %s (%s)", problem->message, problem->fix,
                 problem->code);
  else if (problem->code[0] != '\0')
    plb_cli_tell_warning (problem);
  return n_rows > 0;
}

PlbTable *
plb_cli_build_source (PlbProfile *profile, guint function, const PlbProfileOptions *options, GError **error)
{
  g_autoptr (PlbFunctionCode) code = load (profile, function, options, error);

  if (code == NULL || !tell (&code->source_problem, code->files->len, error))
    return NULL;
  for (guint i = 0; i < code->files->len; i++)
    if (g_array_index (code->files, PlbCodeFile, i).problem.code[0] != '\0')
      plb_cli_tell_warning (&g_array_index (code->files, PlbCodeFile, i).problem);
  return plb_source_table_new (code);
}

PlbTable *
plb_cli_build_disassembly (PlbProfile *profile, guint function, const PlbProfileOptions *options,
                           GError **error)
{
  g_autoptr (PlbFunctionCode) code = load (profile, function, options, error);

  return code != NULL && tell (&code->disassembly_problem, code->instructions->len, error)
             ? plb_disassembly_table_new (code)
             : NULL;
}
