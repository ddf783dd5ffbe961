#include "config.h"

#include "cli/profile-views.h"

#include <glib/gi18n.h>

#include "analysis/function-names.h"
#include "analysis/profile-tables.h"
#include "cli/cli.h"
#include "cli/code-views.h"

#define MAX_SUGGESTIONS 8
#define MAX_SUGGESTION_LENGTH 80

static PlbTable *
build_functions (PlbProfile *profile, guint function, const PlbProfileOptions *options, GError **error)
{
  return plb_functions_table_new (profile);
}

static PlbTable *
build_call_paths (PlbProfile *profile, guint function, const PlbProfileOptions *options, GError **error)
{
  g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);

  return plb_call_paths_table_new (tree, options->min_percent);
}

static PlbTable *
build_bottom_up (PlbProfile *profile, guint function, const PlbProfileOptions *options, GError **error)
{
  g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);
  g_autoptr (PlbCallTree) inverted = plb_call_tree_invert (tree, NULL);

  return plb_call_paths_table_new (inverted, options->min_percent);
}

static PlbTable *
build_callers (PlbProfile *profile, guint function, const PlbProfileOptions *options, GError **error)
{
  g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);

  return plb_callers_table_new (tree, function, NULL);
}

static PlbTable *
build_callees (PlbProfile *profile, guint function, const PlbProfileOptions *options, GError **error)
{
  g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);

  return plb_callees_table_new (tree, function, NULL);
}

static PlbTable *
build_lines (PlbProfile *profile, guint function, const PlbProfileOptions *options, GError **error)
{
  return plb_lines_table_new (profile, NULL);
}

const PlbProfileView plb_profile_views[] = {
  { "functions", N_ ("Functions"), .build = build_functions },
  { "call-paths", N_ ("Call Paths"), .takes_min_percent = TRUE, .build = build_call_paths },
  { "bottom-up", N_ ("Call Paths, Bottom-Up"), .takes_min_percent = TRUE, .build = build_bottom_up },
  { "callers", N_ ("Callers"), .takes_function = TRUE, .build = build_callers },
  { "callees", N_ ("Callees"), .takes_function = TRUE, .build = build_callees },
  { "lines", N_ ("Lines"), .build = build_lines },
  { "source", N_ ("Source"), .takes_function = TRUE, .takes_paths = TRUE, .build = plb_cli_build_source },
  { "disassembly", N_ ("Disassembly"), .takes_function = TRUE, .takes_paths = TRUE,
    .build = plb_cli_build_disassembly },
  { NULL },
};

static gboolean
refuse_option (const char *option, const char *example, GError **error)
{
  return plb_cli_misuse (
      error, _ ("This view does not take %s. Leave it out, or choose a view that does, such as --view %s."),
      option, example);
}

gboolean
plb_profile_options_parse (PlbProfileOptions *self, const PlbProfileView *view, GError **error)
{
  const char *path_option = self->source_maps != NULL      ? "--source-map"
                            : self->source_folders != NULL ? "--source-dir"
                            : self->symbol_paths != NULL   ? "--symbols"
                                                           : NULL;
  char *end = NULL;

  if (self->thread != NULL && view == NULL)
    return refuse_option ("--thread", "functions", error);
  if (self->function != NULL && (view == NULL || !view->takes_function))
    return refuse_option ("--function", "callers", error);
  if (path_option != NULL && (view == NULL || !view->takes_paths))
    return refuse_option (path_option, "source", error);
  if (view != NULL && view->takes_paths && !plb_code_options_parse (self, error))
    return FALSE;
  if (self->min_percent_text == NULL)
    return TRUE;
  if (view == NULL || !view->takes_min_percent)
    return refuse_option ("--min-percent", "call-paths", error);

  self->min_percent = g_ascii_strtod (self->min_percent_text, &end);
  return (end > self->min_percent_text && *end == '\0' && self->min_percent >= 0 && self->min_percent <= 100)
         || plb_cli_misuse (error, _ ("--min-percent takes a number from 0 to 100, such as 0.5, not “%s”."),
                            self->min_percent_text);
}

void
plb_profile_options_clear (PlbProfileOptions *self)
{
  g_free (self->thread);
  g_free (self->function);
  g_free (self->min_percent_text);
  g_strfreev (self->source_maps);
  g_strfreev (self->source_folders);
  g_strfreev (self->symbol_paths);
  g_clear_pointer (&self->remaps, g_array_unref);
}

PlbProfile *
plb_cli_make_profile (PlbCapture *capture, PlbRange range, const char *thread, GError **error)
{
  g_autoptr (PlbProfile) profile = plb_profile_new (capture, range, thread, NULL);
  const GArray *threads = plb_profile_get_threads (profile);
  g_autoptr (GString) list = g_string_new (NULL);

  if (threads->len == 0 || plb_profile_get_total (profile).samples > 0)
    return g_steal_pointer (&profile);

  for (guint i = 0; i < MIN (threads->len, MAX_SUGGESTIONS); i++)
    {
      const PlbOwner *owner = &g_array_index (threads, PlbSampledThread, i).owner;

      g_string_append_printf (list, "%s%s (%d)", i > 0 ? ", " : "", owner->name, owner->tid);
    }
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
               _ ("No thread “%s” has samples in this range. The busiest that do: %s."), thread, list->str);
  return NULL;
}

static gboolean
is_named (const char *name, const char *typed)
{
  return g_str_equal (name, typed);
}

/* Returns: (transfer full) (element-type guint): the functions that match @typed, or what follows "IMAGE!" in
 * it */
static GArray *
list_matches (PlbProfile *profile, const char *typed,
              gboolean (*matches) (const char *name, const char *typed))
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < plb_profile_get_n_functions (profile); i++)
    {
      const PlbFunction *function = plb_profile_get_function (profile, i);
      const char *image = function->image != NULL ? function->image->name : "";
      gboolean has_image = g_str_has_prefix (typed, image) && typed[strlen (image)] == '!';

      if (matches (function->name, has_image ? typed + strlen (image) + 1 : typed))
        g_array_append_val (found, i);
    }
  return found;
}

/* A C++ name can fill a screen, and hold many other functions' names. */
static char *
dup_brief_name (const char *name)
{
  return strlen (name) > MAX_SUGGESTION_LENGTH ? plb_function_dup_bare_name (name) : g_strdup (name);
}

static gboolean
resembles (const char *name, const char *typed)
{
  g_autofree char *brief = dup_brief_name (name);

  return g_str_match_string (typed, brief, FALSE) || strstr (brief, typed) != NULL;
}

static gboolean
refuse_unknown (PlbProfile *profile, const char *typed, GError **error)
{
  g_autoptr (GArray) found = list_matches (profile, typed, resembles);
  g_autoptr (GHashTable) listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < found->len && g_hash_table_size (listed) < MAX_SUGGESTIONS; i++)
    {
      char *brief
          = dup_brief_name (plb_profile_get_function (profile, g_array_index (found, guint, i))->name);

      if (g_hash_table_add (listed, brief))
        g_string_append_printf (list, "%s“%s”", list->len > 0 ? ", " : "", brief);
    }
  if (list->len > 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("“%s” is not the whole name of a sampled function. Did you mean %s?"), typed, list->str);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("No function “%s” has samples here. --view functions lists those that do."), typed);
  return FALSE;
}

static void
tell_of_namesakes (PlbProfile *profile, const char *typed, const GArray *found)
{
  plb_cli_tell (
      _ ("%u functions are called “%s”. Showing the first; give another to --function as it is here:"),
      found->len, typed);
  for (guint i = 0; i < MIN (found->len, MAX_SUGGESTIONS); i++)
    {
      const PlbFunction *function = plb_profile_get_function (profile, g_array_index (found, guint, i));

      plb_cli_tell ("  %s!%s", function->image != NULL ? function->image->name : "", function->name);
    }
}

static gboolean
find_function (PlbProfile *profile, const char *typed, guint *out_function, GError **error)
{
  if (plb_profile_get_n_functions (profile) == 0)
    return TRUE;
  if (typed == NULL)
    {
      *out_function = 0;
      plb_cli_tell (_ ("Showing %s, which has the most samples. Choose another with --function."),
                    plb_profile_get_function (profile, 0)->name);
      return TRUE;
    }

  g_autoptr (GArray) exact = list_matches (profile, typed, is_named);
  g_autoptr (GArray) found
      = exact->len > 0 ? g_array_ref (exact) : list_matches (profile, typed, plb_function_is_called);

  if (found->len == 0)
    return refuse_unknown (profile, typed, error);
  if (found->len > 1)
    tell_of_namesakes (profile, typed, found);
  *out_function = g_array_index (found, guint, 0);
  return TRUE;
}

PlbTable *
plb_profile_view_build (const PlbProfileView *self, PlbCapture *capture, PlbRange range,
                        const PlbProfileOptions *options, GError **error)
{
  g_autoptr (PlbProfile) profile = plb_cli_make_profile (capture, range, options->thread, error);
  guint function = PLB_NO_FUNCTION;

  if (profile == NULL
      || (self->takes_function && !find_function (profile, options->function, &function, error)))
    return NULL;

  PlbTable *table = self->build (profile, function, options, error);
  PlbCaptureInfo info = plb_capture_get_info (capture);
  if (table != NULL && plb_profile_get_total (profile).samples == 0 && info.samples > 0
      && range.start_ns <= info.duration_ns)
    plb_cli_tell ("%s", _ ("No samples fell in this range. Only time on a core is sampled."));
  return table;
}

void
plb_cli_tell_of_samples (PlbCapture *capture)
{
  PlbCaptureInfo info = plb_capture_get_info (capture);
  g_autoptr (GArray) images = plb_capture_dup_image_states (capture);
  g_autofree char *lost = g_strdup_printf ("%" G_GUINT64_FORMAT, info.lost_samples);
  g_autofree char *all = g_strdup_printf ("%" G_GUINT64_FORMAT, info.samples + info.lost_samples);

  if (info.samples == 0)
    plb_cli_tell ("%s",
                  _ ("The capture has no stack samples. Record with -t cpu, while the target is busy."));
  else if (images->len == 0)
    plb_cli_tell ("%s",
                  _ ("The capture has no symbols yet. Add them with: plumbline-cli symbols FILE --download"));
  if (info.lost_samples > 0)
    plb_cli_tell (_ ("%s of the capture's %s samples were lost."), lost, all);
}
