/* Arranging tracks. An action without a parameter is for the chosen row. */
#include "config.h"

#include <glib/gi18n.h>

#include "analysis/derived.h"
#include "app/capture/capture-view-private.h"
#include "app/capture/derived-dialog.h"
#include "app/widgets.h"

#define HEIGHT_STEP 32

/* With no row chosen it chooses the first, to show what the key would act on. Returns: (nullable) */
static const PlbRow *
need_row (PlbCaptureView *self)
{
  PlbTimeline *timeline = plb_capture_view_get_timeline (self);
  const PlbRow *row = plb_timeline_get_focus (timeline);

  if (row == NULL)
    {
      plb_timeline_move_focus (timeline, 1);
      plb_timeline_view_refresh (self->view);
    }
  return row;
}

static void
finish (PlbCaptureView *self)
{
  PlbTimeline *timeline = plb_capture_view_get_timeline (self);
  const PlbRow *row = plb_timeline_get_focus (timeline);

  if (row != NULL)
    plb_layout_scroll_to_row (&timeline->layout, row);
  plb_timeline_view_commit (self->view);
}

static void
fold (PlbCaptureView *self, GVariant *unused)
{
  const PlbRow *row = need_row (self);

  if (row == NULL)
    return;
  plb_timeline_toggle_fold (plb_capture_view_get_timeline (self), row->key);
  finish (self);
}

static void
pin (PlbCaptureView *self, GVariant *unused)
{
  const PlbRow *row = need_row (self);

  if (row == NULL || row->is_group)
    return;
  plb_timeline_set_pinned (plb_capture_view_get_timeline (self), row->key, !row->pinned);
  finish (self);
}

static void
hide (PlbCaptureView *self, GVariant *unused)
{
  const PlbRow *row = need_row (self);
  g_autofree char *title = row != NULL ? g_strdup (row->title) : NULL;

  if (row == NULL)
    return;
  plb_timeline_hide (plb_capture_view_get_timeline (self), row->key);
  if (plb_timeline_view_commit (self->view))
    plb_capture_view_offer_undo (self, _ ("“%s” hidden"), title);
}

static void
move (PlbCaptureView *self, int steps)
{
  const PlbRow *row = need_row (self);

  if (row == NULL)
    return;
  plb_timeline_move (plb_capture_view_get_timeline (self), row->key, steps);
  finish (self);
}

static void
move_up (PlbCaptureView *self, GVariant *unused)
{
  move (self, -1);
}

static void
move_down (PlbCaptureView *self, GVariant *unused)
{
  move (self, 1);
}

static void
resize (PlbCaptureView *self, int change)
{
  const PlbRow *row = need_row (self);

  if (row == NULL || row->is_group || (change > 0 && row->height >= PLB_CHART_MAX_HEIGHT))
    return;
  plb_timeline_resize (plb_capture_view_get_timeline (self), row->key,
                       MAX (row->height + change, PLB_CHART_MIN_HEIGHT));
  finish (self);
}

static void
make_taller (PlbCaptureView *self, GVariant *unused)
{
  resize (self, HEIGHT_STEP);
}

static void
make_shorter (PlbCaptureView *self, GVariant *unused)
{
  resize (self, -HEIGHT_STEP);
}

static void
set_style (PlbCaptureView *self, GVariant *name)
{
  const PlbRow *row = need_row (self);
  PlbStyle style;

  if (row == NULL || !plb_style_from_name (g_variant_get_string (name, NULL), &style))
    return;
  plb_timeline_set_style (plb_capture_view_get_timeline (self), row->key, style);
  finish (self);
}

static void
unhide (PlbCaptureView *self, GVariant *key)
{
  PlbTimeline *timeline = plb_capture_view_get_timeline (self);
  const PlbRow *row;

  plb_timeline_unhide (timeline, key != NULL ? g_variant_get_string (key, NULL) : NULL);
  if (key != NULL && (row = plb_layout_lookup (&timeline->layout, g_variant_get_string (key, NULL))) != NULL)
    plb_timeline_set_focus (timeline, row);
  finish (self);
}

static void
fold_all (PlbCaptureView *self, GVariant *folded)
{
  plb_timeline_fold_groups (plb_capture_view_get_timeline (self), g_variant_get_boolean (folded));
  finish (self);
}

static void
reset_layout (PlbCaptureView *self, GVariant *unused)
{
  plb_timeline_reset_layout (plb_capture_view_get_timeline (self));
  if (plb_timeline_view_commit (self->view))
    plb_capture_view_offer_undo (self, "%s", _ ("Layout reset"));
}

static void
on_derived_saved (PlbCaptureView *self, const char *id)
{
  PlbTimeline *timeline = plb_capture_view_get_timeline (self);

  plb_timeline_update (timeline, plb_document_is_live (self->document));
  plb_capture_view_reveal (self, plb_capture_find_track (timeline->capture, id), (PlbRange){ -1, -1 });
  plb_timeline_view_commit (self->view);
}

static void
remove_derived (PlbCaptureView *self, const char *id)
{
  PlbCapture *capture = plb_document_get_capture (self->document);
  const PlbTrack *track = plb_capture_find_track (capture, id);
  g_autofree char *title = g_strdup (track != NULL ? track->title : id);
  g_autoptr (GError) error = NULL;

  if (!plb_derived_remove (capture, id, &error))
    plb_show_error (self, _ ("Could Not Remove the Counter"), error);
  else if (plb_document_commit (self->document))
    plb_capture_view_offer_undo (self, _ ("“%s” removed"), title);
}

static void
on_remove_derived (PlbCaptureView *self, GVariant *id)
{
  remove_derived (self, g_variant_get_string (id, NULL));
}

static void
edit_derived (PlbCaptureView *self, GVariant *id)
{
  PlbDerivedDialog *dialog
      = plb_derived_dialog_new (self->document, id != NULL ? g_variant_get_string (id, NULL) : NULL);

  g_signal_connect_object (dialog, "saved", G_CALLBACK (on_derived_saved), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (dialog, "remove", G_CALLBACK (remove_derived), self, G_CONNECT_SWAPPED);
  plb_present_over (dialog, self);
}

void
plb_track_actions_set_up (PlbCaptureView *self)
{
  static const PlbCaptureAction actions[] = {
    { "fold", fold },
    { "pin", pin },
    { "hide", hide },
    { "move-up", move_up },
    { "move-down", move_down },
    { "taller", make_taller },
    { "shorter", make_shorter },
    { "unhide", unhide, "s" },
    { "unhide-all", unhide },
    { "fold-all", fold_all, "b" },
    { "reset-layout", reset_layout },
    { "add-derived", edit_derived },
    { "edit-derived", edit_derived, "s" },
    { "remove-derived", on_remove_derived, "s" },
  };
  g_autoptr (GSimpleAction) style
      = g_simple_action_new_stateful ("style", G_VARIANT_TYPE_STRING, g_variant_new_string (""));

  plb_capture_view_add_actions (self, actions, G_N_ELEMENTS (actions));
  g_signal_connect_object (style, "activate", G_CALLBACK (set_style), self, G_CONNECT_SWAPPED);
  g_action_map_add_action (self->actions, G_ACTION (style));
}
