#include "config.h"

#include "app/menus.h"

#include <glib/gi18n.h>

#include "catalog/template.h"

#define MAX_TEXT_CHARS 48

GMenu *
plb_menu_add_section (GMenu *menu, const char *label)
{
  GMenu *section = g_menu_new ();

  g_menu_append_section (menu, label, G_MENU_MODEL (section));
  g_object_unref (section);
  return section;
}

void
plb_menu_add (GMenu *menu, const char *label, const char *action, const char *keys)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, action);

  if (keys != NULL)
    g_menu_item_set_attribute (item, "accel", "s", keys);
  g_menu_append_item (menu, item);
}

void
plb_menu_add_for (GMenu *menu, const char *label, const char *action, GVariant *target)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

  g_menu_item_set_action_and_target_value (item, action, target);
  g_menu_append_item (menu, item);
}

void
plb_menu_add_text (GMenu *menu, const char *text, const char *action, const char *target)
{
  g_autoptr (GString) label = g_string_new (text);

  if (g_utf8_strlen (text, -1) > MAX_TEXT_CHARS)
    g_string_append (g_string_truncate (label, g_utf8_offset_to_pointer (text, MAX_TEXT_CHARS - 1) - text),
                     "…");
  g_string_replace (label, "_", "__", 0);
  g_string_replace (label, "\n", " ", 0);
  plb_menu_add_for (menu, label->str, action, g_variant_new_string (target));
}

void
plb_menu_add_templates (GMenu *menu, const char *action, const PlbGpuFamily *detected)
{
  g_autoptr (GPtrArray) templates = plb_templates_list (NULL);
  g_autoptr (GMenu) others = g_menu_new ();

  plb_templates_put_first (templates, detected);
  for (guint i = 0; i < templates->len; i++)
    {
      const PlbTemplate *template = templates->pdata[i];
      g_autofree char *label = plb_template_dup_label (template, detected);

      if (g_utf8_validate (template->name, -1, NULL))
        plb_menu_add_text (template->gpu != NULL && template->gpu != detected ? others : menu, label, action,
                           template->name);
    }
  g_menu_append_submenu (menu, detected != NULL ? _ ("Other _GPUs") : _ ("Mali and Adreno _GPUs"),
                         G_MENU_MODEL (others));
}

GtkWidget *
plb_menu_new_at (GMenu *menu, GtkWidget *parent, double x, double y)
{
  GtkWidget *popover = gtk_popover_menu_new_from_model (G_MENU_MODEL (menu));

  gtk_widget_set_parent (popover, parent);
  g_object_set (popover, "has-arrow", FALSE, "halign", GTK_ALIGN_START, "pointing-to",
                &(GdkRectangle){ (int) x, (int) y, 1, 1 }, NULL);
  return popover;
}
