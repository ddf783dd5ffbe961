#include "app/symbol-settings.h"

#include "symbols/source-file.h"

GStrv
plb_settings_dup_symbol_folders (GSettings *settings)
{
  g_autoptr (GVariant) list = g_settings_get_value (settings, PLB_KEY_SYMBOL_FOLDERS);

  return g_variant_dup_bytestring_array (list, NULL);
}

GArray *
plb_settings_dup_remaps (GSettings *settings)
{
  g_autoptr (GVariant) list = g_settings_get_value (settings, PLB_KEY_SOURCE_REMAPS);
  GArray *remaps = plb_remaps_new ();
  GVariantIter iter;
  const char *from;
  const char *to;

  g_variant_iter_init (&iter, list);
  while (g_variant_iter_next (&iter, "(&s^&ay)", &from, &to))
    plb_remaps_add (remaps, from, to);
  return remaps;
}

/* @first: (nullable) (transfer floating): goes to the front */
static void
edit_list (GSettings *settings, const char *key, GVariant *first, guint removed)
{
  g_autoptr (GVariant) added = first != NULL ? g_variant_ref_sink (first) : NULL;
  g_autoptr (GVariant) list = g_settings_get_value (settings, key);
  GVariantBuilder builder;

  g_variant_builder_init (&builder, g_variant_get_type (list));
  if (added != NULL)
    g_variant_builder_add_value (&builder, added);
  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) item = g_variant_get_child_value (list, i);

      if (i != removed && (added == NULL || !g_variant_equal (item, added)))
        g_variant_builder_add_value (&builder, item);
    }
  g_settings_set_value (settings, key, g_variant_builder_end (&builder));
}

void
plb_settings_add_symbol_folder (GSettings *settings, const char *folder)
{
  edit_list (settings, PLB_KEY_SYMBOL_FOLDERS, g_variant_new_bytestring (folder), G_MAXUINT);
}

void
plb_settings_add_remap (GSettings *settings, const char *from, const char *to)
{
  edit_list (settings, PLB_KEY_SOURCE_REMAPS, g_variant_new ("(s^ay)", from, to), G_MAXUINT);
}

void
plb_settings_remove_item (GSettings *settings, const char *key, guint index)
{
  edit_list (settings, key, NULL, index);
}
