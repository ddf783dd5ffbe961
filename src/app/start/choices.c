#include "app/start/choices.h"

#define GENERAL "General"
#define MAX_RECENT 8

struct PlbChoices
{
  char *path;
  GKeyFile *file;
};

/* Serials hold brackets, and paths need not be UTF-8; a key file takes neither. */
static char *
escape (const char *text)
{
  return g_uri_escape_string (text, "/:", FALSE);
}

static char *
dup_group (const char *device)
{
  g_autofree char *escaped = escape (device);

  return g_strconcat ("Device ", escaped, NULL);
}

static char *
dup_key (PlbTargetKind target, const char *package)
{
  g_autofree char *escaped = escape (package != NULL ? package : "");

  switch (target)
    {
    case PLB_TARGET_PACKAGE:
      return g_strconcat ("app.", escaped, NULL);
    case PLB_TARGET_PROGRAM:
      return g_strdup ("program");
    case PLB_TARGET_PROCESS:
      return g_strdup ("process");
    default:
      return g_strdup ("system");
    }
}

static void
set_general (PlbChoices *self, const char *key, const char *value)
{
  g_autofree char *escaped = escape (value);

  g_key_file_set_string (self->file, GENERAL, key, escaped);
}

static char *
dup_general (PlbChoices *self, const char *key)
{
  g_autofree char *escaped = g_key_file_get_string (self->file, GENERAL, key, NULL);

  return g_uri_unescape_string (escaped, NULL);
}

static PlbConfig *
dup_config (PlbChoices *self, const char *device, const char *key)
{
  g_autofree char *group = dup_group (device);
  g_autofree char *json = g_key_file_get_string (self->file, group, key, NULL);
  PlbConfig *config = json != NULL ? plb_config_from_json (json, NULL) : NULL;

  /* By now the number may belong to another process. */
  if (config != NULL)
    config->pid = 0;
  return config;
}

static void
note_recent (PlbChoices *self, const char *group, const char *package)
{
  g_auto (GStrv) before = g_key_file_get_string_list (self->file, group, "recent", NULL, NULL);
  const char *after[MAX_RECENT] = { package };
  gsize n = 1;

  for (gsize i = 0; before != NULL && before[i] != NULL && n < MAX_RECENT; i++)
    if (!g_str_equal (before[i], package))
      after[n++] = before[i];
  g_key_file_set_string_list (self->file, group, "recent", after, n);
}

PlbChoices *
plb_choices_load (const char *path)
{
  PlbChoices *self = g_new (PlbChoices, 1);

  self->path = g_strdup (path);
  self->file = g_key_file_new ();
  /* A failure keeps the lines before the damage. */
  g_key_file_load_from_file (self->file, path, G_KEY_FILE_NONE, NULL);
  return self;
}

void
plb_choices_free (PlbChoices *self)
{
  g_key_file_unref (self->file);
  g_free (self->path);
  g_free (self);
}

gboolean
plb_choices_remember (PlbChoices *self, const PlbConfig *config, const char *location, GError **error)
{
  g_autofree char *group = dup_group (config->device);
  g_autofree char *key = dup_key (config->target, config->package);
  g_autofree char *json = plb_config_to_json (config);
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *text = NULL;

  set_general (self, "device", config->device);
  set_general (self, "location", location);
  g_key_file_set_string (self->file, group, key, json);
  g_key_file_set_string (self->file, group, "latest", key);
  if (config->target == PLB_TARGET_PACKAGE)
    note_recent (self, group, config->package);

  /* Private, since arguments and environments may hold secrets. */
  text = g_key_file_to_data (self->file, NULL, NULL);
  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents_full (self->path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

char *
plb_choices_dup_device (PlbChoices *self)
{
  return dup_general (self, "device");
}

char *
plb_choices_dup_location (PlbChoices *self)
{
  return dup_general (self, "location");
}

GStrv
plb_choices_dup_recent (PlbChoices *self, const char *device)
{
  g_autofree char *group = dup_group (device);

  return g_key_file_get_string_list (self->file, group, "recent", NULL, NULL);
}

PlbConfig *
plb_choices_dup_latest (PlbChoices *self, const char *device)
{
  g_autofree char *group = dup_group (device);
  g_autofree char *key = g_key_file_get_string (self->file, group, "latest", NULL);

  return key != NULL ? dup_config (self, device, key) : NULL;
}

PlbConfig *
plb_choices_dup_config (PlbChoices *self, const char *device, PlbTargetKind target, const char *package)
{
  g_autofree char *key = dup_key (target, package);

  return dup_config (self, device, key);
}
