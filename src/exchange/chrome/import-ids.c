/* A file's ids, which may be any text. */
#include "config.h"

#include <glib/gi18n.h>

#include "catalog/decimal.h"
#include "exchange/chrome/import-private.h"

#define MAX_MADE_UP_IDS 100000
#define MAX_NAME_SIZE 256

/* FNV-1a, with the NUL. */
guint64
plb_chrome_hash (guint64 hash, const char *text)
{
  hash ^= 0xcbf29ce484222325u;
  do
    hash = (hash ^ (guchar) *text) * 0x100000001b3u;
  while (*text++ != '\0');
  return hash;
}

/* Returns: @text's number, or one that stands for it if it is none from @min to PLB_FIRST_MADE_UP_ID */
static int
read_id (PlbChromeImport *self, const char *text, int min)
{
  gint64 number = 0;

  if (plb_parse_scaled (text, 0, &number) && number >= min && number < PLB_FIRST_MADE_UP_ID)
    return (int) number;

  g_autofree char *key = g_strndup (text, MIN (strlen (text), MAX_NAME_SIZE));
  int id = GPOINTER_TO_INT (g_hash_table_lookup (self->made_up_ids, key));

  if (id != 0)
    return id;
  id = PLB_FIRST_MADE_UP_ID + (int) g_hash_table_size (self->made_up_ids);
  if (g_hash_table_size (self->made_up_ids) < MAX_MADE_UP_IDS)
    g_hash_table_insert (self->made_up_ids, g_steal_pointer (&key), GINT_TO_POINTER (id));
  else
    plb_builder_skip (self->builder, _ ("names of threads past the limit of 100,000"), 1);
  return id;
}

int
plb_chrome_get_pid (PlbChromeImport *self, const PlbJson *pid)
{
  /* To a builder, process 0 is whichever else has the thread. */
  const char *text = *plb_json_text (pid) != '\0' ? pid->text : "0";
  int id = read_id (self, text, 1);

  if (id >= PLB_FIRST_MADE_UP_ID && id < PLB_FIRST_MADE_UP_ID + MAX_MADE_UP_IDS)
    plb_builder_guess_name (self->builder, plb_builder_get_process (self->builder, id),
                            g_str_equal (text, "0") ? _ ("Process 0") : text);
  return id;
}

guint32
plb_chrome_get_thread (PlbChromeImport *self, const PlbJson *pid, const PlbJson *tid)
{
  int process_id = plb_chrome_get_pid (self, pid);

  if (*plb_json_text (tid) == '\0')
    return plb_builder_get_thread (self->builder, process_id, process_id);

  int id = read_id (self, tid->text, 0);
  guint32 thread = plb_builder_get_thread (self->builder, process_id, id);

  if (id >= PLB_FIRST_MADE_UP_ID && id < PLB_FIRST_MADE_UP_ID + MAX_MADE_UP_IDS)
    plb_builder_guess_name (self->builder, thread, tid->text);
  return thread;
}

void
plb_chrome_take_label (PlbChromeImport *self, const PlbJson *pid, const char *label)
{
  guint32 process = plb_builder_get_process (self->builder, plb_chrome_get_pid (self, pid));

  if (g_hash_table_size (self->labels) >= MAX_MADE_UP_IDS)
    plb_builder_skip (self->builder, _ ("labels of processes past the limit of 100,000"), 1);
  else if (process != 0 && *label != '\0')
    g_hash_table_insert (self->labels, GUINT_TO_POINTER (process), g_strndup (label, MAX_NAME_SIZE));
}

void
plb_chrome_apply_labels (PlbChromeImport *self)
{
  GHashTableIter iter;
  gpointer process;
  gpointer label;

  g_hash_table_iter_init (&iter, self->labels);
  while (g_hash_table_iter_next (&iter, &process, &label))
    {
      const char *name = plb_builder_get_owner_name (self->builder, GPOINTER_TO_UINT (process));
      g_autofree char *both = g_strconcat (name, *name != '\0' ? ": " : "", label, NULL);

      plb_builder_name_owner (self->builder, GPOINTER_TO_UINT (process), both);
    }
}
