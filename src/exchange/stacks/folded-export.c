#include "exchange/stacks/folded.h"
#include "exchange/stacks/tally.h"

#define WRITE_SIZE (64u << 10)
#define MILLION 1000000

/* A key is how to count, and then the names. */
typedef enum
{
  BY_SAMPLES,
  BY_WEIGHT,
  BY_MILLIONTHS,
} Counting;

typedef struct
{
  const PlbExport *export;
  GPtrArray *names;
  GHashTable *numbers; /* by name, from 1 */
  GArray *by_frame;    /* guint32: the same */
  const char *event;   /* the last sample's */
  Counting counting;
} Export;

/* The format has no escapes. An imported mark goes back on, since it is all that tells the image. */
static char *
dup_safe_name (const PlbWalkFrame *frame)
{
  const PlbImage *image = frame->place.image;
  gboolean is_imported = image != NULL && g_str_equal (image->build_id, PLB_BUILD_ID_NAMES_ONLY);
  g_autofree char *name = g_strdup (frame->function);

  for (char *at = name; *at != '\0'; at++)
    if (*at == ';')
      *at = ':';
    else if (g_ascii_iscntrl (*at))
      *at = ' ';
  g_strstrip (name);
  /* That would begin a comment. */
  if (name[0] == '#' && name[1] == ' ')
    name[1] = '_';
  return g_strconcat (*name != '\0' ? name : PLB_UNKNOWN_FUNCTION,
                      is_imported && g_str_equal (image->path, PLB_IMAGE_KERNEL)       ? "_[k]"
                      : is_imported && g_str_equal (image->path, PLB_FOLDED_JIT_IMAGE) ? "_[j]"
                                                                                       : "",
                      NULL);
}

static guint32
number_name (Export *self, const PlbWalkFrame *frame)
{
  g_autofree char *name = dup_safe_name (frame);
  guint32 number = GPOINTER_TO_UINT (g_hash_table_lookup (self->numbers, name));

  if (number == 0)
    {
      number = self->names->len + 1;
      g_hash_table_insert (self->numbers, name, GUINT_TO_POINTER (number));
      g_ptr_array_add (self->names, g_steal_pointer (&name));
    }
  return number;
}

static guint
make_key (const PlbWalkSample *sample, guint32 *out_key, gpointer user_data)
{
  Export *self = user_data;

  if (sample->event != self->event)
    self->counting = g_str_equal (sample->event, PLB_FOLDED_COUNTS)       ? BY_WEIGHT
                     : g_str_equal (sample->event, PLB_FOLDED_MILLIONTHS) ? BY_MILLIONTHS
                                                                          : BY_SAMPLES;
  self->event = sample->event;
  out_key[0] = self->counting;
  for (guint i = 0; i < sample->n_frames; i++)
    {
      const PlbWalkFrame *frame = sample->frames[i];

      if (frame->number >= self->by_frame->len)
        g_array_set_size (self->by_frame, frame->number + 1);

      guint32 *number = &g_array_index (self->by_frame, guint32, frame->number);
      if (*number == 0)
        *number = number_name (self, frame);
      out_key[i + 1] = *number - 1;
    }
  return sample->n_frames + 1;
}

static int
compare_stacks (gconstpointer a, gconstpointer b, gpointer names)
{
  const PlbTallyEntry *first = *(const PlbTallyEntry *const *) a;
  const PlbTallyEntry *second = *(const PlbTallyEntry *const *) b;

  for (guint i = 1; i < first->length && i < second->length; i++)
    if (first->key[i] != second->key[i])
      return strcmp (((char **) names)[first->key[i]], ((char **) names)[second->key[i]]);
  return PLB_COMPARE (first->length, second->length);
}

static void
append_line (Export *self, GString *text, const PlbTallyEntry *entry)
{
  guint64 count = entry->key[0] == BY_SAMPLES ? entry->cost.samples : entry->cost.weight;

  for (guint i = 1; i < entry->length; i++)
    g_string_append_c (g_string_append (text, self->names->pdata[entry->key[i]]),
                       i + 1 < entry->length ? ';' : ' ');
  if (entry->length == 1)
    g_string_append (text, PLB_UNKNOWN_FUNCTION " ");
  if (entry->key[0] == BY_MILLIONTHS)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT ".%06u\n", count / MILLION, (guint) (count % MILLION));
  else
    g_string_append_printf (text, "%" G_GUINT64_FORMAT "\n", count);
}

static gboolean
take_batch (GPtrArray *entries, gpointer user_data, GError **error)
{
  Export *self = user_data;
  g_autoptr (GString) text = g_string_new (NULL);

  g_ptr_array_sort_with_data (entries, compare_stacks, self->names->pdata);
  for (guint i = 0; i < entries->len; i++)
    {
      append_line (self, text, entries->pdata[i]);
      if (text->len < WRITE_SIZE && i + 1 < entries->len)
        continue;
      if (!g_output_stream_write_all (self->export->stream, text->str, text->len, NULL,
                                      self->export->cancellable, error))
        return FALSE;
      g_string_truncate (text, 0);
    }
  return TRUE;
}

gboolean
plb_folded_export (const PlbExport *export, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) numbers = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) by_frame = g_array_new (FALSE, TRUE, sizeof (guint32));

  return plb_tally (export, &(PlbTallier){ make_key, take_batch },
                    &(Export){ export, names, numbers, by_frame }, error);
}
