/* The Tracks button's menu, and the menu of a row or a bookmark. Items that would do nothing are left out. */
#include "config.h"

#include <glib/gi18n.h>

#include "analysis/derived.h"
#include "app/capture/capture-view-private.h"
#include "app/menus.h"

static void
add_styles (PlbCaptureView *self, GMenu *menu, const PlbChart *chart)
{
  static const char *const labels[PLB_N_COUNTER_STYLES] = {
    [PLB_STYLE_LINE] = N_ ("_Line"),
    [PLB_STYLE_FILLED] = N_ ("_Filled"),
    [PLB_STYLE_STACKED] = N_ ("Stac_ked"),
    [PLB_STYLE_HEAT] = N_ ("Heat _Map"),
  };

  for (PlbStyle style = 0; style < PLB_N_COUNTER_STYLES; style++)
    if (plb_chart_allows_style (chart, style))
      plb_menu_add_for (menu, _ (labels[style]), "capture.style",
                        g_variant_new_string (plb_style_get_name (style)));
  g_simple_action_set_state (G_SIMPLE_ACTION (g_action_map_lookup_action (self->actions, "style")),
                             g_variant_new_string (plb_style_get_name (chart->style)));
}

static void
add_edit_items (GMenu *menu, const PlbTrack *track)
{
  plb_menu_add_for (menu, _ ("Ed_it Counter…"), "capture.edit-derived",
                    g_variant_new_string (track->counter));
  plb_menu_add_for (menu, _ ("_Remove Counter"), "capture.remove-derived",
                    g_variant_new_string (track->counter));
}

static void
add_derived_section (GMenu *menu, const PlbChart *chart)
{
  if (chart->track->chart == NULL || chart->series->len == 1)
    {
      add_edit_items (menu,
                      chart->track->chart != NULL ? plb_chart_get_series (chart, 0)->track : chart->track);
      return;
    }
  for (guint i = 0; i < chart->series->len; i++)
    {
      g_autoptr (GString) label = g_string_new (plb_chart_get_series (chart, i)->name);
      g_autoptr (GMenu) submenu = g_menu_new ();

      g_string_replace (label, "_", "__", 0);
      add_edit_items (submenu, plb_chart_get_series (chart, i)->track);
      g_menu_append_submenu (menu, label->str, G_MENU_MODEL (submenu));
    }
}

static void
add_row_items (PlbCaptureView *self, GMenu *menu, const PlbRow *row)
{
  const PlbTimeline *timeline = plb_capture_view_get_timeline (self);
  GMenu *section;

  if (!row->is_group)
    add_styles (self, plb_menu_add_section (menu, NULL), row->chart);

  section = plb_menu_add_section (menu, NULL);
  if (row->can_fold)
    plb_menu_add (section, row->folded ? _ ("_Expand") : _ ("_Collapse"), "capture.fold", "Return");
  if (!row->is_group)
    plb_menu_add (section, row->pinned ? _ ("Un_pin") : _ ("_Pin to the Top"), "capture.pin", "p");
  plb_menu_add (section, _ ("_Hide"), "capture.hide", "h");

  section = plb_menu_add_section (menu, NULL);
  if (plb_timeline_can_move (timeline, row->key, -1))
    plb_menu_add (section, _ ("Move _Up"), "capture.move-up", "<Alt>Up");
  if (plb_timeline_can_move (timeline, row->key, 1))
    plb_menu_add (section, _ ("Move _Down"), "capture.move-down", "<Alt>Down");
  if (!row->is_group && row->height < PLB_CHART_MAX_HEIGHT)
    plb_menu_add (section, _ ("_Taller"), "capture.taller", "<Shift>Down");
  if (!row->is_group && row->height > PLB_CHART_MIN_HEIGHT)
    plb_menu_add (section, _ ("_Shorter"), "capture.shorter", "<Shift>Up");

  if (!row->is_group && row->chart->track->expression != NULL)
    add_derived_section (plb_menu_add_section (menu, NULL), row->chart);
}

/* @series: (nullable): the one that was pointed at */
static void
add_thread_item (PlbCaptureView *self, GMenu *menu, const PlbRow *row, const PlbChartSeries *series)
{
  PlbCapture *capture = plb_capture_view_get_timeline (self)->capture;
  PlbOwner owner;

  if (series == NULL && !row->is_group && row->chart->series->len == 1)
    series = plb_chart_get_series (row->chart, 0);
  if (series != NULL && plb_capture_get_owner (capture, series->track->owner, &owner))
    plb_details_add_thread_item (menu, capture, owner.tid);
}

/* The timeline is not the menu's parent, since its keys would then act while the menu is open. */
static void
pop_up (PlbCaptureView *self, GMenu *menu, double x, double y)
{
  GtkWidget *view = GTK_WIDGET (self->view);

  if (g_menu_model_get_n_items (G_MENU_MODEL (menu)) == 0)
    return;

  g_clear_pointer (&self->menu, gtk_widget_unparent);
  gtk_widget_translate_coordinates (view, GTK_WIDGET (self), x, y, &x, &y);
  self->menu = plb_menu_new_at (menu, GTK_WIDGET (self), x, y);
  g_signal_connect_object (self->menu, "closed", G_CALLBACK (gtk_widget_grab_focus), view, G_CONNECT_SWAPPED);
  g_object_bind_property (self->menu, "visible", view, "has-menu", G_BINDING_DEFAULT);
  gtk_popover_popup (GTK_POPOVER (self->menu));
}

static void
show_menu_at (PlbCaptureView *self, GVariant *place)
{
  PlbTimeline *timeline = plb_capture_view_get_timeline (self);
  g_autoptr (GMenu) menu = g_menu_new ();
  double x;
  double y;
  PlbHit hit;

  g_variant_get (place, "(dd)", &x, &y);
  hit = plb_timeline_hit (timeline, x, y);
  if (hit.zone == PLB_ZONE_BOOKMARK && hit.bookmark.id != 0)
    {
      plb_menu_add_for (menu, _ ("Re_name Bookmark…"), "capture.name-bookmark",
                        g_variant_new_uint64 (hit.bookmark.id));
      plb_menu_add_for (menu, _ ("_Remove Bookmark"), "capture.remove-bookmark",
                        g_variant_new_uint64 (hit.bookmark.id));
    }
  else if (x >= plb_layout_get_label_width (&timeline->layout) && y >= PLB_OVERVIEW_HEIGHT)
    {
      GMenu *section = plb_menu_add_section (menu, NULL);

      plb_menu_add_for (section, _ ("Add _Bookmark Here"), "capture.add-bookmark-at",
                        g_variant_new_int64 (plb_timeline_get_time_at (timeline, x)));
      if (plb_timeline_has_selection (timeline) && !plb_document_is_live (self->document))
        plb_menu_add (section, _ ("Sa_ve Selection as Capture…"), "capture.save-selection", NULL);
    }
  if (hit.row != NULL)
    {
      add_thread_item (self, menu, hit.row, hit.series);
      plb_timeline_set_focus (timeline, hit.row);
      add_row_items (self, menu, plb_timeline_get_focus (timeline));
    }
  pop_up (self, menu, x, y);
}

static void
show_track_menu (PlbCaptureView *self, GVariant *unused)
{
  PlbTimeline *timeline = plb_capture_view_get_timeline (self);
  g_autoptr (GMenu) menu = g_menu_new ();
  const PlbRow *row;

  plb_timeline_move_focus (timeline, 0);
  if ((row = plb_timeline_get_focus (timeline)) == NULL)
    return;
  add_thread_item (self, menu, row, NULL);
  add_row_items (self, menu, row);
  pop_up (self, menu, plb_layout_get_label_width (&timeline->layout) / 2.0,
          plb_layout_get_row_top (&timeline->layout, row) + PLB_GROUP_HEIGHT);
}

static void
add_derived_items (GMenu *section, PlbCapture *capture)
{
  g_autoptr (GPtrArray) definitions = plb_derived_list (capture);
  g_autoptr (GMenu) submenu = g_menu_new ();

  plb_menu_add (section, _ ("Add _Derived Counter…"), "capture.add-derived", "<Control>d");
  for (guint i = 0; i < definitions->len; i++)
    {
      const PlbDefinition *definition = definitions->pdata[i];
      gboolean has_title = definition->title != NULL && definition->title[0] != '\0';

      plb_menu_add_text (submenu, has_title ? definition->title : definition->id, "capture.edit-derived",
                         definition->id);
    }
  if (definitions->len > 0)
    g_menu_append_submenu (section, _ ("Ed_it Derived Counter"), G_MENU_MODEL (submenu));
}

static void
fill_tracks_menu (GtkMenuButton *button, gpointer user_data)
{
  PlbTimeline *timeline = plb_capture_view_get_timeline (user_data);
  g_autoptr (GPtrArray) hidden = plb_timeline_list_hidden (timeline);
  g_autoptr (GMenu) menu = g_menu_new ();
  GMenu *section;

  add_derived_items (plb_menu_add_section (menu, NULL), timeline->capture);
  section = plb_menu_add_section (menu, NULL);
  plb_menu_add_for (section, _ ("_Collapse All Groups"), "capture.fold-all", g_variant_new_boolean (TRUE));
  plb_menu_add_for (section, _ ("_Expand All Groups"), "capture.fold-all", g_variant_new_boolean (FALSE));
  if (hidden->len > 0)
    plb_menu_add (section, _ ("_Show All Hidden Tracks"), "capture.unhide-all", NULL);
  plb_menu_add (section, _ ("_Reset Layout"), "capture.reset-layout", NULL);

  section = hidden->len > 0 ? plb_menu_add_section (menu, _ ("Show a Hidden Track")) : NULL;
  for (guint i = 0; i < hidden->len; i++)
    {
      const PlbChart *chart = hidden->pdata[i];

      plb_menu_add_text (section, chart->title, "capture.unhide", chart->key);
    }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
  plb_capture_view_focus_after (user_data, gtk_menu_button_get_popover (button));
}

void
plb_track_menus_set_up (PlbCaptureView *self)
{
  static const PlbCaptureAction actions[] = {
    { "menu-at", show_menu_at, "(dd)" },
    { "track-menu", show_track_menu },
  };

  plb_capture_view_add_actions (self, actions, G_N_ELEMENTS (actions));
  gtk_menu_button_set_create_popup_func (self->tracks, fill_tracks_menu, self, NULL);
}
