#include "config.h"

#include "record/trace/review.h"

#include <glib/gi18n.h>

#include "catalog/template.h"
#include "format/schedule.h"
#include "record/trace/offers.h"

#define EMPTY_CODE "trace-source-empty"

static const char *const fixes[PLB_N_SOURCES] = {
  [PLB_SOURCE_FTRACE] = N_ ("Stop any other tracer that uses the kernel's tracefs, such as atrace. GPU "
                            "memory also takes a driver that reports it, as from Android 12."),
  [PLB_SOURCE_FRAMES] = N_ ("Keep the screen on, with something moving on it."),
  [PLB_SOURCE_RAILS] = N_ ("Few devices have power monitors. On others, record battery.* instead."),
  [PLB_SOURCE_GPU_COUNTERS]
  = N_ ("Stop other GPU profilers, and record while the GPU is at work. A GPU has room for only some of its "
        "counters at once."),
  [PLB_SOURCE_GPU_STAGES]
  = N_ ("They take a driver that reports them, and an app that is debuggable or profileable and is launched "
        "by the capture."),
};

static void
add_to_list (GString *list, const char *id)
{
  g_string_append_printf (list, list->len > 0 ? ", %s" : "%s", id);
}

static void
warn (PlbSink *sink, const char *ids, PlbTraceObstacle obstacle)
{
  g_autofree char *message = g_strdup_printf (_ ("%s could not be recorded: %s."), ids, obstacle.cause);

  if (*ids != '\0')
    plb_sink_warn (sink, obstacle.code, message, obstacle.fix);
}

static const PlbTraceObstacle *
get_obstacle (const PlbTraceSurvey *survey, const char *id)
{
  return &survey->obstacles[plb_traced_get_source (id)];
}

GPtrArray *
plb_trace_screen (const GPtrArray *ids, const PlbTraceSurvey *survey, PlbSink *sink)
{
  GPtrArray *kept = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) told = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < ids->len; i++)
    {
      const PlbTraceObstacle *obstacle = get_obstacle (survey, ids->pdata[i]);
      g_autoptr (GString) list = g_string_new (NULL);

      if (obstacle->code == NULL)
        g_ptr_array_add (kept, g_strdup (ids->pdata[i]));
      else if (g_hash_table_add (told, (char *) obstacle->cause))
        for (guint k = i; k < ids->len; k++)
          if (get_obstacle (survey, ids->pdata[k])->cause == obstacle->cause)
            add_to_list (list, ids->pdata[k]);
      warn (sink, list->str, *obstacle);
    }
  return kept;
}

static gboolean
belongs_to (PlbCapture *capture, const PlbTrack *track, const char *package)
{
  PlbOwner owner;

  if (!plb_capture_get_owner (capture, track->owner, &owner)
      || (owner.process != 0 && !plb_capture_get_owner (capture, owner.process, &owner)))
    return FALSE;

  /* A process that the tracer did not look up in time is known by its main thread's name: the package's end.
   */
  gsize length = strcspn (owner.name, ":");
  g_autofree char *name = g_strndup (owner.name, length);
  return g_str_equal (name, package) || (strlen (owner.name) == 15 && g_str_has_suffix (package, name));
}

/* @package: (nullable): whose the data must be */
static gboolean
has_data (PlbCapture *capture, const char *id, const char *package)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];

      if (plb_counter_matches (id, track->counter) && plb_capture_count (capture, track) > 0
          && (package == NULL || belongs_to (capture, track, package)))
        return TRUE;
    }
  return FALSE;
}

void
plb_trace_review (const PlbTraceWish *wish, PlbSink *sink)
{
  PlbCapture *capture = plb_sink_get_capture (sink);
  const char *cause = _ ("the system trace gave no such data");

  for (PlbTraceSource source = 0; source < PLB_SOURCE_STACKS; source++)
    {
      g_autoptr (GString) empty = g_string_new (NULL);

      if (source == PLB_SOURCE_FTRACE && wish->scheduling && !has_data (capture, PLB_SCHED_CORES, NULL))
        add_to_list (empty, "sched.*");
      for (guint i = 0; i < wish->ids->len; i++)
        {
          const char *id = wish->ids->pdata[i];

          if (plb_traced_get_source (id) == source && !g_str_equal (id, PLB_ATRACE_APP_ID)
              && !has_data (capture, id, NULL))
            add_to_list (empty, id);
        }
      warn (sink, empty->str, (PlbTraceObstacle){ EMPTY_CODE, cause, _ (fixes[source]) });
    }

  if (plb_trace_wish_has (wish, PLB_ATRACE_APP_ID) && !has_data (capture, PLB_ATRACE_APP_ID, wish->package))
    warn (
        sink, PLB_ATRACE_APP_ID,
        (PlbTraceObstacle){ EMPTY_CODE, _ ("the app wrote no markers"),
                            _ ("Mark its code with android.os.Trace or ATrace_beginSection(). Before Android "
                               "12 it must also be debuggable or profileable.") });
  if (wish->sample_rate_hz > 0)
    plb_trace_review_samples ("perfetto", sink);
}

void
plb_trace_review_samples (const char *tracer, PlbSink *sink)
{
  g_autofree char *cause = g_strdup_printf (_ ("the device's %s took no samples of the app"), tracer);

  if (plb_capture_get_info (plb_sink_get_capture (sink)).samples == 0)
    warn (sink, PLB_SAMPLES_ID,
          (PlbTraceObstacle){ EMPTY_CODE, cause,
                              _ ("Record for longer, while the app is at work. The Capture Log has what the "
                                 "tracer said.") });
}
