#include "app/library/library.h"

#define MAX_FILES 500

/* One listed file. */
typedef struct
{
  GFile *file;
  gboolean recording;
  gboolean outdated;
  PlbEntry *entry; /* NULL until it has been read */
} Slot;

struct _PlbLibrary
{
  GObject parent_instance;

  char *list_path;
  GPtrArray *slots; /* the one used longest ago first */
  GListStore *entries;
  gboolean reading;
};

G_DEFINE_FINAL_TYPE (PlbLibrary, plb_library, G_TYPE_OBJECT)

static guint moved_signal;

static void read_next (PlbLibrary *self);

static Slot *
slot_new (GFile *file, gboolean recording)
{
  Slot *slot = g_new0 (Slot, 1);

  *slot = (Slot){ .file = g_object_ref (file), .recording = recording, .outdated = TRUE };
  return slot;
}

static void
slot_free (gpointer data)
{
  Slot *slot = data;

  g_clear_object (&slot->entry);
  g_object_unref (slot->file);
  g_free (slot);
}

static Slot *
find_slot (PlbLibrary *self, GFile *file)
{
  for (guint i = 0; i < self->slots->len; i++)
    if (g_file_equal (((Slot *) self->slots->pdata[i])->file, file))
      return self->slots->pdata[i];
  return NULL;
}

static void
set_entry (PlbLibrary *self, Slot *slot, PlbEntry *entry)
{
  guint position;

  if (slot->entry == entry)
    return;
  if (slot->entry != NULL && g_list_store_find (self->entries, slot->entry, &position))
    g_list_store_remove (self->entries, position);
  g_set_object (&slot->entry, entry);
  if (entry != NULL)
    g_list_store_insert_sorted (self->entries, entry, plb_entry_compare, NULL);
}

static void
remove_slot (PlbLibrary *self, Slot *slot)
{
  guint index;

  if (slot == NULL || !g_ptr_array_find (self->slots, slot, &index))
    return;
  /* Out of the array first, so that whoever watches the entries finds the library empty with the last. */
  g_ptr_array_steal_index (self->slots, index);
  set_entry (self, slot, NULL);
  slot_free (slot);
}

static void
read_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  const Slot *copy = task_data;

  g_task_return_pointer (task, plb_entry_read (copy->file, copy->recording, copy->entry), g_object_unref);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  PlbLibrary *self = PLB_LIBRARY (source);
  g_autoptr (PlbEntry) entry = g_task_propagate_pointer (G_TASK (result), NULL);
  Slot *slot = find_slot (self, entry->file);

  if (slot != NULL)
    set_entry (self, slot, entry);
  self->reading = FALSE;
  read_next (self);
}

static void
read_next (PlbLibrary *self)
{
  for (guint i = self->slots->len; !self->reading && i-- > 0;)
    {
      Slot *slot = self->slots->pdata[i];
      g_autoptr (GTask) task = NULL;
      Slot *copy;

      if (!slot->outdated)
        continue;

      slot->outdated = FALSE;
      self->reading = TRUE;
      copy = slot_new (slot->file, slot->recording);
      g_set_object (&copy->entry, slot->entry);
      task = g_task_new (self, NULL, on_read, NULL);
      g_task_set_priority (task, G_PRIORITY_DEFAULT_IDLE);
      g_task_set_task_data (task, copy, slot_free);
      g_task_run_in_thread (task, read_in_thread);
    }
}

/* One URI on each line, since a path may hold any byte. */
static void
load (PlbLibrary *self)
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  if (!g_file_get_contents (self->list_path, &text, NULL, NULL))
    return;

  lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line != NULL && self->slots->len < MAX_FILES; line++)
    {
      g_autoptr (GFile) file = g_uri_peek_scheme (*line) != NULL ? g_file_new_for_uri (*line) : NULL;

      if (file != NULL && find_slot (self, file) == NULL)
        g_ptr_array_add (self->slots, slot_new (file, FALSE));
    }
}

static void
save (PlbLibrary *self)
{
  g_autofree char *folder = g_path_get_dirname (self->list_path);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < self->slots->len; i++)
    {
      g_autofree char *uri = g_file_get_uri (((Slot *) self->slots->pdata[i])->file);

      g_string_append_printf (text, "%s\n", uri);
    }

  g_mkdir_with_parents (folder, 0700);
  if (!g_file_set_contents (self->list_path, text->str, (gssize) text->len, &error))
    g_message ("Could not keep the list of captures: %s", error->message);
}

void
plb_library_add (PlbLibrary *self, GFile *file, gboolean recording)
{
  Slot *slot = find_slot (self, file);
  guint index;

  if (slot != NULL && g_ptr_array_find (self->slots, slot, &index))
    g_ptr_array_steal_index (self->slots, index);
  else
    slot = slot_new (file, recording);
  slot->recording = recording;
  slot->outdated = TRUE;
  g_ptr_array_add (self->slots, slot);
  if (self->slots->len > MAX_FILES)
    remove_slot (self, self->slots->pdata[0]);
  save (self);
  read_next (self);
}

void
plb_library_forget (PlbLibrary *self, GFile *file)
{
  remove_slot (self, find_slot (self, file));
  save (self);
}

void
plb_library_move (PlbLibrary *self, GFile *from, GFile *to)
{
  if (to != NULL)
    plb_library_add (self, to, FALSE);
  plb_library_forget (self, from);
  g_signal_emit (self, moved_signal, 0, from, to);
}

void
plb_library_refresh (PlbLibrary *self)
{
  for (guint i = 0; i < self->slots->len; i++)
    ((Slot *) self->slots->pdata[i])->outdated = TRUE;
  read_next (self);
}

GListModel *
plb_library_get_entries (PlbLibrary *self)
{
  return G_LIST_MODEL (self->entries);
}

gboolean
plb_library_is_empty (PlbLibrary *self)
{
  return self->slots->len == 0;
}

static void
plb_library_finalize (GObject *object)
{
  PlbLibrary *self = PLB_LIBRARY (object);

  g_ptr_array_unref (self->slots);
  g_object_unref (self->entries);
  g_free (self->list_path);
  G_OBJECT_CLASS (plb_library_parent_class)->finalize (object);
}

static void
plb_library_class_init (PlbLibraryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_library_finalize;
  moved_signal = g_signal_new ("moved", PLB_TYPE_LIBRARY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                               2, G_TYPE_FILE, G_TYPE_FILE);
}

static void
plb_library_init (PlbLibrary *self)
{
  self->list_path = g_build_filename (g_get_user_data_dir (), "plumbline", "captures.txt", NULL);
  self->slots = g_ptr_array_new_with_free_func (slot_free);
  self->entries = g_list_store_new (PLB_TYPE_ENTRY);
}

PlbLibrary *
plb_library_new (void)
{
  PlbLibrary *self = g_object_new (PLB_TYPE_LIBRARY, NULL);

  load (self);
  read_next (self);
  return self;
}
