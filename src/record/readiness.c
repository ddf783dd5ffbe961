#include "config.h"

#include "record/readiness.h"

#include <glib/gi18n.h>

#include "device/queries.h"
#include "format/file-counter.h"

/* It is no more the shell's than an app is, so it stands in for one that has not started. */
#define FOREIGN_PID 1

const char *
plb_source_state_to_name (PlbSourceState state)
{
  return state == PLB_SOURCE_READY ? "ready" : state == PLB_SOURCE_DENIED ? "denied" : "absent";
}

static void
readiness_free (gpointer data)
{
  PlbReadiness *self = data;

  g_free (self->id);
  g_free (self->title);
  g_free (self->reason);
  g_free (self);
}

void
plb_readiness_add (GPtrArray *sources, const char *id, const char *title, PlbSourceState state,
                   const char *reason)
{
  PlbReadiness source
      = { g_strdup (id), g_strdup (title), state, g_strdup (state != PLB_SOURCE_READY ? reason : "") };

  g_ptr_array_add (sources, g_memdup2 (&source, sizeof source));
}

static const PlbCounterOffer *
find_offer (GPtrArray *offers, const char *id)
{
  for (guint i = 0; offers != NULL && i < offers->len; i++)
    if (g_str_equal (((PlbCounterOffer *) offers->pdata[i])->id, id))
      return offers->pdata[i];
  return NULL;
}

static GPtrArray *
try_counters (const PlbTrial *self, const char *const *agent, const GString *ids, GCancellable *cancellable,
              GError **error)
{
  gboolean is_outside_app = self->app != NULL && agent == self->system_agent;
  PlbRequestRecord request = {
    .counters = { ids->str, ids->len },
    .rate_hz = self->plan->rate_hz,
    .sample_rate_hz = self->plan->sampling.rate_hz,
    .target = self->config->target,
    .pid = is_outside_app ? FOREIGN_PID : self->config->pid,
  };

  return ids->len > 0 ? plb_device_try_counters (self->device, agent, request, cancellable, error)
                      : g_ptr_array_new ();
}

char *
plb_readiness_blame_app (PlbApp *app)
{
  return g_strdup_printf (
      _ ("Denied: %s is not debuggable. Set android:debuggable=\"true\" in its manifest, or record as root."),
      plb_app_get_package (app));
}

/* @run_as_failure: (nullable) */
static char *
explain_app (const PlbTrial *self, const char *id, const GError *run_as_failure)
{
  const char *package = plb_app_get_package (self->app);

  if (run_as_failure != NULL)
    return g_strdup_printf (_ ("Denied: the agent cannot run as %s. %s"), package, run_as_failure->message);
  if (g_str_equal (id, PLB_SAMPLES_ID) && !plb_app_is_profileable (self->app))
    return g_strdup_printf (
        _ ("Denied: %s is neither debuggable nor profileable. Put <profileable android:shell=\"true\"/> or "
           "android:debuggable=\"true\" in its manifest, or record as root."),
        package);
  return plb_readiness_blame_app (self->app);
}

GPtrArray *
plb_readiness_try (const PlbTrial *self, GCancellable *cancellable, GError **error)
{
  const PlbPlan *plan = self->plan;
  g_autoptr (GError) run_as_failure = NULL;
  g_autoptr (GPtrArray) inside
      = self->target_agent != NULL
            ? try_counters (self, self->target_agent, plan->target_counters, cancellable, &run_as_failure)
            : NULL;
  g_autoptr (GString) rest
      = g_string_new_len (plan->system_counters->str, (gssize) plan->system_counters->len);

  if (inside == NULL)
    g_string_append_len (rest, plan->target_counters->str, (gssize) plan->target_counters->len);

  g_autoptr (GPtrArray) outside = try_counters (self, self->system_agent, rest, cancellable, error);
  if (outside == NULL)
    return NULL;

  g_autofree char *all = g_strjoin (",", plan->order->str, plan->inputs->str, NULL);
  g_auto (GStrv) ids = g_strsplit (all, ",", -1);
  g_auto (GStrv) inputs = g_strsplit (plan->inputs->str, ",", -1);
  GPtrArray *sources = g_ptr_array_new_with_free_func (readiness_free);

  for (guint i = 0; i < plan->misfits->len; i += 2)
    plb_readiness_add (sources, plan->misfits->pdata[i], plan->misfits->pdata[i], PLB_SOURCE_ABSENT,
                       plan->misfits->pdata[i + 1]);
  for (char **id = ids; *id != NULL; id++)
    {
      const PlbCounterOffer *offer = find_offer (inside, *id);

      offer = offer != NULL ? offer : find_offer (outside, *id);
      offer = offer != NULL ? offer : find_offer (self->offers, *id);
      /* A derived counter is as ready as its inputs, which are listed. A metric is listed itself. */
      if (offer == NULL
          || (offer->available && !plb_is_file_counter (*id)
              && g_strv_contains ((const char *const *) inputs, *id)))
        continue;

      PlbSourceState state = offer->available || g_strv_contains (self->covered, *id) ? PLB_SOURCE_READY
                             : plb_offer_is_denied (offer)                            ? PLB_SOURCE_DENIED
                                                                                      : PLB_SOURCE_ABSENT;
      /* What a driver withholds, it withholds from a debuggable app too. */
      gboolean is_drivers = g_str_has_prefix (*id, "fastrpc.") || g_str_has_prefix (*id, "drm.");
      gboolean blames_app = state == PLB_SOURCE_DENIED && !is_drivers && self->app != NULL && inside == NULL
                            && !self->config->root && (offer->needs_target || offer->follows_target);
      g_autofree char *reason
          = blames_app ? explain_app (self, *id, run_as_failure) : g_strdup (offer->reason);
      plb_readiness_add (sources, *id, offer->title, state, reason);
    }
  for (guint i = 0; i < plan->unknown->len; i++)
    plb_readiness_add (sources, plan->unknown->pdata[i], plan->unknown->pdata[i], PLB_SOURCE_ABSENT,
                       _ ("Not present: this device has no such counter."));
  return sources;
}
