#include "app/capture/edit-state.h"

#include "capture/edits.h"

static const char *const note_keys[] = { PLB_NOTE_LAYOUT, PLB_NOTE_DERIVED };

struct PlbEditState
{
  GHashTable *bookmarks; /* PlbBookmark, by a pointer to its id */
  const char *notes[G_N_ELEMENTS (note_keys)];
  GStringChunk *text;
};

PlbEditState *
plb_edit_state_take (PlbCapture *capture)
{
  PlbEditState *self = g_new0 (PlbEditState, 1);
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);

  self->text = g_string_chunk_new (256);
  self->bookmarks = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  for (guint i = 0; i < bookmarks->len; i++)
    if (g_array_index (bookmarks, PlbBookmark, i).id != 0)
      {
        PlbBookmark *copy = g_memdup2 (&g_array_index (bookmarks, PlbBookmark, i), sizeof *copy);

        copy->name = g_string_chunk_insert (self->text, copy->name);
        g_hash_table_replace (self->bookmarks, &copy->id, copy);
      }
  for (gsize i = 0; i < G_N_ELEMENTS (note_keys); i++)
    {
      const char *note = plb_capture_get_note (capture, note_keys[i]);

      self->notes[i] = g_string_chunk_insert (self->text, note != NULL ? note : "");
    }
  return self;
}

void
plb_edit_state_free (PlbEditState *self)
{
  g_hash_table_unref (self->bookmarks);
  g_string_chunk_free (self->text);
  g_free (self);
}

static gboolean
has_bookmark (const PlbEditState *self, const PlbBookmark *bookmark)
{
  const PlbBookmark *own = g_hash_table_lookup (self->bookmarks, &bookmark->id);

  return own != NULL && own->time_ns == bookmark->time_ns && g_str_equal (own->name, bookmark->name);
}

gboolean
plb_edit_state_equal (const PlbEditState *a, const PlbEditState *b)
{
  GHashTableIter iter;
  gpointer bookmark;

  for (gsize i = 0; i < G_N_ELEMENTS (note_keys); i++)
    if (!g_str_equal (a->notes[i], b->notes[i]))
      return FALSE;
  for (g_hash_table_iter_init (&iter, a->bookmarks); g_hash_table_iter_next (&iter, NULL, &bookmark);)
    if (!has_bookmark (b, bookmark))
      return FALSE;
  return g_hash_table_size (a->bookmarks) == g_hash_table_size (b->bookmarks);
}

void
plb_edit_state_restore (const PlbEditState *self, PlbCapture *capture)
{
  g_autoptr (PlbEditState) now = plb_edit_state_take (capture);
  GHashTableIter iter;
  const PlbBookmark *at;

  for (g_hash_table_iter_init (&iter, now->bookmarks);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &at);)
    if (!g_hash_table_contains (self->bookmarks, &at->id))
      plb_capture_remove_bookmark (capture, at->id);
  for (g_hash_table_iter_init (&iter, self->bookmarks);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &at);)
    if (!has_bookmark (now, at))
      plb_capture_set_bookmark (capture, at->id, at->time_ns, at->name);
  for (gsize i = 0; i < G_N_ELEMENTS (note_keys); i++)
    if (!g_str_equal (self->notes[i], now->notes[i]))
      plb_capture_set_note (capture, note_keys[i], self->notes[i]);
}
