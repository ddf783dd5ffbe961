#include "app/library/entry.h"

#include "app/messages.h"
#include "app/start/fields.h"
#include "capture/reader.h"

#define ATTRIBUTES "standard::size,time::modified,time::modified-usec,etag::value,access::can-read"

G_DEFINE_FINAL_TYPE (PlbEntry, plb_entry, G_TYPE_OBJECT)

static char *
dup_note (PlbCapture *capture, const char *key)
{
  const char *note = capture != NULL ? plb_capture_get_note (capture, key) : NULL;

  return g_strdup (note != NULL ? note : "");
}

static GDateTime *
read_date (PlbCapture *capture, GFileInfo *info)
{
  g_autofree char *note = dup_note (capture, PLB_NOTE_DATE);
  g_autoptr (GDateTime) date = g_date_time_new_from_iso8601 (note, NULL);

  if (date == NULL)
    date = g_file_info_get_modification_date_time (info);
  return date != NULL ? g_date_time_to_local (date) : NULL;
}

static char *
dup_fingerprint (GFileInfo *info, gboolean recording)
{
  if (info == NULL)
    return g_strdup ("missing");
  if (recording)
    return g_strdup ("recording");
  return g_strdup_printf ("%" G_GOFFSET_FORMAT " %s %d", g_file_info_get_size (info),
                          g_file_info_get_etag (info),
                          g_file_info_get_attribute_boolean (info, G_FILE_ATTRIBUTE_ACCESS_CAN_READ));
}

PlbEntry *
plb_entry_read (GFile *file, gboolean recording, PlbEntry *known)
{
  g_autoptr (GFileInfo) info = g_file_query_info (file, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, NULL, NULL);
  g_autofree char *fingerprint = dup_fingerprint (info, recording);
  g_autoptr (PlbCapture) capture = NULL;
  PlbEntry *self;

  if (known != NULL && g_str_equal (known->fingerprint, fingerprint))
    return g_object_ref (known);

  if (info != NULL && g_file_peek_path (file) != NULL)
    capture = plb_capture_open (g_file_peek_path (file), PLB_OPEN_OUTLINE, NULL, NULL, NULL, NULL);

  self = g_object_new (PLB_TYPE_ENTRY, NULL);
  self->file = g_object_ref (file);
  self->fingerprint = g_steal_pointer (&fingerprint);
  self->title = plb_file_dup_title (file);
  self->target = dup_note (capture, PLB_NOTE_TARGET_NAME);
  self->device = dup_note (capture, PLB_NOTE_DEVICE_NAME);
  self->state = info != NULL ? PLB_ENTRY_UNREADABLE : PLB_ENTRY_MISSING;
  if (capture != NULL)
    {
      PlbCaptureInfo outline = plb_capture_get_info (capture);

      self->state = recording          ? PLB_ENTRY_RECORDING
                    : outline.complete ? PLB_ENTRY_COMPLETE
                                       : PLB_ENTRY_INCOMPLETE;
      self->date = read_date (capture, info);
      self->duration_ns = outline.duration_ns;
    }
  return self;
}

gboolean
plb_entry_matches (PlbEntry *self, const char *search)
{
  return plb_field_search_matches (search, (const char *[]){ self->title, self->target, self->device, NULL });
}

int
plb_entry_compare (gconstpointer a, gconstpointer b, gpointer unused)
{
  const PlbEntry *first = a;
  const PlbEntry *second = b;
  int order = (first->date == NULL) - (second->date == NULL);

  if (first->date != NULL && second->date != NULL)
    order = g_date_time_compare (second->date, first->date);
  return order != 0 ? order : g_utf8_collate (first->title, second->title);
}

static void
plb_entry_finalize (GObject *object)
{
  PlbEntry *self = PLB_ENTRY (object);

  g_clear_pointer (&self->date, g_date_time_unref);
  g_object_unref (self->file);
  g_free (self->title);
  g_free (self->target);
  g_free (self->device);
  g_free (self->fingerprint);
  G_OBJECT_CLASS (plb_entry_parent_class)->finalize (object);
}

static void
plb_entry_class_init (PlbEntryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_entry_finalize;
}

static void
plb_entry_init (PlbEntry *self)
{
}
