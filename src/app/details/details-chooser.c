/* The list of tables and profile pages, and which of them a capture opens on. */
#include "config.h"

#include <glib/gi18n.h>

#include "analysis/activity.h"
#include "analysis/tracks.h"
#include "app/details/details-private.h"

const PlbView *
plb_details_get_view (PlbDetailsPanel *self)
{
  guint index = gtk_drop_down_get_selected (self->chooser);

  if (index < self->first_page)
    return plb_views[index];
  return index >= self->first_page + self->n_pages ? plb_views[index - self->n_pages] : NULL;
}

const PlbProfilePageInterface *
plb_details_get_page (PlbDetailsPanel *self)
{
  return plb_details_get_view (self) == NULL ? plb_profile_pane_get_page (
             self->profile, gtk_drop_down_get_selected (self->chooser) - self->first_page)
                                             : NULL;
}

void
plb_details_choose_view (PlbDetailsPanel *self, const PlbView *view)
{
  guint i = 0;

  while (plb_views[i] != view)
    i++;
  gtk_drop_down_set_selected (self->chooser, i < self->first_page ? i : i + self->n_pages);
}

void
plb_details_retitle_choices (PlbDetailsPanel *self)
{
  for (guint i = 0; plb_views[i] != NULL; i++)
    {
      const char *title = plb_view_get_title (plb_views[i], plb_document_get_capture (self->document));
      guint position = i < self->first_page ? i : i + self->n_pages;
      guint selected = gtk_drop_down_get_selected (self->chooser);

      if (g_str_equal (title, gtk_string_list_get_string (self->titles, position)))
        continue;
      self->is_retitling = TRUE;
      gtk_string_list_splice (self->titles, position, 1, (const char *[]){ title, NULL });
      gtk_drop_down_set_selected (self->chooser, selected);
      self->is_retitling = FALSE;
    }
}

void
plb_details_choose_page (PlbDetailsPanel *self, const char *name)
{
  const PlbProfilePageInterface *page;

  for (guint i = 0; (page = plb_profile_pane_get_page (self->profile, i)) != NULL; i++)
    if (g_str_equal (page->name, name))
      gtk_drop_down_set_selected (self->chooser, self->first_page + i);
}

/* Returns: the table that says most about a trace */
static const PlbView *
find_view_of_import (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  gboolean has_counters = FALSE;

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];

      if (track->kind == PLB_TRACK_SLICES && !plb_track_is_activity (track)
          && plb_capture_count (capture, track) > 0)
        return &plb_slices_view;
      has_counters |= plb_track_is_counter (track);
    }
  if (plb_threads_view.has_rows (capture))
    return &plb_threads_view;
  return has_counters ? &plb_counters_view : &plb_log_view;
}

/* Whoever sampled stacks wants to know where the time went. While recording, they have no names yet. */
void
plb_details_choose_first_page (PlbDetailsPanel *self)
{
  PlbCapture *capture = plb_document_get_capture (self->document);

  if (self->was_chosen || capture == NULL || plb_document_is_live (self->document)
      || gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL)
    return;
  if (plb_capture_is_timeless (capture))
    plb_details_choose_page (self, "flame-graph");
  else if (plb_capture_get_info (capture).samples > 0)
    gtk_drop_down_set_selected (self->chooser, self->first_page);
  else if (plb_capture_is_import (capture))
    plb_details_choose_view (self, find_view_of_import (capture));
  else if (plb_gpu_timeline_view.has_rows (capture))
    plb_details_choose_view (self, &plb_gpu_timeline_view);
}

void
plb_details_list_choices (PlbDetailsPanel *self)
{
  const PlbProfilePageInterface *page;

  for (guint i = 0; plb_views[i] != NULL; i++)
    {
      gtk_string_list_append (self->titles, _ (plb_views[i]->title));
      if (plb_views[i] != &plb_threads_view)
        continue;
      self->first_page = i + 1;
      for (; (page = plb_profile_pane_get_page (self->profile, self->n_pages)) != NULL; self->n_pages++)
        gtk_string_list_append (self->titles, _ (page->title));
    }
}
