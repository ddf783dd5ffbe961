/* A capture's images, and what it knows of them. */
#include "config.h"

#include <glib/gi18n.h>
#include <string.h>

#include "capture/capture-private.h"
#include "capture/symbol-table.h"

/* A capture of a build, or of a whole device, may run through hundreds of images. */
#define MAX_WARNINGS_OF_A_KIND 3

guint
plb_image_hash (gconstpointer image)
{
  return g_direct_hash (((const PlbImage *) image)->path) * 31
         + g_direct_hash (((const PlbImage *) image)->build_id);
}

/* Kept text is interned, so pointers can be compared. */
gboolean
plb_image_equal (gconstpointer a, gconstpointer b)
{
  const PlbImage *first = a;
  const PlbImage *second = b;

  return first->path == second->path && first->build_id == second->build_id;
}

const PlbImage *
plb_capture_keep_image (PlbCapture *self, const char *path, const char *build_id)
{
  PlbImage wanted = { plb_capture_keep_text (self, path), plb_capture_keep_text (self, build_id) };
  PlbImage *image = g_hash_table_lookup (self->images, &wanted);

  if (image == NULL)
    {
      const char *slash = strrchr (wanted.path, '/');

      wanted.name = slash != NULL && slash[1] != '\0' ? slash + 1 : wanted.path;
      image = g_memdup2 (&wanted, sizeof wanted);
      g_hash_table_add (self->images, image);
    }
  return image;
}

guint64
plb_capture_find_process (PlbCapture *self, guint64 owner)
{
  const PlbOwner *thread = g_hash_table_lookup (self->owners, &owner);

  return thread != NULL && thread->tid != 0 && thread->process != 0 ? thread->process : owner;
}

PlbFrame
plb_capture_resolve_frame (PlbCapture *self, guint64 owner, gint64 time_ns, guint64 address)
{
  PLB_CAPTURE_LOCK (self);
  PlbRange span;

  return plb_mappings_resolve (self->mappings, plb_capture_find_process (self, owner),
                               plb_capture_to_device (self, time_ns), address, &span);
}

void
plb_image_entry_free (gpointer entry)
{
  g_ptr_array_unref (((PlbImageEntry *) entry)->parts);
  g_free (entry);
}

static PlbImageState
make_untried (const PlbImage *image)
{
  return (PlbImageState){ image, PLB_DETAIL_UNTRIED, { "", "", "" }, "" };
}

static PlbImageEntry *
ensure_entry (PlbCapture *self, const char *path, const char *build_id)
{
  const PlbImage *image = plb_capture_keep_image (self, path, build_id);
  PlbImageEntry *entry = g_hash_table_lookup (self->entries_by_image, image);

  if (entry == NULL)
    {
      entry = g_new (PlbImageEntry, 1);
      *entry = (PlbImageEntry){ make_untried (image),
                                g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref) };
      g_ptr_array_add (self->image_entries, entry);
      g_hash_table_insert (self->entries_by_image, (gpointer) image, entry);
    }
  return entry;
}

void
plb_capture_take_image (PlbCapture *self, const PlbImageRecord *record)
{
  PlbImageState *state = &ensure_entry (self, record->path, record->build_id)->state;

  state->detail = (PlbDetail) CLAMP (record->detail, PLB_DETAIL_UNTRIED, PLB_DETAIL_LINES);
  state->origin = plb_capture_keep_text (self, record->origin);
  state->problem = (PlbWarning){ plb_capture_keep_text (self, record->problem.code),
                                 plb_capture_keep_text (self, record->problem.message),
                                 plb_capture_keep_text (self, record->problem.fix) };
}

void
plb_capture_add_image_warnings (PlbCapture *self, GArray *warnings)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);
  guint n_left_out = 0;

  for (guint i = 0; i < self->image_entries->len; i++)
    {
      const PlbWarning *problem = &((const PlbImageEntry *) self->image_entries->pdata[i])->state.problem;
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, problem->code));

      if (*problem->code == '\0')
        continue;
      if (count < MAX_WARNINGS_OF_A_KIND)
        plb_warnings_add (warnings, *problem);
      else
        n_left_out++;
      g_hash_table_insert (counts, (char *) problem->code, GUINT_TO_POINTER (count + 1));
    }

  if (n_left_out > 0)
    {
      g_autofree char *message
          = g_strdup_printf (ngettext ("%u more image has a problem like those.",
                                       "%u more images have problems like those.", n_left_out),
                             n_left_out);

      g_array_append_vals (
          warnings,
          &(PlbWarning){
              "more-image-problems", plb_capture_keep_text (self, message),
              _ ("The app's Process Images lists them all, and so does “plumbline-cli symbols FILE”.") },
          1);
    }
}

GArray *
plb_capture_dup_image_warnings (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);
  GArray *warnings = g_array_new (FALSE, FALSE, sizeof (PlbWarning));

  plb_capture_add_image_warnings (self, warnings);
  return warnings;
}

GArray *
plb_capture_dup_image_states (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);
  GArray *states = g_array_new (FALSE, FALSE, sizeof (PlbImageState));

  for (guint i = 0; i < self->image_entries->len; i++)
    g_array_append_val (states, ((const PlbImageEntry *) self->image_entries->pdata[i])->state);
  return states;
}

PlbImageState
plb_capture_get_image_state (PlbCapture *self, const PlbImage *image)
{
  PLB_CAPTURE_LOCK (self);
  const PlbImageEntry *entry = g_hash_table_lookup (self->entries_by_image, image);

  return entry != NULL ? entry->state : make_untried (image);
}

gboolean
plb_capture_take_symbols (PlbCapture *self, const guint8 *data, gsize size, PlbRef ref)
{
  PlbSymbolPart part;

  if (!plb_symbol_table_decode (NULL, data, size, &part))
    return FALSE;

  GPtrArray *parts = ensure_entry (self, part.path, part.build_id)->parts;
  if (part.number == 0)
    g_ptr_array_set_size (parts, 0);
  g_ptr_array_add (parts, g_bytes_new (data, size));
  if (ref != 0)
    g_array_append_val (self->stored_symbols, ref);
  return TRUE;
}

void
plb_capture_set_symbols (PlbCapture *self, const PlbImageState *state, const PlbSymbolTable *table)
{
  g_return_if_fail (!plb_capture_get_file_state (self).is_being_recorded);

  g_autoptr (GPtrArray) parts = table != NULL ? plb_symbol_table_encode (table, state->image) : NULL;
  PlbImageRecord record = { state->image->path,
                            state->image->build_id,
                            state->detail,
                            { state->problem.code, state->problem.message, state->problem.fix },
                            state->origin };
  PLB_CAPTURE_LOCK (self);

  for (guint i = 0; parts != NULL && i < parts->len; i++)
    {
      plb_capture_take_symbols (self, g_bytes_get_data (parts->pdata[i], NULL),
                                g_bytes_get_size (parts->pdata[i]), 0);
      plb_capture_queue_edit (self, PLB_CHUNK_SYMBOLS, parts->pdata[i]);
    }
  plb_capture_edit (self, &(PlbRecord){ PLB_RECORD_IMAGE, .image = record });
}

static GPtrArray *
dup_parts (PlbCapture *self, const PlbImage *image)
{
  PLB_CAPTURE_LOCK (self);
  const PlbImageEntry *entry = g_hash_table_lookup (self->entries_by_image, image);
  GPtrArray *parts = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  for (guint i = 0; entry != NULL && i < entry->parts->len; i++)
    g_ptr_array_add (parts, g_bytes_ref (entry->parts->pdata[i]));
  return parts;
}

PlbSymbolTable *
plb_capture_read_symbols (PlbCapture *self, const PlbImage *image)
{
  g_autoptr (GPtrArray) parts = dup_parts (self, image);
  PlbSymbolTable *table = plb_symbol_table_new ();
  PlbSymbolPart part;

  for (guint i = 0; i < parts->len; i++)
    if (!plb_symbol_table_decode (table, g_bytes_get_data (parts->pdata[i], NULL),
                                  g_bytes_get_size (parts->pdata[i]), &part))
      {
        PLB_CAPTURE_LOCK (self);

        plb_capture_note_damage (self);
      }
  return table;
}
