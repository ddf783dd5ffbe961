#include "config.h"

#include "device/queries.h"

#include "device/agent-link.h"
#include "format/file-counter.h"

#include <glib/gi18n.h>

static char *
dup_text (const char *text)
{
  return g_utf8_make_valid (text, -1);
}

/* The agent has no gettext, so its English texts are looked up here. "" would give the catalogue's header. */
static char *
dup_translated (const char *text)
{
  return dup_text (*text == '\0' ? text : g_dgettext (GETTEXT_PACKAGE, text));
}

gboolean
plb_offer_is_denied (const PlbCounterOffer *self)
{
  return g_str_has_prefix (self->reason, "Denied");
}

void
plb_counter_offer_free (PlbCounterOffer *offer)
{
  g_free (offer->id);
  g_free (offer->title);
  g_free (offer->description);
  g_free (offer->group);
  g_free (offer->unit);
  g_free (offer->reason);
  g_free (offer->product);
  g_free (offer->facts);
  g_free (offer);
}

PlbCounterOffer *
plb_offers_add_file (GPtrArray *offers, const char *id)
{
  PlbFileCounter counter;

  if (plb_file_counter_parse (id, &counter) != NULL)
    return NULL;

  PlbCounterOffer offer = { g_strdup (id), g_strdup (id),    g_strdup (""),     g_strdup (_ ("Files")),
                            g_strdup (""), counter.is_total, .available = TRUE, .reason = g_strdup ("") };
  g_ptr_array_add (offers, g_memdup2 (&offer, sizeof offer));
  return offers->pdata[offers->len - 1];
}

static void
collect_offer (const PlbRecord *record, void *offers)
{
  const PlbOfferRecord *from = &record->offer;
  PlbCounterOffer *offer;

  if (record->kind != PLB_RECORD_OFFER)
    return;
  offer = g_new (PlbCounterOffer, 1);
  *offer = (PlbCounterOffer){
    .id = dup_text (from->name),
    .title = dup_translated (from->title),
    .description = dup_translated (from->description),
    .group = dup_translated (from->group),
    .unit = dup_text (from->unit),
    .accumulates = from->kind == PLB_TRACK_ACCUMULATING,
    .needs_target = from->needs_target != 0,
    .follows_target = from->follows_target != 0,
    .available = from->available != 0,
    .reason = dup_text (from->reason),
    .is_foreign = from->is_foreign != 0,
    .product = *from->product != '\0' ? dup_text (from->product) : NULL,
    .family = *from->family != '\0' ? plb_gpu_find_by_name (from->family) : NULL,
    .facts = *from->facts != '\0' ? dup_text (from->facts) : NULL,
  };
  g_ptr_array_add (offers, offer);
}

static void
process_free (gpointer data)
{
  PlbProcessInfo *process = data;

  g_free (process->name);
  g_free (process->command);
  g_free (process);
}

static void
collect_process (const PlbRecord *record, void *processes)
{
  const PlbProcessRecord *from = &record->process;
  PlbProcessInfo *process;

  if (record->kind != PLB_RECORD_PROCESS)
    return;
  process = g_new (PlbProcessInfo, 1);
  *process = (PlbProcessInfo){ from->pid, from->uid, dup_text (from->name), dup_text (from->command),
                               from->is_own != 0 };
  g_ptr_array_add (processes, process);
}

static int
compare_processes (gconstpointer left, gconstpointer right)
{
  const PlbProcessInfo *a = *(PlbProcessInfo *const *) left;
  const PlbProcessInfo *b = *(PlbProcessInfo *const *) right;

  return a->is_own != b->is_own ? b->is_own - a->is_own : (b->pid > a->pid) - (b->pid < a->pid);
}

static void
file_free (gpointer data)
{
  PlbFileInfo *file = data;

  g_free (file->name);
  g_free (file);
}

static void
collect_file (const PlbRecord *record, void *files)
{
  const PlbFileRecord *from = &record->file;
  PlbFileInfo *file;

  if (record->kind != PLB_RECORD_FILE)
    return;
  file = g_new (PlbFileInfo, 1);
  *file = (PlbFileInfo){ dup_text (from->name), from->is_folder != 0, from->is_executable != 0 };
  g_ptr_array_add (files, file);
}

static int
compare_files (gconstpointer left, gconstpointer right)
{
  const PlbFileInfo *a = *(PlbFileInfo *const *) left;
  const PlbFileInfo *b = *(PlbFileInfo *const *) right;

  return a->is_folder != b->is_folder ? b->is_folder - a->is_folder : g_utf8_collate (a->name, b->name);
}

/* @argv and @compare are nullable. */
static GPtrArray *
query (PlbDevice *device, const char *const *argv, const PlbRequestRecord *request, PlbRecordFunc collect,
       GDestroyNotify item_free, GCompareFunc compare, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (item_free);
  g_autofree char *agent = argv == NULL ? plb_device_install_agent (device, cancellable, error) : NULL;
  const char *const usual[] = { agent, NULL };
  g_autoptr (PlbAgentLink) link
      = argv == NULL && agent == NULL
            ? NULL
            : plb_agent_link_open (device, argv != NULL ? argv : usual, request, cancellable, error);
  PlbChunk chunk = { 0 };

  if (link == NULL)
    return NULL;
  while (chunk.type != PLB_CHUNK_END)
    {
      if (!plb_agent_link_receive (link, &chunk, cancellable, error))
        return NULL;
      if (chunk.type == PLB_CHUNK_RECORDS && !plb_records_decode (chunk.payload, chunk.size, collect, items))
        {
          g_set_error (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_FAILED,
                       _ ("The answer from the agent on %s is malformed. Check PLUMBLINE_AGENT_DIR."),
                       plb_device_get_name (device));
          return NULL;
        }
    }
  if (compare != NULL)
    g_ptr_array_sort (items, compare);
  return g_steal_pointer (&items);
}

GPtrArray *
plb_device_list_counters (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  return plb_device_list_counters_as (device, NULL, cancellable, error);
}

GPtrArray *
plb_device_list_counters_as (PlbDevice *device, const char *const *argv, GCancellable *cancellable,
                             GError **error)
{
  const PlbRequestRecord request = { .action = PLB_ACTION_LIST_COUNTERS };

  return query (device, argv, &request, collect_offer, (GDestroyNotify) plb_counter_offer_free, NULL,
                cancellable, error);
}

GPtrArray *
plb_device_try_counters (PlbDevice *device, const char *const *argv, PlbRequestRecord request,
                         GCancellable *cancellable, GError **error)
{
  request.action = PLB_ACTION_TRY_COUNTERS;
  return query (device, argv, &request, collect_offer, (GDestroyNotify) plb_counter_offer_free, NULL,
                cancellable, error);
}

GPtrArray *
plb_device_list_processes (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  const PlbRequestRecord request = { .action = PLB_ACTION_LIST_PROCESSES };

  return query (device, NULL, &request, collect_process, process_free, compare_processes, cancellable, error);
}

GPtrArray *
plb_device_list_folder (PlbDevice *device, const char *path, GCancellable *cancellable, GError **error)
{
  const PlbRequestRecord request = { .action = PLB_ACTION_LIST_FOLDER, .folder = path };

  return query (device, NULL, &request, collect_file, file_free, compare_files, cancellable, error);
}
