#include "config.h"

#include "cli/selection.h"

#include <glib/gi18n.h>

#include "analysis/derived.h"
#include "capture/computed.h"

/* Longer than any capture, and short enough to add to. */
#define MAX_TIME_NS (G_GINT64_CONSTANT (2000000000) * 1000000000)

static gboolean
parse_range (PlbSelection *self, GError **error)
{
  self->range = (PlbRange){ G_MININT64, G_MAXINT64 };
  if (!plb_cli_parse_seconds ("--from", self->from, MAX_TIME_NS, &self->range.start_ns, error)
      || !plb_cli_parse_seconds ("--to", self->to, MAX_TIME_NS, &self->range.end_ns, error))
    return FALSE;
  return MAX (self->range.start_ns, 0) < self->range.end_ns
         || plb_cli_misuse (error, _ ("--to must be later than --from."));
}

gboolean
plb_selection_parse (PlbSelection *self, GError **error)
{
  self->templates = g_ptr_array_new_with_free_func ((GDestroyNotify) plb_template_free);
  self->remarks = g_ptr_array_new_with_free_func (g_free);
  if (!parse_range (self, error)
      || (self->derived = plb_cli_parse_derived (self->definitions, error)) == NULL)
    return FALSE;

  for (GStrv name = self->template_names; name != NULL && *name != NULL; name++)
    {
      PlbTemplate *template = plb_template_load (*name, error);

      if (template == NULL)
        return FALSE;
      g_ptr_array_add (self->templates, template);
    }
  return TRUE;
}

void
plb_selection_clear (PlbSelection *self)
{
  g_free (self->from);
  g_free (self->to);
  g_strfreev (self->template_names);
  g_strfreev (self->definitions);
  g_clear_pointer (&self->templates, g_ptr_array_unref);
  g_clear_pointer (&self->derived, g_ptr_array_unref);
  g_clear_pointer (&self->remarks, g_ptr_array_unref);
}

static gboolean
add_derived (PlbSelection *self, PlbCapture *capture, GError **error)
{
  g_ptr_array_set_size (self->remarks, 0);
  plb_derived_sync (capture);
  for (guint i = 0; i < self->templates->len; i++)
    {
      const PlbTemplate *template = self->templates->pdata[i];
      g_auto (GStrv) lacking = plb_derived_apply_template (capture, template, NULL);
      g_autofree char *list = g_strjoinv (", ", lacking);

      if (*lacking != NULL)
        g_ptr_array_add (self->remarks,
                         g_strdup_printf (_ ("The capture lacks these counters of the template “%s”: %s"),
                                          template->name, list));
    }
  return plb_derived_put_all (capture, self->derived, error);
}

PlbCapture *
plb_selection_open (PlbSelection *self, const char *path, PlbOpenMode mode, GError **error)
{
  g_autoptr (PlbCapture) capture = plb_cli_open_full (path, mode, self->symbol_paths, error);

  if (capture == NULL || !add_derived (self, capture, error))
    return NULL;
  plb_capture_catch_up (capture, NULL);
  return g_steal_pointer (&capture);
}

gpointer
plb_selection_run (PlbSelection *self, const char *path, PlbSelectionFunc func, gpointer user_data,
                   GDestroyNotify destroy, PlbCapture **out_capture, GError **error)
{
  for (PlbOpenMode mode = PLB_OPEN_QUICK;; mode = PLB_OPEN_ALL)
    {
      g_autoptr (PlbCapture) capture = plb_selection_open (self, path, mode, error);
      gpointer result = capture != NULL ? func (capture, user_data, error) : NULL;

      if (result == NULL || mode == PLB_OPEN_ALL || !plb_capture_needs_rereading (capture))
        {
          *out_capture = g_steal_pointer (&capture);
          return result;
        }
      destroy (result);
    }
}

/* Whether a warning is about counters, scheduling or logs, or asks nothing of a profile's reader. */
static gboolean
is_beside_profile (const PlbWarning *warning)
{
  static const char *const prefixes[]
      = { "battery-",   "children-missed", "counter-",       "derived-", "gpu-",         "template-",
          "lines-lost", "logcat-",         "no-pmu",         "pmu-",     "rate-lowered", "sampling-on-timer",
          "sched-",     "switches-missed", "threads-missed", "tracefs-" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (warning->code, prefixes[i]))
      return TRUE;
  return FALSE;
}

void
plb_selection_tell (const PlbSelection *self, PlbCapture *capture, gboolean is_profile)
{
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);
  /* Without samples, any warning may be the one that says why. */
  gboolean is_brief = is_profile && plb_capture_get_info (capture).samples > 0;

  for (guint i = 0; i < self->remarks->len; i++)
    plb_cli_tell ("%s", (const char *) self->remarks->pdata[i]);
  for (guint i = 0; i < warnings->len; i++)
    if (!is_brief || !is_beside_profile (&g_array_index (warnings, PlbWarning, i)))
      plb_cli_tell_warning (&g_array_index (warnings, PlbWarning, i));
}
