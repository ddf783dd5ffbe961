/* Applying a template to an open capture. */
#include "config.h"

#include <glib/gi18n.h>

#include "analysis/derived.h"
#include "app/capture/capture-view-private.h"
#include "app/menus.h"
#include "app/widgets.h"
#include "catalog/words.h"

#define MAX_NAMED 10

static void
tell_what_is_lacking (PlbCaptureView *self, const PlbTemplate *template, GStrv lacking)
{
  g_autofree char *list = plb_join_some ((const char *const *) lacking, MAX_NAMED);
  /* Translators: a template's title, then a list of counter ids. */
  g_autofree char *text
      = g_strdup_printf (ngettext ("“%s” has a counter that this capture lacks: %s",
                                   "“%s” has counters that this capture lacks: %s", g_strv_length (lacking)),
                         template->title, list);

  plb_notices_set_remark (self->notices, lacking[0] != NULL ? text : NULL);
}

static void
apply (gpointer owner, const char *name_or_path)
{
  PlbCaptureView *self = owner;
  PlbTimeline *timeline = plb_capture_view_get_timeline (self);
  g_autoptr (GError) error = NULL;
  g_autoptr (PlbTemplate) template = plb_template_load (name_or_path, &error);
  g_autoptr (GPtrArray) patterns = g_ptr_array_new ();
  g_auto (GStrv) lacking = NULL;
  guint n_charts;

  if (template == NULL)
    {
      plb_show_error (self, _ ("Could Not Apply the Template"), error);
      return;
    }

  lacking = plb_derived_apply_template (timeline->capture, template, NULL);
  for (char **counter = template->counters; *counter != NULL; counter++)
    g_ptr_array_add (patterns, *counter);
  for (guint i = 0; i < template->derived->len; i++)
    g_ptr_array_add (patterns, ((PlbDefinition *) template->derived->pdata[i])->id);
  g_ptr_array_add (patterns, NULL);
  plb_timeline_update (timeline, plb_document_is_live (self->document));
  n_charts = plb_timeline_apply_template (timeline, (const char *const *) patterns->pdata);

  if (plb_timeline_view_commit (self->view))
    plb_capture_view_offer_undo (self, _ ("“%s” applied"), template->title);
  else
    plb_capture_view_toast (self, n_charts > 0 ? _ ("That template is already applied")
                                               : _ ("This capture has none of that template’s counters"));
  tell_what_is_lacking (self, template, lacking);
}

static void
apply_named (PlbCaptureView *self, GVariant *name)
{
  apply (self, g_variant_get_string (name, NULL));
}

static void
apply_from_file (PlbCaptureView *self, GVariant *unused)
{
  plb_choose_file (self, _ ("Apply a Template"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, apply);
}

static void
fill_menu (GtkMenuButton *button, gpointer user_data)
{
  const char *gpu = plb_capture_get_note (plb_capture_view_get_timeline (user_data)->capture, PLB_NOTE_GPU);
  g_autoptr (GMenu) menu = g_menu_new ();

  plb_menu_add_templates (plb_menu_add_section (menu, NULL), "capture.apply-template",
                          gpu != NULL ? plb_gpu_find_by_name (gpu) : NULL);
  plb_menu_add (plb_menu_add_section (menu, NULL), _ ("From a _File…"), "capture.apply-template-file", NULL);
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
  plb_capture_view_focus_after (user_data, gtk_menu_button_get_popover (button));
}

void
plb_template_menu_set_up (PlbCaptureView *self)
{
  static const PlbCaptureAction actions[] = {
    { "apply-template", apply_named, "s" },
    { "apply-template-file", apply_from_file },
  };

  plb_capture_view_add_actions (self, actions, G_N_ELEMENTS (actions));
  gtk_menu_button_set_create_popup_func (self->templates, fill_menu, self, NULL);
}
