#include "analysis/counter-columns.h"

#include "analysis/tracks.h"

#define LEAST_CHARS 10
#define KEY_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-[]"

GPtrArray *
plb_counters_dup_whole (PlbCapture *capture)
{
  g_autoptr (GPtrArray) tracks = plb_tracks_dup_ordered (capture);
  const char *note = plb_capture_get_note (capture, PLB_NOTE_INPUTS);
  g_auto (GStrv) inputs = g_strsplit (note != NULL ? note : "", ",", -1);
  GPtrArray *whole = g_ptr_array_new ();

  for (gboolean of_inputs = FALSE; of_inputs <= TRUE; of_inputs++)
    for (guint i = 0; i < tracks->len; i++)
      {
        const PlbTrack *track = tracks->pdata[i];

        if (plb_track_is_counter (track)
            && !(track->has_instance && (track->parent != NULL || track->owner != 0))
            && g_strv_contains ((const char *const *) inputs, track->counter) == of_inputs)
          g_ptr_array_add (whole, (gpointer) track);
      }
  return whole;
}

/* An imported id may be any text, and a key is written as it is. */
static const char *
make_key (PlbCounterColumns *self, GHashTable *keys, const char *id)
{
  g_autoptr (GString) key = g_string_new (id);

  g_strcanon (key->str, KEY_CHARACTERS, '_');
  if (key->str[0] == '-')
    key->str[0] = '_';
  while (g_hash_table_contains (keys, key->str))
    g_string_append_c (key, '_');

  char *kept = g_string_chunk_insert (self->strings, key->str);

  g_hash_table_add (keys, kept);
  return kept;
}

void
plb_counter_columns_init (PlbCounterColumns *self, const PlbTableSource *like, PlbCapture *capture,
                          GPtrArray *tracks, guint n_shown)
{
  g_autoptr (GHashTable) keys = g_hash_table_new (g_str_hash, g_str_equal);

  *self = (PlbCounterColumns){ *like, tracks, g_array_new (FALSE, FALSE, sizeof (PlbColumn)),
                               g_string_chunk_new (1024) };
  g_array_append_vals (self->columns, like->columns, like->n_columns);
  for (guint i = 0; i < like->n_columns; i++)
    g_hash_table_add (keys, (gpointer) like->columns[i].key);

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      g_autofree char *title = i < n_shown ? plb_track_dup_full_name (capture, track) : NULL;
      PlbColumn column = { make_key (self, keys, track->id),
                           title != NULL ? g_string_chunk_insert (self->strings, title) : NULL,
                           PLB_COLUMN_REAL, LEAST_CHARS };

      g_array_append_val (self->columns, column);
    }
  self->source.columns = (const PlbColumn *) (gconstpointer) self->columns->data;
  self->source.n_columns = self->columns->len;
}

void
plb_counter_columns_clear (PlbCounterColumns *self)
{
  g_ptr_array_unref (self->tracks);
  g_array_unref (self->columns);
  g_string_chunk_free (self->strings);
}
