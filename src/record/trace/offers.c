#include "config.h"

#include "record/trace/offers.h"

#include <glib/gi18n.h>

#include "catalog/template.h"
#include "format/schedule.h"
#include "record/gpu-offers.h"

#define TRACE_GROUP N_ ("System Trace")
#define GPU_GROUP N_ ("GPU")

static const struct
{
  const char *id;
  PlbTraceSource source;
  const char *group;
  const char *title;
  const char *description;
  const char *unit;
} fixed[] = {
  { PLB_ATRACE_APP_ID, PLB_SOURCE_FTRACE, TRACE_GROUP, N_ ("App Markers"),
    N_ ("The sections and counters that the app writes with android.os.Trace or ATrace. Without an app as "
        "the "
        "target, those of every app."),
    "" },
  { PLB_FRAMES_ID, PLB_SOURCE_FRAMES, TRACE_GROUP, N_ ("Frame Timeline"),
    N_ ("When each frame was due and when it was shown, with the cause of any jank. Android leaves out what "
        "is "
        "drawn to a SurfaceView."),
    "" },
  { PLB_RAILS_ID, PLB_SOURCE_RAILS, TRACE_GROUP, N_ ("Power Rails"),
    N_ ("The power that each part of the device draws. Few devices have the monitors, which shows only on "
        "recording."),
    "W" },
  { PLB_GPU_STAGES_ID, PLB_SOURCE_GPU_STAGES, GPU_GROUP, N_ ("Render Stages"),
    N_ ("The GPU's work on each of its queues. Whether the driver reports it shows only on recording."), "" },
  { PLB_GPU_COUNTERS_ID, PLB_SOURCE_GPU_COUNTERS, GPU_GROUP, N_ ("Default GPU Counters"),
    N_ ("The counters that the GPU's driver suggests, or all of them if it suggests none."), "" },
};

PlbTraceSource
plb_traced_get_source (const char *id)
{
  for (gsize i = 0; i < G_N_ELEMENTS (fixed); i++)
    if (g_str_equal (id, fixed[i].id))
      return fixed[i].source;
  return g_str_has_prefix (id, PLB_ATRACE_PREFIX) || g_str_equal (id, PLB_GPU_MEMORY_ID)
             ? PLB_SOURCE_FTRACE
             : PLB_SOURCE_GPU_COUNTERS;
}

static void
add (GPtrArray *offers, const PlbTraceSurvey *survey, const char *id, const char *group, const char *title,
     const char *description, const char *unit)
{
  const PlbTraceObstacle *obstacle = &survey->obstacles[plb_traced_get_source (id)];
  PlbCounterOffer *offer = g_new (PlbCounterOffer, 1);

  *offer = (PlbCounterOffer){
    .id = g_strdup (id),
    .title = g_strdup (title),
    .description = g_strdup (description),
    .group = g_strdup (group),
    .unit = g_strdup (unit),
    .available = obstacle->code == NULL,
    .reason = obstacle->code == NULL
                  ? g_strdup ("")
                  : g_strdup_printf (_ ("Not present: %s. %s"), obstacle->cause, obstacle->fix),
    .is_traced = TRUE,
    .is_foreign = !survey->is_android,
  };
  g_ptr_array_add (offers, offer);
}

void
plb_offers_add_traced (GPtrArray *offers, const PlbTraceSurvey *survey)
{
  for (guint i = 0; i < offers->len && plb_trace_survey_has (survey, PLB_SOURCE_FTRACE); i++)
    {
      PlbCounterOffer *offer = offers->pdata[i];

      if (!g_str_equal (offer->id, PLB_SCHED_CORES) && !g_str_equal (offer->id, PLB_SCHED_THREADS))
        continue;
      offer->available = TRUE;
      *offer->reason = '\0';
      if (g_str_equal (offer->id, PLB_SCHED_CORES))
        {
          g_free (offer->description);
          offer->description = g_strdup (_ ("Which thread ran on each core."));
        }
    }

  for (gsize i = 0; i < G_N_ELEMENTS (fixed); i++)
    add (offers, survey, fixed[i].id, _ (fixed[i].group), _ (fixed[i].title), _ (fixed[i].description),
         fixed[i].unit);

  for (guint i = 0; i < survey->gpu_counters->len; i++)
    {
      const PlbTraceItem *item = survey->gpu_counters->pdata[i];

      add (offers, survey, item->id, _ (GPU_GROUP), *item->name != '\0' ? item->name : item->id,
           item->description, item->unit);
    }

  for (guint i = 0; i < survey->categories->len; i++)
    {
      const PlbTraceItem *item = survey->categories->pdata[i];
      g_autofree char *description = g_strdup_printf (
          _ ("The markers of Android's own code in the ATrace category “%s”, in every process."), item->name);

      add (offers, survey, item->id, _ ("System Markers"),
           *item->description != '\0' ? item->description : item->name, description, "");
    }
}

GPtrArray *
plb_offers_list (PlbDevice *device, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) offers = plb_device_list_counters (device, cancellable, error);
  g_autoptr (PlbTraceSurvey) survey
      = offers != NULL ? plb_trace_survey_new (device, cancellable, error) : NULL;

  if (survey == NULL)
    return NULL;
  if (survey->is_android)
    plb_offers_add_traced (offers, survey);
  plb_offers_add_metrics (offers);
  return g_steal_pointer (&offers);
}
