#include "config.h"

#include "app/start/rehearsal.h"

#include <glib/gi18n.h>

#include "app/start/ask.h"
#include "device/android/launch.h"
#include "record/setup.h"

#define PAUSE_MS 300
/* For what the user mends on the device: a lock screen, or an app that is not running. */
#define RETRY_MS 2000

struct PlbRehearsal
{
  void (*on_changed) (gpointer owner);
  gpointer owner;
  PlbDevice *device;
  char *json;
  guint pause;
  GCancellable *pending;
  GPtrArray *sources; /* both are NULL until an answer has come */
  char *failure;
};

PlbRehearsal *
plb_rehearsal_new (void (*on_changed) (gpointer owner), gpointer owner)
{
  return g_memdup2 (&(PlbRehearsal){ on_changed, owner }, sizeof (PlbRehearsal));
}

static void
forget_answer (PlbRehearsal *self)
{
  g_clear_handle_id (&self->pause, g_source_remove);
  plb_ask_withdraw (&self->pending);
  g_clear_pointer (&self->sources, g_ptr_array_unref);
  g_clear_pointer (&self->failure, g_free);
}

void
plb_rehearsal_free (PlbRehearsal *self)
{
  forget_answer (self);
  g_clear_object (&self->device);
  g_free (self->json);
  g_free (self);
}

static GPtrArray *
rehearse (PlbDevice *device, const char *const *json, GCancellable *cancellable, GError **error)
{
  g_autoptr (PlbConfig) config = plb_config_from_json (json[0], error);
  const PlbDeviceFacts *facts = config != NULL ? plb_device_connect (device, cancellable, error) : NULL;

  if (facts == NULL)
    return NULL;
  if (config->target == PLB_TARGET_PROGRAM)
    config->command
        = g_strdupv (facts->program != NULL ? facts->program : (char *[]){ (char[]){ "-" }, NULL });
  return plb_setup_rehearse (device, config, cancellable, error);
}

static void ask (gpointer data);
static void look_at_lock (gpointer data);

/* Answers with the device while it is locked, and otherwise with nothing. */
static GPtrArray *
ask_lock (PlbDevice *device, const char *const *unused, GCancellable *cancellable, GError **error)
{
  GPtrArray *answer = g_ptr_array_new ();

  if (plb_android_is_locked (device, cancellable))
    g_ptr_array_add (answer, device);
  return answer;
}

static void
on_lock (gpointer data, GPtrArray *locked, const GError *error)
{
  PlbRehearsal *self = data;

  if (locked->len > 0)
    self->pause = g_timeout_add_once (RETRY_MS, look_at_lock, self);
  else
    ask (self);
}

static void
look_at_lock (gpointer data)
{
  PlbRehearsal *self = data;

  self->pause = 0;
  plb_ask (&self->pending, self->device, ask_lock, NULL, on_lock, self);
}

static void
on_answer (gpointer data, GPtrArray *sources, const GError *error)
{
  PlbRehearsal *self = data;
  const PlbReadiness *last = sources != NULL && sources->len > 0 ? sources->pdata[sources->len - 1] : NULL;

  forget_answer (self);
  self->sources = sources != NULL ? g_ptr_array_ref (sources) : NULL;
  self->failure = error != NULL ? g_strdup (error->message) : NULL;
  if (last != NULL && g_str_equal (last->id, PLB_SCREEN_ID) && last->state != PLB_SOURCE_READY)
    self->pause = g_timeout_add_once (RETRY_MS, look_at_lock, self);
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    self->pause = g_timeout_add_once (RETRY_MS, ask, self);
  self->on_changed (self->owner);
}

static void
ask (gpointer data)
{
  PlbRehearsal *self = data;

  self->pause = 0;
  plb_ask (&self->pending, self->device, rehearse, (const char *const[]){ self->json, NULL }, on_answer,
           self);
}

void
plb_rehearsal_repeat (PlbRehearsal *self)
{
  if (self->json == NULL || self->pending != NULL)
    return;
  g_clear_handle_id (&self->pause, g_source_remove);
  self->pause = g_timeout_add_once (PAUSE_MS, ask, self);
}

/* What is typed for the program or the intent changes no source, and must not set off a trial at each key. */
static char *
dup_gist (const PlbConfig *config)
{
  PlbConfig gist = *config;

  gist.command = gist.environment = NULL;
  gist.folder = gist.arguments = NULL;
  gist.activity = config->activity != NULL ? (char[]){ ".Any" } : NULL;
  gist.push = FALSE;
  return plb_config_to_json (&gist);
}

void
plb_rehearsal_follow (PlbRehearsal *self, PlbDevice *device, const PlbConfig *config)
{
  g_autofree char *json = device != NULL && config != NULL ? dup_gist (config) : NULL;

  if (!g_set_object (&self->device, device) && g_strcmp0 (json, self->json) == 0)
    return;
  forget_answer (self);
  g_free (self->json);
  self->json = g_steal_pointer (&json);
  if (self->json != NULL)
    self->pause = g_timeout_add_once (PAUSE_MS, ask, self);
}

/* Sources that are missing for one reason share a paragraph. Returns: how many are in @state */
static guint
explain_state (GPtrArray *sources, PlbSourceState state, GString *details)
{
  g_autoptr (GHashTable) told = g_hash_table_new (g_str_hash, g_str_equal);
  guint count = 0;

  for (guint i = 0; i < sources->len; i++)
    {
      const PlbReadiness *source = sources->pdata[i];

      count += source->state == state && !g_str_equal (source->id, PLB_SCREEN_ID);
      if (source->state != state || !g_hash_table_add (told, source->reason))
        continue;
      for (guint k = i; k < sources->len; k++)
        if (g_str_equal (((PlbReadiness *) sources->pdata[k])->reason, source->reason))
          g_string_append_printf (details, k > i ? ", %s" : "%s",
                                  ((PlbReadiness *) sources->pdata[k])->title);
      g_string_append_printf (details, "\n%s\n\n", state == PLB_SOURCE_READY ? _ ("Ready.") : source->reason);
    }
  return count;
}

gboolean
plb_rehearsal_explain (PlbRehearsal *self, GString *summaries, GString *details)
{
  if (self->failure != NULL)
    {
      g_string_assign (summaries, self->failure);
      g_string_append_printf (details, "%s\n\n", self->failure);
    }
  if (self->sources == NULL)
    return self->failure != NULL;

  gsize before = summaries->len;
  guint n_denied = explain_state (self->sources, PLB_SOURCE_DENIED, details);
  guint n_absent = explain_state (self->sources, PLB_SOURCE_ABSENT, details);
  explain_state (self->sources, PLB_SOURCE_READY, details);
  for (guint i = 0; i < self->sources->len; i++)
    {
      const PlbReadiness *source = self->sources->pdata[i];

      if (g_str_equal (source->id, PLB_SCREEN_ID) && source->state != PLB_SOURCE_READY)
        g_string_append (summaries, _ ("; the device is locked"));
    }
  if (n_denied > 0)
    g_string_append_printf (summaries, ngettext ("; %u source denied", "; %u sources denied", n_denied),
                            n_denied);
  if (n_absent > 0)
    g_string_append_printf (summaries, ngettext ("; %u source absent", "; %u sources absent", n_absent),
                            n_absent);
  return summaries->len > before;
}
