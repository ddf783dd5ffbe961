#include "config.h"

#include "app/kernels/drafts.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define GROUP "Draft"

static char *
dup_folder (void)
{
  return g_build_filename (g_get_user_state_dir (), "plumbline", "kernel-drafts", NULL);
}

void
plb_drafts_keep (const char *name, const char *text, const char *options)
{
  g_autofree char *folder = dup_folder ();
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *path = g_build_filename (folder, id, NULL);
  g_autoptr (GKeyFile) draft = g_key_file_new ();
  g_autoptr (GError) error = NULL;

  g_key_file_set_string (draft, GROUP, "Name", name);
  g_key_file_set_string (draft, GROUP, "Options", options);
  g_key_file_set_string (draft, GROUP, "Text", text);
  g_mkdir_with_parents (folder, 0700);
  if (g_key_file_save_to_file (draft, path, &error))
    g_printerr (_ ("“%s” was not saved. It will be there at the next start.\n"), name);
  else
    g_printerr (_ ("The changes to “%s” are lost: %s\n"), name, error->message);
}

static void
take (const char *path, PlbDraftFunc func, gpointer owner)
{
  g_autoptr (GKeyFile) draft = g_key_file_new ();

  if (!g_key_file_load_from_file (draft, path, G_KEY_FILE_NONE, NULL))
    return;

  g_autofree char *name = g_key_file_get_string (draft, GROUP, "Name", NULL);
  g_autofree char *options = g_key_file_get_string (draft, GROUP, "Options", NULL);
  g_autofree char *text = g_key_file_get_string (draft, GROUP, "Text", NULL);
  if (name == NULL || text == NULL)
    return;
  func (owner, name, text, options);
  g_unlink (path);
}

void
plb_drafts_take (PlbDraftFunc func, gpointer owner)
{
  g_autofree char *folder = dup_folder ();
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);

  for (const char *id; entries != NULL && (id = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, id, NULL);

      take (path, func, owner);
    }
}
