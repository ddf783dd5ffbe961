/* The pictures of `export`. */
#include "config.h"

#include <glib/gi18n.h>

#include "catalog/template.h"
#include "cli/export.h"
#include "cli/profile-views.h"

static void
add_ids (GStrvBuilder *ids, const GPtrArray *definitions)
{
  for (guint i = 0; i < definitions->len; i++)
    g_strv_builder_add (ids, ((const PlbDefinition *) definitions->pdata[i])->id);
}

static void
apply_templates (const PlbSelection *selection, PlbTimeline *timeline)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (guint i = 0; i < selection->templates->len; i++)
    {
      const PlbTemplate *template = selection->templates->pdata[i];

      g_strv_builder_addv (builder, (const char **) template->counters);
      add_ids (builder, template->derived);
    }
  add_ids (builder, selection->derived);

  g_auto (GStrv) patterns = g_strv_builder_end (builder);
  plb_timeline_apply_template (timeline, (const char *const *) patterns);
}

static GBytes *
draw_timeline (const PlbExportOptions *self, PlbCapture *capture, GError **error)
{
  PlbRange range = self->selection.range;
  g_autoptr (PlbTimeline) timeline = plb_timeline_new (capture);

  if (self->selection.templates->len > 0)
    apply_templates (&self->selection, timeline);
  if (self->filter != NULL)
    plb_timeline_set_filter (timeline, self->filter);
  if (self->filter != NULL && timeline->layout.rows->len == 0)
    g_ptr_array_add (
        self->selection.remarks,
        g_strdup_printf (_ ("No chart mentions “%s”, so the picture is empty. “info” lists the tracks."),
                         self->filter));
  if (self->selection.from != NULL || self->selection.to != NULL)
    plb_viewport_show (&timeline->viewport,
                       (PlbRange){ MAX (range.start_ns, 0),
                                   MIN (range.end_ns, plb_capture_get_info (capture).duration_ns) });
  else
    plb_timeline_show_first_view (timeline);

  return plb_picture_render (timeline, &self->picture, error);
}

static char *
dup_flame_title (const PlbExportOptions *self)
{
  g_autofree char *name = g_filename_display_basename (self->capture_path);
  g_autofree char *thread = self->thread != NULL ? g_utf8_make_valid (self->thread, -1) : NULL;
  GString *title = g_string_new (name);

  if (self->selection.from != NULL)
    g_string_append_printf (g_string_append (title, " · "), _ ("from %s s"), self->selection.from);
  if (self->selection.to != NULL)
    g_string_append_printf (g_string_append (title, self->selection.from != NULL ? " " : " · "),
                            _ ("to %s s"), self->selection.to);
  if (thread != NULL)
    g_string_append_printf (g_string_append (title, " · "), _ ("Thread %s"), thread);
  return g_string_free (title, FALSE);
}

static GBytes *
draw_flame (const PlbExportOptions *self, PlbCapture *capture, GError **error)
{
  g_autoptr (PlbProfile) profile = plb_cli_make_profile (capture, self->selection.range, self->thread, error);

  if (profile == NULL)
    return NULL;
  if (plb_profile_get_total (profile).samples == 0)
    {
      g_set_error_literal (
          error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
          plb_capture_get_info (capture).samples > 0
              ? _ ("There are no stack samples to draw in this range. Widen it.")
              : _ (
                  "The capture has no stack samples to draw. Record with -t cpu, while the target is busy."));
      return NULL;
    }

  g_autoptr (PlbCallTree) top_down = plb_call_tree_new (profile, NULL);
  g_autoptr (PlbCallTree) tree
      = self->is_bottom_up ? plb_call_tree_invert (top_down, NULL) : g_object_ref (top_down);
  g_autoptr (PlbTreeSearch) search
      = plb_tree_search_new (tree, self->filter != NULL ? self->filter : "", NULL);
  g_autoptr (PlbFlame) flame = plb_flame_new ();
  g_autofree char *title = dup_flame_title (self);

  flame->direction = self->is_bottom_up ? PLB_BOTTOM_UP : PLB_TOP_DOWN;
  plb_flame_set_search (flame, search);
  return plb_picture_render_flame (flame, title, &self->picture, error);
}

GBytes *
plb_export_options_draw (const PlbExportOptions *self, PlbCapture *capture, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GBytes *picture = (self->is_flame ? draw_flame : draw_timeline) (self, capture, &cause);

  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT))
    plb_cli_misuse (error, "%s", cause->message);
  else if (cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  return picture;
}
